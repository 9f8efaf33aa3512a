/* What waited for what: "this work could not go on before that one". */
#pragma once

#include "base/util.h"

struct store;

enum edge_kind {
	EDGE_SUBMIT,	 /* from a host call to the work that it submitted or created */
	EDGE_WAIT,	 /* from a work to the call or wait that returned once it had ended */
	EDGE_DEPENDENCY, /* from a work to one that needed its result */
	EDGE_ORDER,	 /* from a work to the next of a context that runs in order */
	EDGE_WAKEUP,	 /* from what a thread was doing to the thread that it woke */
	EDGE_COLLECTIVE, /* from the last rank's part in a collective to another rank's */
	EDGE_KIND_COUNT,
};

extern const char *const edge_kind_names[EDGE_KIND_COUNT];

struct edge {
	uint32_t from; /* both are works */
	uint32_t to;
	uint8_t kind;	 /* enum edge_kind */
	uint8_t quality; /* enum quality: measured if it was recorded, estimated if inferred */
};

struct edge_list {
	const struct edge *at;
	size_t count;
};

/* Orders and indexes the edges by the work that they lead to. Ties keep their order. */
void edges_sort(struct store *store);
