/* What gtline knows about particular Level Zero calls: those that make, end or use objects. */
#pragma once

#include "base/text.h"

enum object_kind {
	OBJECT_NONE,
	OBJECT_CONTEXT,
	OBJECT_COMMAND_QUEUE,
	OBJECT_COMMAND_LIST,
	OBJECT_MODULE,
	OBJECT_KERNEL,
	OBJECT_EVENT_POOL,
	OBJECT_EVENT,
	OBJECT_FENCE,
	OBJECT_IMAGE,
	OBJECT_SAMPLER,
	OBJECT_MEMORY,
	OBJECT_KIND_COUNT,
};

struct object_info {
	const char *key;    /* in the summary */
	const char *noun;   /* for people */
	const char *plural; /* likewise */
};

extern const struct object_info object_table[OBJECT_KIND_COUNT];

enum api_role {
	API_OTHER,
	API_INIT,      /* a process begins with it */
	API_NO_RESULT, /* it returns something other than a ze_result_t, so has no result line */
	API_CREATE,
	API_DESTROY,
	API_SUBMIT, /* it adds work to the list or queue that it takes first */
	API_WAIT,   /* if it succeeds, the work behind the object that it takes first has ended */
	API_POLL,   /* the same, but it never blocks */
	API_RESET,  /* the host sets that event or fence, so it no longer stands for any work */
};

struct api {
	const char *name;
	enum api_role role;
	enum object_kind kind;
	const char *object;	 /* the argument that is made, ended or launched */
	enum object_kind parent; /* what a creator takes first, if not a context */
	const char *pool;	 /* the kind of memory on a device that it takes */
};

/* Row 0 stands for every call that has no row. */
extern const struct api api_table[];

/* The row of the call @name, whose text_hash() is @hash. */
uint8_t api_find(struct text name, uint64_t hash);
