/* The lines of Mesa's INTEL_MEASURE output, as their parser hands them to their builder. */
#pragma once

#include "timelines/builder.h"

/* The widest header has 20, and a user may add some. */
#define MESA_MOST_FIELDS 26

enum mesa_line {
	MESA_LINE_ROW,
	MESA_LINE_HEADER,
	MESA_LINE_WARNING, /* of dropped data */
	MESA_LINE_TORN,	   /* it looks like part of a row */
};

/* Only the header says what a row's fields mean, and it may be in another chunk. */
struct mesa_event {
	/* A row's only text field; the whole line of a header, or of a row with several. */
	struct text text;
	uint64_t text_hash;
	uint64_t numbers[MESA_MOST_FIELDS]; /* in thousandths, if written with a point */
	uint32_t fractional;		    /* a bit for each of those */
	uint32_t text_fields;		    /* a bit for each field that is no number */
	uint32_t hex_fields; /* and for each that begins with 0x, whose value is not read */
	uint8_t line;	     /* enum mesa_line */
	uint8_t field_count;
	char separator;
};

extern const struct builder mesa_builder;

static inline bool mesa_has_one_text(const struct mesa_event *row)
{
	return row->text_fields && !(row->text_fields & (row->text_fields - 1));
}

/* Takes a field and its separator off the front of @rest. Returns it without blanks or quotes. */
static inline struct text mesa_take_field(struct text *rest, char separator)
{
	const char *end = rest->at;
	struct text field;

	for (bool quoted = false; end < text_end(*rest) && (quoted || *end != separator); end++)
		quoted ^= *end == '"';
	field = text_trim(text_between(rest->at, end));
	*rest = text_between(end + (end < text_end(*rest)), text_end(*rest));
	if (field.length >= 2 && field.at[0] == '"' && text_end(field)[-1] == '"')
		return text_trim((struct text){ field.at + 1, field.length - 2 });
	return field;
}
