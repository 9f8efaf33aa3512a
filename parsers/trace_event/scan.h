/* The steps of which the scans of a record, of its arguments and of an envelope are made. */
#pragma once

#include "parsers/parser.h"
#include "parsers/trace_event/tokens.h"
#include "timelines/trace_event/events.h"

/* How deep the values in a record may nest. */
#define MAX_JSON_DEPTH 256

struct known_time {
	struct text written; /* with the byte after it */
	int64_t ns;
	bool is_unsigned;
};

/*
 * The state of one chunk's scans. A step returns where it got to, or NULL with the place in
 * @failure, which is at or past @end if the bytes only ran out. CHUNK_PADDING newlines follow @end.
 */
struct scan {
	const char *end;
	bool may_go_on; /* more bytes will follow @end */
	const char *failure;
	struct arena *arena;
	VEC(struct record_argument) arguments; /* of the record being scanned */
	struct known_starts *starts;	       /* of records among these bytes; or NULL */
	struct known_time last_times[2];       /* a start, and a duration */
};

extern const struct record_arguments no_arguments;

static inline const char *scan_fail(struct scan *scan, const char *at)
{
	scan->failure = at;
	return NULL;
}

/* A string without its quotes, or a number or literal as it is written. */
static ALWAYS_INLINE const char *scan_scalar(struct scan *scan, const char *at, struct text *value,
					     bool *encoded)
{
	const char *stop;

	if (*at != '"') {
		*value = text_between(at, json_bare_end(at));
		return value->length ? text_end(*value) : scan_fail(scan, at);
	}
	stop = json_string_end(at + 1, encoded);
	*value = text_between(at + 1, stop);
	return *stop == '"' ? stop + 1 : scan_fail(scan, stop + (*stop == '\\'));
}

static ALWAYS_INLINE const char *scan_token(struct scan *scan, const char *at, struct text *value)
{
	bool encoded;

	return scan_scalar(scan, at, value, &encoded);
}

/* From the end of a key to the start of its value. */
static inline const char *scan_colon(struct scan *scan, const char *at)
{
	if (*at != ':' && *(at = json_skip_space(at, scan->end)) != ':')
		return scan_fail(scan, at);
	return json_skip_space(at + 1, scan->end);
}

const char *scan_past_value(struct scan *scan, const char *at);

/* Reads the value at @at, with its type, as the one argument of @record. */
const char *scan_property(struct scan *scan, const char *at, struct trace_record *record);

/* Reads the `args` at @at into @record. */
const char *scan_arguments(struct scan *scan, const char *at, struct trace_record *record);
