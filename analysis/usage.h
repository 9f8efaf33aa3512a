/* How the engines were used and by whom: the tables of engines, phases, processes and contexts. */
#pragma once

#include "analysis/busy.h"
#include "store/stats.h"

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
