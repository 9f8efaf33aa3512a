/* What a trend found, as tables and in sentences. Both take what each run is to be called. */
#pragma once

#include "analysis/diff/trend.h"

enum trend_table {
	TREND_CHANGES,
	TREND_WORSE,
	TREND_RUNS,
	TREND_POINTS,
	TREND_TABLE_COUNT,
};

/* The caller frees the cells of @tables. */
void trend_tabulate(struct trend *trend, char *const *run_names,
		    struct table tables[TREND_TABLE_COUNT]);

/* A line for each paragraph. The caller frees it. */
char *trend_headline(const struct trend *trend, char *const *run_names);
