/* Durations in groups, with their totals and percentiles; and the union of intervals. */
#pragma once

#include "store/histogram.h"

struct stats {
	int64_t count;
	int64_t total_ns;
	int64_t p50_ns; /* by nearest rank, so always a value that occurred */
	int64_t p99_ns;
	int64_t max_ns;
	uint32_t slowest; /* the work that took max_ns */
	struct spread spread;
};

struct sample {
	int64_t duration_ns;
	uint32_t group; /* or NONE, to be left out */
	uint32_t work;
};

typedef VEC(struct sample) sample_vec;

/*
 * The statistics of each of @group_count groups; an empty one's are all zero. With @names for its
 * text, they include the spread. The caller frees them.
 */
struct stats *stats_by_group(const sample_vec *samples, size_t group_count, struct names *names);

/* Likewise, for groups with as many members as @wholes counts. Those with no sample took no time.
 */
struct stats *stats_among(const sample_vec *samples, const struct stats *wholes,
			  size_t group_count);

/* Where the percentile @percent, from 0 to 100, is among @count sorted values. */
size_t nearest_rank(size_t count, double percent);

/* Only the spreads. */
struct spread *spreads_by_group(const sample_vec *samples, size_t group_count, struct names *names);

/* How much time a set of intervals covers. A zeroed one has none. */
struct coverage {
	int64_t covered_ns;
	int64_t end_ns;
	bool begun;
};

/* Adds an interval, which starts no earlier than those added before. */
static inline void coverage_add(struct coverage *coverage, int64_t start_ns, int64_t end_ns)
{
	if (coverage->begun)
		start_ns = max_i64(start_ns, coverage->end_ns);
	coverage->begun = true;
	coverage->end_ns = max_i64(start_ns, end_ns);
	coverage->covered_ns =
		add_saturating(coverage->covered_ns, sub_saturating(coverage->end_ns, start_ns));
}
