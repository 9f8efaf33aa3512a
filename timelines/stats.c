#include "timelines/stats.h"

static size_t nearest_rank(size_t count, size_t percent)
{
	return (count * percent + 99) / 100 - 1;
}

struct stats *stats_by_group(const sample_vec *samples, size_t group_count)
{
	struct stats *groups = xcalloc(group_count, sizeof(*groups));
	size_t *ends = xcalloc(group_count, sizeof(*ends));
	int64_t *durations = xreallocarray(NULL, samples->count, sizeof(*durations));

	vec_for_each(sample, samples) {
		struct stats *stats = &groups[sample->group];

		if (!stats->count++ || sample->duration_ns > stats->max_ns) {
			stats->max_ns = sample->duration_ns;
			stats->slowest = sample->work;
		}
		stats->total_ns = add_saturating(stats->total_ns, sample->duration_ns);
	}
	for (size_t group = 1; group < group_count; group++)
		ends[group] = ends[group - 1] + (size_t)groups[group - 1].count;
	vec_for_each(sample, samples)
		durations[ends[sample->group]++] = sample->duration_ns;

	for (size_t group = 0; group < group_count; group++) {
		size_t count = (size_t)groups[group].count;
		int64_t *own = durations + ends[group] - count;

		if (!count)
			continue;
		groups[group].p99_ns = select_rank(own, count, nearest_rank(count, 99));
		groups[group].p50_ns = select_rank(own, count, nearest_rank(count, 50));
	}
	free(durations);
	free(ends);
	return groups;
}
