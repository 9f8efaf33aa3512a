/*
 * What the parts of the HTML writer share. reports/viewer/columns.js reads what they write.
 *
 * A column is a line of numbers. A number is its low digits in base 64 ('?' to '~'), lowest first,
 * and then a last digit below 28 (' ' to ';'). That is denser than Base64 of binary varints, and
 * has no '<' that could end the element around it.
 */
#pragma once

#include "reports/writer.h"

#define LAST_DIGITS 28
#define LONGEST_NUMBER 12

/* What the spans of many works have in common. It has no padding, so that it can be hashed. */
struct style {
	name_t name;
	name_t detail;
	name_t reason;
	uint32_t fields; /* enum style_field */
	uint8_t kind;
	uint8_t phase;
	uint8_t quality;
	uint8_t finding;
};

struct place {
	uint32_t context;
	uint32_t engine;
};

/*
 * One report being written. Its parts are written in turn, and later ones list what earlier ones
 * used.
 */
struct page {
	const struct view *view;
	const struct store *store;
	const struct report_options *options;
	uint32_t *first_spans;	 /* by work: its first span plus one, or 0 if it has none */
	uint32_t *track_numbers; /* by track: its place among the engines, or among the others */
	uint32_t *name_numbers;	 /* by name: its place in @names, or 0 if it is unused so far */
	VEC(name_t) names;
	VEC(struct style) styles;
	VEC(struct place) places;
};

typedef void page_part_fn(struct sink *out, struct page *page);

page_part_fn html_put_spans, html_put_series, html_put_lists, html_put_summary, html_put_names;

/* The number under which the page knows @name. Only names that are asked for reach the page. */
static inline uint32_t page_name(struct page *page, name_t name)
{
	if (name && !page->name_numbers[name]) {
		*vec_push(&page->names) = name;
		page->name_numbers[name] = page->names.count;
	}
	return page->name_numbers[name];
}

/* The page knows a work by its first span. NONE if it has none, or is itself NONE or UNKNOWN. */
static inline uint32_t page_span_of(const struct page *page, int64_t work)
{
	return (uint64_t)work < page->store->works.count ? page->first_spans[work] - 1 : NONE;
}

static inline void column_put(struct sink *column, uint64_t value)
{
	char *out = sink_reserve(column, LONGEST_NUMBER);

	for (; value >= LAST_DIGITS; value >>= 6)
		*out++ = (char)('?' + (value & 63));
	*out++ = (char)(' ' + value);
	sink_commit(column, out);
}

static inline uint64_t distance(int64_t a, int64_t b)
{
	return a < b ? (uint64_t)b - a : (uint64_t)a - b;
}

/* Puts twice the distance from @base to @value, plus one if it is downwards: up to 65 bits. */
static inline void column_put_step(struct sink *column, int64_t base, int64_t value)
{
	uint64_t length = distance(base, value);
	bool down = value < base;

	if (length < LAST_DIGITS / 2) {
		column_put(column, length * 2 + down);
		return;
	}
	sink_char(column, (char)('?' + (length & 31) * 2 + down));
	column_put(column, length >> 5);
}
