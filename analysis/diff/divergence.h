/* Where the calls of each thread first differ between two runs. */
#pragma once

#include "analysis/diff/compare.h"

enum divergence_column {
	DIVERGENCE_PROCESS,
	DIVERGENCE_BEFORE_THREAD,
	DIVERGENCE_AFTER_THREAD,
	DIVERGENCE_OUTCOME,
	DIVERGENCE_COMMON_COUNT,
	DIVERGENCE_LAST_COMMON,
	DIVERGENCE_BEFORE_CALL,
	DIVERGENCE_AFTER_CALL,
};

extern const struct table_kind divergences_table;

/* Fills in the table of divergences, and counts the threads that are alike. */
void diverge_threads(struct diff *diff);
