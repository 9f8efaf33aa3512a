/* The one input path: cuts a stream into chunks, parses them on threads, builds in input order. */
#pragma once

#include "base/sink.h"
#include "parsers/parser.h"
#include "src/input.h"
#include "store/clocks.h"

/* The longest line or record. */
#define MAX_RECORD_BYTES ((size_t)16 << 20)
#define DEFAULT_CHUNK_BYTES ((size_t)128 << 10)

struct read_options {
	unsigned int threads; /* neither this nor chunk_bytes changes the result */
	size_t chunk_bytes;
	bool raw;
	struct tick_options ticks;
	const offset_vec *offsets; /* from --offset, or NULL */
	int64_t offset_ns;	   /* the one of those for this input */
	struct parse_options parse;
	/* An input whose head this accepts is not parsed, but appended to @diverted. Or NULL. */
	bool (*diverts)(struct text head);
	struct sink *diverted;
	bool *is_companion; /* set if an input with no trace belongs beside traces; or NULL */
	/* Called as an input begins, and now and then, with the position in its file; or NULL. */
	void (*progress)(const char *path, int64_t position);
};

enum read_result {
	READ_FAILED = -1,
	READ_TRACE,
	READ_NO_TRACE, /* the error says what was there instead */
	READ_DAMAGED,  /* no trace could be unpacked from it, and the error says why */
};

/* Adds the trace in @input to @store, under the name @path. */
enum read_result reader_read(struct store *store, struct input *input, const char *path,
			     const struct read_options *options, struct error *error);

/* Adds the finding that the input called @path has this @damage. */
void reader_state_damage(struct store *store, const char *path, const struct damage *damage);
