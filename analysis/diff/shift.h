/* A difference in one figure between two runs, and its row in a table. */
#pragma once

#include "analysis/diff/profile.h"

/* How often chance alone may pass for a slowdown: of the pace, and of all the names together. */
#define FALSE_ALARM_RATE 0.01
/* A slowdown that is real must also be beyond the threshold, with this much doubt at most. */
#define THRESHOLD_DOUBT 0.05
/* No number of samples shows a smaller change: whole runs differ by that much, as do buckets. */
#define TYPICAL_MARGIN 1.02

#define SHIFT_COLUMN_COUNT 11

struct pair {
	const struct item *before;
	const struct item *after;
};

struct shift {
	const char *figure;
	int64_t before_ns;
	int64_t after_ns;
	double ratio; /* 1 unless a change is shown */
	double effect_ns;
	double chance;
};

extern const struct column shift_columns[SHIFT_COLUMN_COUNT];

/* The change in the typical duration, if its chance is below @level. */
struct shift typical_shift(struct pair pair, double level);

/* The change in the mean, with no test of it. */
struct shift mean_shift(struct pair pair);

/* Adds a row to @table, which has shift_columns. */
void shift_add(struct table *table, struct names *names, struct pair pair, const char *change,
	       struct shift shift);

/* Whether the two have enough samples for typical_shift() to show anything at @level. */
bool can_be_ranked(struct pair pair, double level);

static inline int64_t whole_ns(double ns)
{
	return isnan(ns) ? UNKNOWN : llround(fmax(fmin(ns, 9e18), -9e18));
}

static inline double percent_of_ratio(double ratio)
{
	/* Adding 0 turns -0 into 0. */
	return round(1e4 * (ratio - 1)) / 100 + 0.0;
}

static inline union cell word_cell(struct names *names, const char *word)
{
	return (union cell){ .name = names_add(names, text_of(word)) };
}
