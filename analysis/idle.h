/* Why the engines were idle: the tables of causes and of the longest gaps. */
#pragma once

#include "base/sort.h"
#include "store/view.h"

struct sweep;

/* Finds the gaps, only reading @view. @by_start is from usage_measure_busy(). */
struct sweep *idle_sweep(const struct view *view, const keyed_vec *by_start);

/* Adds the tables, and frees @sweep. Each engine's causes add up to its idle time. */
void idle_summarise(struct view *view, struct sweep *sweep);
