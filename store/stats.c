#include "store/stats.h"

/* The durations of each group side by side, each in the order of the samples. */
struct grouped {
	int64_t *durations_ns;
	size_t *starts; /* of each group, and of one more */
};

static struct grouped regroup(const sample_vec *samples, size_t group_count)
{
	struct grouped grouped = { xreallocarray(NULL, samples->count, sizeof(int64_t)),
				   xcalloc(group_count + 2, sizeof(size_t)) };

	vec_for_each(sample, samples)
		if (sample->group != NONE)
			grouped.starts[sample->group + 2]++;
	for (size_t group = 0; group < group_count; group++)
		grouped.starts[group + 2] += grouped.starts[group + 1];
	vec_for_each(sample, samples)
		if (sample->group != NONE)
			grouped.durations_ns[grouped.starts[sample->group + 1]++] =
				sample->duration_ns;
	return grouped;
}

size_t nearest_rank(size_t count, double percent)
{
	/* In whole numbers, since 99.9% of 1,000 comes to a little over 999 in floating point. */
	const uint64_t whole = 1000000000, share = (uint64_t)(percent * 1e7 + 0.5);

	return max_size((count * share + whole - 1) / whole, 1) - 1;
}

struct stats *stats_by_group(const sample_vec *samples, size_t group_count, struct names *names)
{
	struct stats *groups = xcalloc(group_count, sizeof(*groups));
	struct grouped grouped = regroup(samples, group_count);

	vec_for_each(sample, samples) {
		struct stats *stats;

		if (sample->group == NONE)
			continue;
		stats = &groups[sample->group];
		if (!stats->count++ || sample->duration_ns > stats->max_ns) {
			stats->max_ns = sample->duration_ns;
			stats->slowest = sample->work;
		}
		stats->total_ns = add_saturating(stats->total_ns, sample->duration_ns);
	}
	for (size_t group = 0; group < group_count; group++) {
		size_t count = (size_t)groups[group].count, median = nearest_rank(count, 50);
		int64_t *own = grouped.durations_ns + grouped.starts[group];

		if (!count)
			continue;
		if (names)
			groups[group].spread = spread_of(names, own, count);
		groups[group].p50_ns = select_rank(own, count, median);
		groups[group].p99_ns =
			select_rank(own + median, count - median, nearest_rank(count, 99) - median);
	}
	free(grouped.durations_ns);
	free(grouped.starts);
	return groups;
}

struct spread *spreads_by_group(const sample_vec *samples, size_t group_count, struct names *names)
{
	struct spread *spreads = xcalloc(group_count, sizeof(*spreads));
	struct grouped grouped = regroup(samples, group_count);

	for (size_t group = 0; group < group_count; group++)
		spreads[group] = spread_of(names, grouped.durations_ns + grouped.starts[group],
					   grouped.starts[group + 1] - grouped.starts[group]);
	free(grouped.durations_ns);
	free(grouped.starts);
	return spreads;
}
