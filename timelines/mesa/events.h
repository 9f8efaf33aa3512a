/* The lines of Mesa's INTEL_MEASURE output, as their parser hands them to their builder. */
#pragma once

#include "timelines/builder.h"

/* The widest header has 20. */
#define MESA_MOST_FIELDS 26

enum mesa_line {
	MESA_LINE_ROW,
	MESA_LINE_HEADER,
	MESA_LINE_WARNING, /* of dropped data */
	MESA_LINE_TORN,	   /* it looks like part of a row */
};

/* Only the header says what a row's fields mean, and it may be in another chunk. */
struct mesa_event {
	struct text text; /* a row's one field that is no number; a header's whole line */
	uint64_t text_hash;
	uint64_t numbers[MESA_MOST_FIELDS]; /* in thousandths, if written with a point */
	uint32_t fractional;		    /* a bit for each of those */
	uint8_t line;			    /* enum mesa_line */
	uint8_t field_count;
	uint8_t text_field;
	uint8_t hex_count; /* of the fields that begin with 0x */
};

extern const struct builder mesa_builder;

/* Takes a field and its comma off the front of @rest. Returns it without blanks or quotes. */
static inline struct text mesa_take_field(struct text *rest)
{
	const char *end = rest->at;
	struct text field;

	while (end < text_end(*rest) && *end != ',')
		end++;
	field = text_trim(text_between(rest->at, end));
	*rest = text_between(end + (end < text_end(*rest)), text_end(*rest));
	if (field.length >= 2 && field.at[0] == '"' && text_end(field)[-1] == '"')
		return text_trim((struct text){ field.at + 1, field.length - 2 });
	return field;
}
