/* The verdict: what to mend, costliest first. The other analyses each offer their lines. */
#pragma once

#include "analysis/path/causes.h"
#include "store/view.h"

/* What is worth less of the run than this is not worth mending. */
#define LEAST_COST_PERCENT 2

struct verdict_line {
	enum cause cause;
	name_t subject;
	int64_t rank;	 /* or UNKNOWN */
	int64_t cost_ns; /* how much shorter the run would be with it mended */
	int64_t steps;	 /* over how many steps or frames the cost recurs; 0 if it does not */
	/* The evidence: a work or NONE, and a stretch that may be empty. */
	uint32_t work;
	struct extent extent;
};

/* Adds the table, with a line for each failure among the view's findings, which are sorted. */
void verdict_begin(struct view *view);

static inline bool verdict_is_worth(const struct view *view, int64_t cost_ns)
{
	int64_t run_ns = extent_length_ns(extent_overlap(view->window, view->worked));

	return cost_ns > 0 && cost_ns >= run_ns / 100 * LEAST_COST_PERCENT;
}

/* Adds @line. The message is a whole sentence that does not repeat the cost. */
void verdict_add(struct view *view, struct verdict_line line, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Whether a straggler's line already blames @subject, whose cost then must not count again. */
bool verdict_names(const struct view *view, name_t subject);

/* Orders the lines, and keeps the first few. */
void verdict_finish(struct view *view);
