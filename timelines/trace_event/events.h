/* The records of a trace-event file, as its parser hands them to its builder. */
#pragma once

#include "timelines/unitrace/events.h"

enum record_kind {
	RECORD_SLICE,
	RECORD_BEGIN,
	RECORD_END,
	RECORD_MARK,
	RECORD_COUNTER,
	RECORD_ASYNC_BEGIN,
	RECORD_ASYNC_END,
	RECORD_FLOW_START,
	RECORD_FLOW_STEP,
	RECORD_FLOW_END,
	RECORD_SUBMIT_FLOW, /* the host's end of a unitrace flow, at the start of a call */
	RECORD_WAIT_FLOW,
	RECORD_METADATA,
	RECORD_OTHER,
	RECORD_PROPERTY, /* a member of the envelope: its key is the name, its value an argument */
	/* The rest have only a kind. */
	RECORD_DOCUMENT,     /* an envelope or a bare array begins */
	RECORD_SYSTEM_TRACE, /* the envelope holds an ftrace log, whose lines go to their parsers */
	RECORD_UNREAD,	     /* an envelope begins in a stream that is being read as lines */
	RECORD_DAMAGED,
	RECORD_CUT,
	RECORD_UNCLOSED,
	RECORD_STRAY_COMMA,
	RECORD_KIND_COUNT,
};

enum record_category {
	CATEGORY_NONE,
	CATEGORY_OTHER,
	CATEGORY_GPU_OP,
	CATEGORY_CPU_OP,
	CATEGORY_OS_OP,
	/* Other tools use these words too. */
	CATEGORY_KERNEL,
	CATEGORY_OVERHEAD,
	CATEGORY_RECORDING, /* the whole profile */
	/* Only Kineto uses these. */
	CATEGORY_COPY,
	CATEGORY_FILL,
	CATEGORY_ACCELERATOR, /* a command, or a wait, of a device that is no GPU */
	CATEGORY_RUNTIME,
	CATEGORY_DRIVER,
	CATEGORY_ANNOTATION,
	CATEGORY_PYTHON,
	CATEGORY_COLLECTIVE,
	CATEGORY_SYNC,
	CATEGORY_ECHO, /* what another record has, again: on a device's track, or with metrics */
	CATEGORY_INSTANT,
	CATEGORY_COUNT,
};

enum record_flag {
	RECORD_HAS_TIME = 1 << 0,
	RECORD_HAS_DURATION = 1 << 1,
	RECORD_NAME_IRREGULAR = 1 << 2,	 /* the name broke the JSON, and is taken as it stands */
	RECORD_HAS_ID = 1 << 3,		 /* args.id begins with the whole number in .id */
	RECORD_BINDS_ENCLOSING = 1 << 4, /* a flow ends in the slice around it, not in the next */
};

/* A member of `args`. An array or an object is text: its JSON without the spacing. */
struct record_argument {
	struct hashed_text key;
	union {
		int64_t integer;
		double real;
		struct hashed_text text;
	};
	enum argument_type type;
};

struct record_arguments {
	struct text written; /* all of `args` as in the file; empty if that has only an id */
	struct text id;	     /* args.id, if it is more than a whole number */
	size_t count;
	struct record_argument at[]; /* all but the id */
};

struct trace_record {
	struct hashed_text name;
	struct text pid; /* as written, without quotes: some are strings or fractions */
	struct text tid;
	const struct record_arguments *arguments; /* never NULL */
	uint64_t track_hash;			  /* of the pid and the tid */
	int64_t time_ns;
	int64_t duration_ns;
	uint64_t id;	/* args.id; of a flow, a number that only its own records have */
	uint32_t owner; /* of a unitrace flow: the rank or pid that counted its id */
	uint8_t kind;	/* enum record_kind */
	uint8_t category;
	uint8_t flags;	    /* enum record_flag */
	uint8_t time_flags; /* START_UNSIGNED and DURATION_UNSIGNED */
};

extern const struct builder trace_builder;
