/* The lasting changes over many runs, each judged by how much the runs vary. */
#pragma once

#include "analysis/diff/causes.h"
#include "analysis/diff/levels.h"
#include "store/match.h"

/* Fewer cannot show both a change and the variation to judge it by. */
#define TREND_LEAST_RUNS 4

enum figure {
	FIGURE_P50,
	FIGURE_MEAN,
	FIGURE_COUNT,
};

struct trend_point {
	uint32_t run;
	int64_t count;
	double ns[FIGURE_COUNT];
};

/* One name's figures, in the runs that have it. */
struct trend_series {
	enum item_kind kind;
	enum role role;
	name_t name;
	VEC(struct trend_point) points;
	enum figure figure; /* which @levels are of */
	level_vec levels;   /* empty if it was not judged */
};

/* From one level of a series to a later one. */
struct trend_change {
	const struct trend_series *series;
	const struct level *before;
	const struct level *after;
	bool only_waited;
	bool has_cause;
	struct cause_change cause;
	int64_t sort_key;
};

typedef VEC(struct trend_change) trend_changes;

struct trend {
	struct names names;
	double threshold_percent; /* or NAN */
	VEC(struct profile) runs; /* without their details */
	VEC(struct trend_series) series;
	struct map by_name;
	struct map kernels;

	const struct trend_series *pace; /* the best measure of the whole program, or NULL */
	size_t tested;
	trend_changes changes; /* the pace first, then by the time that they add or save */
	trend_changes worse; /* where the newest run is beyond the threshold from the best level */
};

void trend_init(struct trend *trend, double threshold_percent);
void trend_free(struct trend *trend);

/* Takes over @run, whose names are in the trend's pool. The oldest comes first. */
void trend_add(struct trend *trend, struct profile *run);

/* Fills in the results. @match is NULL, or chooses the names to judge. */
void trend_find(struct trend *trend, const struct match *match);

static inline double change_ratio(const struct trend_change *change)
{
	return change->after->value / change->before->value;
}

/* The series in the first run after @change. */
static inline const struct trend_point *change_point(const struct trend_change *change)
{
	return &change->series->points.at[change->after->first];
}
