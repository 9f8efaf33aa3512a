/*
 * What the parts of the HTML writer share. reports/viewer/columns.js reads what they write.
 *
 * A column is a line of numbers. A number is its low digits in base 64 ('?' to '~'), lowest first,
 * and then a last digit below 22 ('$' to '9'). That is denser than Base64 of binary varints. It has
 * no '<' that could end the element around it, and no '#' or ':', which would spell commands to a
 * CI runner by chance, and be escaped on the way out.
 */
#pragma once

#include "reports/writer.h"

#define LAST_DIGITS 22
#define LONGEST_NUMBER 12

/*
 * What the spans of many works have in common. Like a place, it has no padding, so it can be
 * compared.
 */
struct style {
	name_t name;
	name_t detail;
	name_t reason;
	uint32_t arguments; /* the head of a list in page.arguments, or 0 */
	uint32_t fields;    /* enum style_field */
	uint16_t finding;
	uint8_t phase;
	uint8_t quality;
};

struct place {
	uint32_t track;
	uint32_t engine;
	uint32_t thread;
	uint32_t source;
};

/* An entry of a linked list. The entries at its head may leave their values to each work. */
struct page_argument {
	uint32_t previous; /* or 0 */
	uint32_t key;
	/* Most entries have only one of each of these, which therefore need no map. */
	uint32_t first_own;   /* an entry with is_own whose previous is this one; or 0 */
	uint32_t first_style; /* a style whose arguments begin here, plus one; or 0 */
	bool is_own;
	int64_t value;
};

struct phase_look {
	const char *meaning;
	int depth; /* 0 for the work itself; the others are paler, and lie below in this order */
	bool has_instants; /* its spans of no length are records of a log: stacked and labelled */
};

extern const struct phase_look phase_looks[PHASE_COUNT];

/*
 * One report being written. Its parts are written in turn, and later ones list what earlier ones
 * used.
 */
struct page {
	const struct view *view;
	const struct store *store;
	const struct report_options *options;
	uint32_t *first_spans;	/* by work: its first span plus one, or 0 if it has none */
	uint32_t *name_numbers; /* by name: its place in @names, or 0 if it is unused so far */
	VEC(name_t) names;
	VEC(struct style) styles;
	VEC(struct place) places;
	VEC(struct page_argument) arguments;
};

typedef void page_part_fn(struct sink *out, struct page *page);

page_part_fn html_put_spans, html_put_series, html_put_lists, html_put_routes, html_put_summary,
	html_put_names;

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

/* The page's clock starts with the view's window. */
static inline int64_t page_time_ns(const struct page *page, int64_t time_ns)
{
	return sub_saturating(time_ns, page->view->window.start_ns);
}

static inline void column_put(struct sink *column, uint64_t value)
{
	char *out = sink_reserve(column, LONGEST_NUMBER);

	for (; value >= LAST_DIGITS; value >>= 6)
		*out++ = (char)('?' + (value & 63));
	*out++ = (char)('$' + value);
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

/* Each number of a row is a step from the one above it, which in sorted lists is small. */
static inline void put_steps(struct sink *out, int64_t *above, const int64_t *row, size_t width)
{
	for (size_t i = 0; i < width; i++) {
		column_put_step(out, above[i], row[i]);
		above[i] = row[i];
	}
}

/* Writes a line with a row for each @item of @vec. The other arguments are the row's numbers. */
#define put_list(out, item, vec, ...)                                             \
	do {                                                                      \
		int64_t above[10] = { 0 };                                        \
		vec_for_each(item, vec) {                                         \
			const int64_t row[] = { __VA_ARGS__ };                    \
			_Static_assert(sizeof(row) <= sizeof(above), "too wide"); \
			put_steps(out, above, row, ARRAY_SIZE(row));              \
		}                                                                 \
		sink_char(out, '\n');                                             \
	} while (0)

static inline int64_t index_or_minus_one(uint32_t index)
{
	return index == NONE ? -1 : (int64_t)index;
}
