/* Why the engines were idle: the tables of causes and of the longest gaps. */
#pragma once

#include "base/sort.h"
#include "store/store.h"

struct sweep;

/* Finds the gaps, only reading @store. @by_start is from usage_measure_busy(). */
struct sweep *idle_sweep(const struct store *store, const keyed_vec *by_start);

/* Adds the tables, and frees @sweep. Each engine's causes add up to its idle time. */
void idle_summarise(struct store *store, struct sweep *sweep);
