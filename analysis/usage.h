/* How the engines were used and by whom: the tables of engines, phases, processes and contexts. */
#pragma once

#include "analysis/busy.h"
#include "store/stats.h"

/* What one track or process did in the window. */
struct usage {
	int64_t requests;
	int64_t executed; /* those of the requests that have an execute span */
	struct busy busy;
	int64_t phase_ns[PHASE_COUNT]; /* summed, so overlaps count twice */
	int64_t whole_ns[PHASE_COUNT]; /* with the parts of spans that reach outside the window */
	unsigned int phases;	       /* a bit for each phase that occurs */
};

/* The usage of each engine, by its number, and the busy time of @all. The caller frees it. */
struct usage *usage_of_engines(const struct view *view, struct busy *all);

/* Whether the summary has a row for @engine, whose usage is @usage. */
static inline bool usage_is_listed(const struct view *view, const struct track *engine,
				   const struct usage *usage)
{
	return usage->requests || usage->phases || view_keeps_engine(view, engine);
}

struct tally;

/* The two halves of the figures. They only read the view, and may be taken at the same time. */
struct tally *usage_new(const struct view *view);
void usage_count_requests(struct tally *tally);
/* Returns what busy_spans_by_start() does. */
keyed_vec usage_measure_busy(struct tally *tally);

/* What usage_measure_busy() found. */
const struct busy_times *usage_busy_times(const struct tally *tally);

/* Adds the tables, sets the view's busy time, and frees @tally. */
void usage_summarise(struct view *view, struct tally *tally);
