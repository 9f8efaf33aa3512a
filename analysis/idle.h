/* Why the engines were idle: the tables of causes and of the longest gaps. */
#pragma once

#include "analysis/busy.h"

struct idle_sweep;

/* Finds the gaps, only reading @view. @by_start is from busy_spans_by_start(). */
struct idle_sweep *idle_sweep(const struct view *view, const keyed_vec *by_start,
			      const struct busy_times *times);

/* Adds the tables, and frees @sweep. Each engine's causes add up to its idle time. */
void idle_summarise(struct view *view, struct idle_sweep *sweep);
