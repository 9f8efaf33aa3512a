/* The records of a trace-event file, as its parser hands them to its builder. */
#pragma once

#include "timelines/unitrace/events.h"

enum record_kind {
	RECORD_SLICE,
	RECORD_BEGIN,
	RECORD_END,
	RECORD_MARK,
	RECORD_METADATA,
	RECORD_SUBMIT_FLOW, /* the host's end of a unitrace flow, at the start of a call */
	RECORD_WAIT_FLOW,
	RECORD_OTHER, /* of a phase that has no place on a thread */
	/* The rest have only a kind. */
	RECORD_DAMAGED,
	RECORD_CUT,
	RECORD_UNCLOSED,
	RECORD_STRAY_COMMA,
	RECORD_KIND_COUNT,
};

enum record_category {
	CATEGORY_NONE,
	CATEGORY_DEVICE,
	CATEGORY_HOST,
	CATEGORY_OTHER,
};

enum record_flag {
	RECORD_HAS_TIME = 1 << 0,
	RECORD_HAS_DURATION = 1 << 1,
	RECORD_NAME_ESCAPED = 1 << 2,	/* the name has backslashes, still to be decoded */
	RECORD_NAME_UNESCAPED = 1 << 3, /* the name broke the JSON, and is taken as it stands */
	RECORD_ARGUMENT_IS_ID = 1 << 4, /* args.id, which is more than a whole number */
	RECORD_HAS_ID = 1 << 5,		/* args.id begins with the whole number in .id */
};

struct trace_record {
	struct hashed_text name;
	struct text pid; /* as written, without quotes: some are strings or fractions */
	struct text tid;
	struct text argument; /* metadata's args.name; args.id; or all of args */
	uint64_t track_hash;  /* of the pid and the tid */
	int64_t time_ns;
	int64_t duration_ns;
	uint64_t id;
	uint32_t owner; /* of a flow: the rank or pid that counted its id */
	uint8_t kind;	/* enum record_kind */
	uint8_t category;
	uint8_t flags;	    /* enum record_flag */
	uint8_t time_flags; /* START_UNSIGNED and DURATION_UNSIGNED */
};

extern const struct builder trace_builder;
