/*
 * How a set of durations is distributed, in a form small enough for every summary to keep.
 *
 * Durations below 128 ns have a bucket each. From there on there are 64 buckets to each doubling.
 * As text, a histogram is its occupied buckets in rising order: "GAP:COUNT GAP ...", where GAP is
 * the distance from the one before (or from 0) and a COUNT of 1 is left out.
 */
#pragma once

#include "base/sort.h"
#include "store/table.h"

/* Fewer durations could not support any conclusion, and get no histogram. */
#define HISTOGRAM_LEAST_COUNT 5
/* A bucket's width over its value, at most. */
#define HISTOGRAM_RESOLUTION (1.0 / 64)

struct spread {
	name_t histogram; /* or empty */
	/* What the durations are worth as samples: less, if each resembles the one before. */
	int64_t independent_count;
};

/* The two columns that hold a struct spread, and their cells. */
#define SPREAD_COLUMNS                                  \
	{ "histogram", NULL, COLUMN_TEXT },             \
	{                                               \
		"independent_count", NULL, COLUMN_COUNT \
	}
#define SPREAD_CELLS(spread)                                                         \
	{ .name = (spread).histogram },                                              \
	{                                                                            \
		.integer = (spread).histogram ? (spread).independent_count : UNKNOWN \
	}

/* The spread of @durations_ns, which are in the order in which they occurred. */
struct spread spread_of(struct names *names, const int64_t *durations_ns, size_t count);

struct histogram {
	keyed_vec buckets; /* the key is the middle of a bucket, in ns; the index is its count */
	int64_t count;
};

/* Adds the histogram in @text. Returns false, having added nothing, if that is malformed. */
bool histogram_add(struct histogram *histogram, const char *text);

/* To be called after the last histogram_add(), and before any use. */
void histogram_finish(struct histogram *histogram);

/* By nearest rank; UNKNOWN if the histogram is empty. */
int64_t histogram_percentile_ns(const struct histogram *histogram, int percent);
