/* Whether the program as a whole got slower: its frames, steps or cycles, or else the run. */
#pragma once

#include "analysis/diff/shift.h"

struct pace_change {
	struct pair pair; /* both NULL if the runs have no pace in common */
	struct shift shift;
	const char *change;
	bool is_shown; /* beyond chance */
	bool is_over_threshold;
};

/* Adds a row to @table for each pace that both runs have, and returns the one that matters most. */
struct pace_change compare_pace(struct table *table, struct names *names,
				const struct profile *before, const struct profile *after,
				double threshold_percent);

/*
 * How much of @ratio, between the lengths of two runs, is not explained by one's having done more
 * work. A capture that is twice as long and has twice the work is no slower.
 */
double ratio_for_same_work(double ratio, const struct profile *before, const struct profile *after);

/* Whether the pace @item measures its run. A few cycles in a small part of a run do not. */
bool pace_measures_run(const struct profile *profile, const struct item *item);
