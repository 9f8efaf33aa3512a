/* What changed between two runs, as tables. */
#pragma once

#include "analysis/diff/profile.h"
#include "store/table.h"

/* In the order in which they are shown. */
enum diff_table {
	DIFF_DIVERGENCES,
	DIFF_PROBLEMS,
	DIFF_DURATIONS,
	DIFF_COUNTS,
	DIFF_UNDECIDED,
	DIFF_COMPARED,
	DIFF_TABLE_COUNT,
};

struct diff {
	struct names names;
	struct profile before;
	struct profile after;
	double threshold_percent; /* or NAN */

	struct table tables[DIFF_TABLE_COUNT];
	size_t tested; /* the names with enough samples on both sides to show a change */
	size_t slower;
	size_t faster;
	size_t over_threshold;
	size_t threads_alike;
};

void diff_init(struct diff *diff, double threshold_percent);
void diff_free(struct diff *diff);

/* Fills in the tables and the counts from the two profiles. */
void diff_compare(struct diff *diff);
