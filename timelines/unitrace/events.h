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

/* Timelines, call logs and timing summaries */

enum report_tool {
	TOOL_UNITRACE, /* or onetrace, where the two print the same */
	TOOL_ONETRACE,
	TOOL_CLILOADER,
};

enum report_kind {
	REPORT_COMMAND,
	REPORT_ENTRY,
	REPORT_EXIT,
	REPORT_HEADING,
	REPORT_RUN_TIME,
	REPORT_TABLE_TIME, /* what the rows of one table add up to */
	REPORT_ROW,
	REPORT_DAMAGED,
};

enum report_table {
	TABLE_OTHER,
	TABLE_DEVICE,
	TABLE_HOST,
	TABLE_SUBMISSION,
	TABLE_CCL,
	TABLE_COUNT,
};

enum {
	TIME_APPEND,
	TIME_SUBMIT,
	TIME_START,
	TIME_END,
	TIME_COUNT
};

struct summary_row {
	uint64_t count;
	uint64_t total_ns;
	uint64_t max_ns;    /* a submission table has none */
	float percent;	    /* of its table's time */
	uint8_t decimals;   /* of the percentage */
	bool is_submission; /* it has the cells of that table */
	bool is_quoted;	    /* only commands are */
	bool is_later_tile; /* its launches are those of the row for tile 0 */
};

struct report_line {
	struct hashed_text name;
	struct text device; /* or onetrace's queue */
	/* An entry's kernel, an exit's result, a command's id, or whose CCL table follows. */
	struct text note;
	int64_t pid; /* or UNKNOWN */
	int64_t tid; /* or UNKNOWN */
	union {
		uint64_t times[TIME_COUNT];
		struct {
			uint64_t time_ns;
			uint64_t duration_ns; /* cliloader gives none */
			bool has_time;
		} call;
		struct {
			enum report_table table; /* TABLE_OTHER if a stated time does not say */
			uint64_t ns;
		} stated;
		struct summary_row row;
	};
	bool is_opencl; /* a command that was "queued", and not appended */
	enum report_kind kind;
	enum report_tool tool;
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
