/* The events that the parsers of unitrace and its relatives hand to their builders. */
#pragma once

#include "timelines/builder.h"

/* A time of 2^63 ns or more is kept as the bits of a uint64_t, and marked with one of these. */
#define START_UNSIGNED SPAN_RAW_START_UNSIGNED
#define DURATION_UNSIGNED SPAN_RAW_DURATION_UNSIGNED

/* A string, with the text_hash() that a parser's thread worked out for it. */
struct hashed_text {
	struct text text;
	uint64_t hash;
};

static inline struct hashed_text hashed(struct text text)
{
	return (struct hashed_text){ text, text_hash(text) };
}

static inline name_t hashed_name(struct store *store, struct hashed_text string)
{
	return names_add_hashed(&store->names, string.text, string.hash);
}

/* The text that unitrace and onetrace print */

enum report_kind {
	REPORT_COMMAND,
	REPORT_ENTRY,
	REPORT_EXIT,
	REPORT_HEADING, /* values[0] is the enum report_table that follows */
	REPORT_RUN_TIME,
	REPORT_ROW,
	REPORT_DAMAGED,
};

enum report_table {
	TABLE_OTHER,
	TABLE_DEVICE,
	TABLE_HOST,
	TABLE_SUBMISSION,
};

enum {
	TIME_APPEND,
	TIME_SUBMIT,
	TIME_START,
	TIME_END,
	TIME_COUNT
};
enum {
	CALL_TIME,
	CALL_DURATION
};
#define ROW_CELLS 7

struct report_line {
	struct hashed_text name;
	struct text device; /* or onetrace's queue */
	struct text note;   /* a call's result; onetrace's id for a command */
	int64_t pid;	    /* or UNKNOWN */
	int64_t tid;	    /* or UNKNOWN */
	/* A command's four times; a call's two; or a row's cells, without their fractions. */
	uint64_t values[ROW_CELLS];
	enum report_kind kind;
	uint8_t value_count;
	bool from_onetrace;
};

extern const struct builder report_builder;

/* Profiling values from cliloader and from the driver, which may be timer ticks */

/* One run may print all of these. The earlier kinds tell more. */
enum profile_kind {
	PROFILE_TIMES,	     /* all of times[] */
	PROFILE_PACKET,	     /* TIME_START and TIME_END, always in global ticks */
	PROFILE_DIFFERENCES, /* all of times[], counted from TIME_APPEND */
	PROFILE_DAMAGED,
};

struct profile_line {
	struct hashed_text name;
	uint64_t times[TIME_COUNT];
	int64_t id; /* or UNKNOWN */
	enum profile_kind kind;
	bool continues; /* a further packet of the command before */
};

extern const struct builder profile_builder;
