#include "store/stats.h"

/* The durations of each group side by side, each in the order of the samples. */
struct grouped {
	int64_t *durations_ns;
	size_t *starts; /* of each group, and of one more */
};

/* @starts has the size of group i at i + 2. */
static struct grouped regroup(const sample_vec *samples, size_t *starts, size_t group_count)
{
	int64_t *durations_ns = xreallocarray(NULL, samples->count, sizeof(*durations_ns));

	for (size_t group = 0; group < group_count; group++)
		starts[group + 2] += starts[group + 1];
	vec_for_each(sample, samples)
		if (sample->group != NONE)
			durations_ns[starts[sample->group + 1]++] = sample->duration_ns;
	return (struct grouped){ durations_ns, starts };
}

size_t nearest_rank(size_t count, double percent)
{
	/* In whole numbers, since 99.9% of 1,000 comes to a little over 999 in floating point. */
	const uint64_t whole = 1000000000, share = (uint64_t)(percent * 1e7 + 0.5);

	return max_size((count * share + whole - 1) / whole, 1) - 1;
}

/* The group has stats->count members, of which all but the @count in @durations_ns took no time. */
static void find_percentiles(struct stats *stats, int64_t *durations_ns, size_t count)
{
	size_t zeros = (size_t)stats->count - count;
	size_t median = nearest_rank(stats->count, 50), high = nearest_rank(stats->count, 99);
	size_t first = max_size(median, zeros) - zeros;

	if (median >= zeros)
		stats->p50_ns = select_rank(durations_ns, count, first);
	if (high >= zeros)
		stats->p99_ns =
			select_rank(durations_ns + first, count - first, high - zeros - first);
}

static struct stats *measure_groups(const sample_vec *samples, size_t group_count,
				    struct names *names, const struct stats *wholes)
{
	struct stats *groups = xcalloc(group_count, sizeof(*groups));
	size_t *sizes = xcalloc(group_count + 2, sizeof(*sizes));
	struct grouped grouped;

	vec_for_each(sample, samples) {
		struct stats *stats;

		if (sample->group == NONE)
			continue;
		stats = &groups[sample->group];
		if (!sizes[sample->group + 2]++ || sample->duration_ns > stats->max_ns) {
			stats->max_ns = sample->duration_ns;
			stats->slowest = sample->work;
		}
		stats->total_ns = add_saturating(stats->total_ns, sample->duration_ns);
	}
	grouped = regroup(samples, sizes, group_count);
	for (size_t group = 0; group < group_count; group++) {
		size_t count = grouped.starts[group + 1] - grouped.starts[group];
		int64_t *own = grouped.durations_ns + grouped.starts[group];

		if (!count)
			continue;
		groups[group].count = wholes ? wholes[group].count : (int64_t)count;
		if (names)
			groups[group].spread = spread_of(names, own, count);
		find_percentiles(&groups[group], own, count);
	}
	free(grouped.durations_ns);
	free(grouped.starts);
	return groups;
}

struct stats *stats_by_group(const sample_vec *samples, size_t group_count, struct names *names)
{
	return measure_groups(samples, group_count, names, NULL);
}

struct stats *stats_among(const sample_vec *samples, const struct stats *wholes, size_t group_count)
{
	return measure_groups(samples, group_count, NULL, wholes);
}

struct spread *spreads_by_group(const sample_vec *samples, size_t group_count, struct names *names)
{
	struct spread *spreads = xcalloc(group_count, sizeof(*spreads));
	size_t *sizes = xcalloc(group_count + 2, sizeof(*sizes));
	struct grouped grouped;

	vec_for_each(sample, samples)
		if (sample->group != NONE)
			sizes[sample->group + 2]++;
	grouped = regroup(samples, sizes, group_count);
	for (size_t group = 0; group < group_count; group++)
		spreads[group] = spread_of(names, grouped.durations_ns + grouped.starts[group],
					   grouped.starts[group + 1] - grouped.starts[group]);
	free(grouped.durations_ns);
	free(grouped.starts);
	return spreads;
}
