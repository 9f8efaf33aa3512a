/*
 * The members of the store's structs by name, for the writer and the reader of gtline's own
 * trace-event files. A member that is not listed here is lost on the way.
 */
#pragma once

#include "store/store.h"

enum member_type {
	TYPE_NAME,
	TYPE_INTEGER, /* int64_t */
	TYPE_TIME,    /* int64_t on its source's clock; in quotes, since no double holds it */
	TYPE_INDEX,   /* uint32_t */
	TYPE_FLAG,    /* bool */
	TYPE_ENUM,    /* of any size; a word if the member has a way to name it */
};

struct schema_member {
	struct text key;
	size_t offset;
	size_t size;
	enum member_type type;
	const char *(*word_for)(unsigned int value); /* NULL past the last value */
};

struct schema {
	const char *name; /* of the metadata record that holds one */
	const struct schema_member *members;
	size_t member_count;
	const void *blank; /* a member with the value that it has here is left out */
	size_t size;
};

/* The first record of a file, whose other records count their `ts` from @origin_ns. */
struct export_header {
	int64_t origin_ns;
};

/* The recorded times are both UNKNOWN if they are the span's own. */
struct exported_span {
	struct span span;
	struct recorded recorded;
};

extern const struct schema header_schema, source_schema, process_schema, track_schema, work_schema,
	span_schema, bounds_schema, edge_schema, mark_schema, series_schema, blind_spot_schema,
	total_schema;

/* A record that ends the stretch of values before it in a series. */
#define GAP_RECORD "gtline_gap"

/* A work's argument is written with this in front if its key is one of gtline's, or begins so. */
#define ARGUMENT_ESCAPE '_'

/* The member of @schema called @key, or NULL. */
const struct schema_member *schema_find(const struct schema *schema, struct text key);

/* Whether the `args` of a span use @key for anything but an argument of its work. */
bool schema_reserves(struct text key);

int64_t member_get(const struct schema_member *member, const void *object);
void member_set(const struct schema_member *member, void *object, int64_t value);
