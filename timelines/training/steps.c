/*
 * A process's steps are those that its profiler marked; or else the outermost range that repeats;
 * or else the periods of its submissions.
 */
#include "base/parallel.h"
#include "base/sort.h"
#include "timelines/training/passes.h"

/* Two ranges with one name are as likely a warm-up and a measurement. */
#define LEAST_REPEATS 3

/* The ranges of one name at one depth on one thread. */
struct repeat {
	uint32_t thread;
	name_t name;
	uint32_t depth;
	int64_t count;
	int64_t total_ns;
};

struct finder {
	struct store *store;
	keyed_vec *marked;   /* by process: its ROLE_STEP works, keyed by start */
	struct repeat *best; /* by process */
	step_vec *periods;   /* by process, if it has no marked steps and no repeated range */
};

static uint32_t depth_of(const struct store *store, uint32_t call)
{
	uint32_t depth = 0;

	while ((call = store->index.parents[call]) != NONE)
		depth++;
	return depth;
}

static bool is_better(const struct repeat *repeat, const struct repeat *best)
{
	return repeat->count >= LEAST_REPEATS &&
	       (!best->count || repeat->depth < best->depth ||
		(repeat->depth == best->depth && repeat->total_ns > best->total_ns));
}

static void survey_thread(struct finder *finder, uint32_t thread, uint32_t process)
{
	const struct store *store = finder->store;
	struct span_order calls = store_track_timeline(store, thread);
	VEC(struct repeat) repeats = { 0 };
	struct map places = { 0 };

	vec_for_each(index, &calls) {
		const struct span *span = &store->spans.at[*index];
		const struct work *work = &store->works.at[span->work];
		uint32_t depth, *place;

		if (work->role == ROLE_STEP)
			keyed_add(&finder->marked[process], span->start_ns, span->work);
		if (work->role != ROLE_RANGE)
			continue;
		depth = depth_of(store, span->work);
		place = map_put(&places, map_key(work->name, depth));
		if (*place >= repeats.count) {
			*place = repeats.count;
			*vec_push(&repeats) = (struct repeat){ thread, work->name, depth };
		}
		repeats.at[*place].count++;
		repeats.at[*place].total_ns =
			add_saturating(repeats.at[*place].total_ns, span_duration_ns(span));
	}
	vec_for_each(repeat, &repeats)
		if (is_better(repeat, &finder->best[process]))
			finder->best[process] = *repeat;
	vec_free(&repeats);
	map_free(&places);
}

static void add_marked(struct store *store, uint32_t process, keyed_vec *marked)
{
	int64_t free_ns = INT64_MIN;

	keyed_sort(marked);
	vec_for_each(item, marked) {
		const union argument_value *number =
			work_argument(store, &store->works.at[item->index], KEY_STEP);
		struct step step = { store_work_extent(store, item->index),
				     number ? number->integer : item - marked->at, process,
				     item->index };

		/* Rounding can make neighbours overlap. */
		step.extent.start_ns = max_i64(step.extent.start_ns, free_ns);
		if (extent_is_empty(step.extent))
			continue;
		free_ns = step.extent.end_ns;
		*vec_push(&store->steps) = step;
	}
}

/*
 * The range may be one of several that make up an iteration, as "forward" is. So a step lasts until
 * the next begins, and the last one is left out unless the range fills the others.
 */
static void add_repeats(struct store *store, uint32_t process, const struct repeat *repeat)
{
	struct span_order calls = store_track_timeline(store, repeat->thread);
	size_t first = store->steps.count;

	vec_for_each(index, &calls) {
		const struct span *span = &store->spans.at[*index];
		int64_t number = (int64_t)(store->steps.count - first);

		if (store->works.at[span->work].name != repeat->name ||
		    depth_of(store, span->work) != repeat->depth)
			continue;
		if (number)
			vec_last(&store->steps)->extent.end_ns = span->start_ns;
		*vec_push(&store->steps) =
			(struct step){ span_extent(span), number, process, span->work };
	}
	if (repeat->total_ns < sub_saturating(vec_last(&store->steps)->extent.end_ns,
					      store->steps.at[first].extent.start_ns) /
				       10 * 9)
		store->steps.count--;
}

static void find_periods(size_t process, void *data)
{
	struct finder *finder = data;

	if (!finder->marked[process].count && !finder->best[process].count)
		finder->periods[process] = steps_from_period(finder->store, process);
}

/* By track. The caller frees it. */
static bool *find_tracks_with_ranges(const struct store *store)
{
	bool *has_ranges = xcalloc(store->tracks.count, sizeof(*has_ranges));

	vec_for_each(work, &store->works)
		if (work->role == ROLE_STEP || work->role == ROLE_RANGE)
			has_ranges[work->track] = true;
	return has_ranges;
}

void pass_find_steps(struct store *store)
{
	struct finder finder = { store, xcalloc(store->processes.count, sizeof(*finder.marked)),
				 xcalloc(store->processes.count, sizeof(*finder.best)),
				 xcalloc(store->processes.count, sizeof(*finder.periods)) };
	bool *has_ranges = find_tracks_with_ranges(store);

	vec_for_each(track, &store->tracks)
		if (track->kind == TRACK_THREAD && track->process != NONE &&
		    has_ranges[track - store->tracks.at])
			survey_thread(&finder, track - store->tracks.at, track->process);
	parallel_for(store->processes.count, store->threads, find_periods, &finder);
	for (uint32_t process = 0; process < store->processes.count; process++) {
		if (finder.marked[process].count)
			add_marked(store, process, &finder.marked[process]);
		else if (finder.best[process].count)
			add_repeats(store, process, &finder.best[process]);
		vec_for_each(step, &finder.periods[process])
			*vec_push(&store->steps) = *step;
		vec_free(&finder.periods[process]);
		vec_free(&finder.marked[process]);
	}
	free(finder.marked);
	free(finder.best);
	free(finder.periods);
	free(has_ranges);
}
