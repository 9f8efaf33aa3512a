/* What changed between two runs, as tables. */
#pragma once

#include "analysis/diff/causes.h"
#include "analysis/diff/pace.h"
#include "store/match.h"

/* In the order in which they are shown. */
enum diff_table {
	DIFF_PACE,
	DIFF_CAUSES,
	DIFF_DIVERGENCES,
	DIFF_PROBLEMS,
	DIFF_DURATIONS,
	DIFF_COUNTS,
	DIFF_UNDECIDED,
	DIFF_WAITS,
	DIFF_COMPARED,
	DIFF_TABLE_COUNT,
};

struct diff {
	struct names names;
	struct profile before;
	struct profile after;
	double threshold_percent; /* or NAN */

	struct table tables[DIFF_TABLE_COUNT];
	struct pace_change pace;
	cause_changes causes;
	size_t tested; /* the names with enough samples on both sides to show a change */
	size_t slower;
	size_t faster;
	size_t waited;	       /* of those tested, the ones that changed only by waiting */
	size_t over_threshold; /* likewise; the pace is not among them */
	size_t threads_alike;
};

void diff_init(struct diff *diff, double threshold_percent);
void diff_free(struct diff *diff);

/* Fills in the rest from the two profiles. @match is NULL, or chooses the names to compare. */
void diff_compare(struct diff *diff, const struct match *match);
