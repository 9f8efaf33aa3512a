/* Quoting; and each name of a store quoted once, for writers that repeat names in every record. */
#pragma once

#include "base/names.h"
#include "base/sink.h"

typedef void quote_fn(struct sink *out, struct text text);

/* Takes printable text that is followed by a NUL, as names are. */
quote_fn quote_csv;

struct quoted_names {
	const struct names *names;
	quote_fn *quote;
	struct sink pool;
	struct quoted_place {
		size_t start;
		size_t end; /* 0 until the name has been quoted */
	} * places;
};

struct quoted_names quoted_names_new(const struct names *names, quote_fn *quote);
void quoted_names_free(struct quoted_names *quoted);
void quoted_names_add(struct quoted_names *quoted, name_t name);

static inline void sink_quoted(struct sink *out, struct quoted_names *quoted, name_t name)
{
	const struct quoted_place *place = &quoted->places[name];

	if (!place->end)
		quoted_names_add(quoted, name);
	sink_text(out, text_between(quoted->pool.bytes.at + place->start,
				    quoted->pool.bytes.at + place->end));
}
