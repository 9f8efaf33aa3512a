#include "analysis/path/tally.h"

#include "base/search.h"
#include "base/sort.h"

/* When a process's work was computing: stretches that do not touch, in time order. */
struct computing {
	extent_vec stretches;
	size_t cursor; /* among those: where the last search ended */
	bool is_listed;
};

void tally_init(struct path_tally *tally, const struct store *store)
{
	*tally = (struct path_tally){
		store,
		.computing = xcalloc(store->processes.count + 1, sizeof(struct computing)),
	};
}

void tally_free(struct path_tally *tally)
{
	for (size_t i = 0; i <= tally->store->processes.count; i++)
		vec_free(&tally->computing[i].stretches);
	free(tally->computing);
	vec_free(&tally->rows);
	vec_free(&tally->row_index);
	vec_free(&tally->same_subject);
	vec_free(&tally->shares);
	vec_free(&tally->latest_shares);
}

static void list_computing(const struct store *store, uint32_t process, struct computing *computing)
{
	struct span_order executions = store_process_timeline(store, process);

	for (size_t i = 0; i < executions.count; i++) {
		const struct span *span = timeline_span(store, executions, i);

		if (work_computes(&store->works.at[span->work]))
			extents_merge(&computing->stretches, span_extent(span));
	}
	computing->is_listed = true;
}

static int64_t exposed_ns(struct path_tally *tally, const struct segment *segment)
{
	int64_t ns = extent_length_ns(segment->extent);
	struct computing *computing;

	if (segment->cause == CAUSE_GPU_WORK)
		return 0;
	if (segment->cause == CAUSE_UNKNOWN)
		return ns;
	computing = &tally->computing[store_process_slot(tally->store, segment->process)];
	if (!computing->is_listed)
		list_computing(tally->store, segment->process, computing);
	computing->cursor =
		search_near(i, computing->stretches.count, computing->cursor,
			    computing->stretches.at[i].end_ns < segment->extent.start_ns);
	for (size_t i = computing->cursor;
	     i < computing->stretches.count &&
	     computing->stretches.at[i].start_ns < segment->extent.end_ns;
	     i++)
		ns -= extent_length_ns(extent_overlap(computing->stretches.at[i], segment->extent));
	return ns;
}

static void keep_longer(struct segment *longest, const struct segment *segment)
{
	if (extent_length_ns(segment->extent) > extent_length_ns(longest->extent))
		*longest = *segment;
}

static inline uint32_t row_of(struct path_tally *tally, enum cause cause, name_t subject)
{
	uint32_t *newest = name_map_put(&tally->row_index, subject), index = *newest;

	while (index != NONE && tally->rows.at[index].cause != cause)
		index = tally->same_subject.at[index];
	if (index != NONE)
		return index;
	*vec_push(&tally->same_subject) = *newest;
	*vec_push(&tally->rows) = (struct path_row){ cause, subject };
	*vec_push(&tally->latest_shares) = NONE;
	*newest = tally->rows.count - 1;
	return *newest;
}

static ALWAYS_INLINE void add_to_row(struct path_row *row, const struct path_row *sum,
				     const struct segment *longest)
{
	row->total_ns = add_saturating(row->total_ns, sum->total_ns);
	row->exposed_ns = add_saturating(row->exposed_ns, sum->exposed_ns);
	row->segments = add_saturating(row->segments, sum->segments);
	row->bursts = add_saturating(row->bursts, sum->bursts);
	row->launched_ns = add_saturating(row->launched_ns, sum->launched_ns);
	row->earliest_ns = longest->extent.start_ns;
	keep_longer(&row->longest, longest);
}

uint32_t tally_add(struct path_tally *tally, const struct segment *segment)
{
	uint32_t index = row_of(tally, segment->cause, segment->subject);
	struct path_row *row = &tally->rows.at[index];
	struct path_row sum = {
		.total_ns = extent_length_ns(segment->extent),
		.exposed_ns = exposed_ns(tally, segment),
		.segments = 1,
		.bursts = !row->segments || segment->extent.end_ns != row->earliest_ns,
	};

	if (segment->cause == CAUSE_LAUNCH_BOUND)
		sum.launched_ns = extent_length_ns(store_work_extent(tally->store, segment->work));
	add_to_row(row, &sum, segment);
	return index;
}

uint32_t tally_add_sum(struct path_tally *tally, const struct path_row *sum)
{
	uint32_t index = row_of(tally, sum->cause, sum->subject);

	add_to_row(&tally->rows.at[index], sum, &sum->longest);
	return index;
}

void tally_clear(struct path_tally *tally)
{
	vec_for_each(row, &tally->rows)
		tally->row_index.at[row->subject] = NONE;
	tally->rows.count = tally->same_subject.count = 0;
	tally->shares.count = tally->latest_shares.count = 0;
}

void tally_add_to_cycle(struct path_tally *tally, const struct segment *segment, uint32_t row,
			uint32_t cycle)
{
	uint32_t *latest = &tally->latest_shares.at[row];
	struct path_share *share;

	if (*latest == NONE || tally->shares.at[*latest].cycle != cycle) {
		*latest = tally->shares.count;
		*vec_push(&tally->shares) = (struct path_share){ cycle, row };
	}
	share = &tally->shares.at[*latest];
	share->ns = add_saturating(share->ns, extent_length_ns(segment->extent));
	keep_longer(&share->longest, segment);
}

void tally_find_usual(struct path_tally *tally, size_t cycle_count)
{
	int64_t *values = xreallocarray(NULL, cycle_count, sizeof(*values));
	keyed_vec by_row = { 0 };

	vec_for_each(share, &tally->shares)
		keyed_add(&by_row, share->row, share - tally->shares.at);
	keyed_sort(&by_row);
	for (size_t i = 0; i < by_row.count;) {
		int64_t row = by_row.at[i].key;
		size_t count = 0, median = (cycle_count - 1) / 2;

		for (; i < by_row.count && by_row.at[i].key == row; i++)
			values[count++] = tally->shares.at[by_row.at[i].index].ns;
		/* In the other cycles the row took no time. */
		if (median >= cycle_count - count)
			tally->rows.at[row].usual_ns =
				select_rank(values, count, median - (cycle_count - count));
	}
	vec_free(&by_row);
	free(values);
}

const struct path_share *tally_most_grown(const struct path_tally *tally, size_t *next)
{
	const struct path_share *most = &tally->shares.at[*next];

	for (; *next < tally->shares.count && tally->shares.at[*next].cycle == most->cycle; ++*next)
		if (share_excess_ns(tally, &tally->shares.at[*next]) > share_excess_ns(tally, most))
			most = &tally->shares.at[*next];
	return most;
}
