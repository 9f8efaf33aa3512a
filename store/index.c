#include "base/sort.h"
#include "store/store.h"

/* How far before a guess timeline_count_before() looks, before it searches. */
#define NEAR_SPANS 8

static void index_first_spans(struct store *store)
{
	uint32_t *first = xreallocarray(NULL, store->works.count + 1, sizeof(*first));
	size_t span = 0;

	for (size_t work = 0; work <= store->works.count; work++) {
		while (span < store->spans.count && store->spans.at[span].work < work)
			span++;
		first[work] = span;
	}
	store->index.first_spans = first;
}

static size_t states_list(const struct store *store, uint32_t thread)
{
	return store->tracks.count + store->processes.count + thread;
}

/* Sets the lists that @span is in, and returns how many they are. */
static size_t lists_of(const struct store *store, const struct span *span, uint32_t lists[2])
{
	const struct work *work = &store->works.at[span->work];

	if (span->phase == PHASE_EXECUTE && span->engine != NONE) {
		uint32_t process = store->tracks.at[work->track].process;

		lists[0] = span->engine;
		lists[1] = store->tracks.count + process;
		return process == NONE ? 1 : 2;
	}
	if (span->phase >= PHASE_RUNNING && span->phase <= PHASE_BLOCKED) {
		lists[0] = states_list(store, work->track);
		return span->start_ns < span->end_ns;
	}
	lists[0] = work->track;
	if (span->phase == PHASE_FRAME || span->phase == PHASE_VBLANK)
		return store->tracks.at[work->track].kind == TRACK_DISPLAY;
	return (span->phase == PHASE_CALL || span->phase == PHASE_WAIT) &&
	       !(span->flags & SPAN_INSTANT) && work->role != ROLE_FRAME &&
	       store->tracks.at[work->track].kind == TRACK_THREAD;
}

static void fill_lists(struct store *store, size_t list_count)
{
	uint32_t *starts = xcalloc(list_count + 2, sizeof(*starts)), own[2];

	vec_for_each(span, &store->spans)
		for (size_t i = lists_of(store, span, own); i--;)
			starts[own[i] + 2]++;
	for (size_t list = 0; list < list_count; list++)
		starts[list + 2] += starts[list + 1];
	store->index.lists = xreallocarray(NULL, starts[list_count + 1], sizeof(uint32_t));
	vec_for_each(span, &store->spans)
		for (size_t i = lists_of(store, span, own); i--;)
			store->index.lists[starts[own[i] + 1]++] = span - store->spans.at;
	store->index.list_starts = starts;
}

static void sort_list(const struct store *store, uint32_t *list, size_t count, keyed_vec *order)
{
	const struct span *spans = store->spans.at;

	order->count = 0;
	for (size_t i = 0; i < count; i++)
		keyed_add(order, spans[list[i]].start_ns, list[i]);
	keyed_sort(order);
	for (size_t first = 0, end; first < count; first = end) {
		keyed_vec ties = { 0 };

		list[first] = order->at[first].index;
		for (end = first + 1; end < count && order->at[end].key == order->at[first].key;)
			end++;
		for (size_t i = first; end - first > 1 && i < end; i++)
			keyed_add(&ties, ~spans[order->at[i].index].end_ns, order->at[i].index);
		keyed_sort(&ties);
		for (size_t i = 0; i < ties.count; i++)
			list[first + i] = ties.at[i].index;
		vec_free(&ties);
	}
}

/*
 * Sets the parents of a thread's calls, and writes those that are not too deep to @kept, returning
 * its new end. Rounding can make a call end after its parent, so only its start decides.
 */
static uint32_t *nest_calls(struct store *store, struct span_order calls, uint32_t *kept)
{
	const struct span *open[MOST_CALL_DEPTH];
	size_t depth = 0;

	vec_for_each(index, &calls) {
		const struct span *call = &store->spans.at[*index];

		while (depth && open[depth - 1]->end_ns <= call->start_ns)
			depth--;
		store->index.parents[call->work] = depth ? open[depth - 1]->work : NONE;
		if (depth < MOST_CALL_DEPTH) {
			open[depth++] = call;
			*kept++ = *index;
		}
	}
	return kept;
}

static struct span_order list_at(const struct store *store, size_t list)
{
	const uint32_t *starts = store->index.list_starts;

	return (struct span_order){ store->index.lists + starts[list],
				    starts[list + 1] - starts[list] };
}

void store_build_index(struct store *store)
{
	struct index *index = &store->index;
	size_t list_count = states_list(store, store->tracks.count);
	keyed_vec order = { 0 };
	uint32_t *kept;

	index_first_spans(store);
	fill_lists(store, list_count);
	index->parents = xreallocarray(NULL, store->works.count, sizeof(*index->parents));
	memset(index->parents, 0xff, store->works.count * sizeof(*index->parents));
	kept = index->lists;
	for (size_t i = 0; i < list_count; i++) {
		struct span_order list = list_at(store, i);

		sort_list(store, index->lists + index->list_starts[i], list.count, &order);
		index->list_starts[i] = kept - index->lists;
		if (i < store->tracks.count && store->tracks.at[i].kind == TRACK_THREAD)
			kept = nest_calls(store, list, kept);
		else
			kept = (uint32_t *)memmove(kept, list.at, list.count * sizeof(*kept)) +
			       list.count;
	}
	index->list_starts[list_count] = kept - index->lists;
	vec_free(&order);
}

void store_free_index(struct store *store)
{
	free(store->index.first_spans);
	free(store->index.first_edges);
	free(store->index.parents);
	free(store->index.list_starts);
	free(store->index.lists);
}

struct span_order store_track_timeline(const struct store *store, uint32_t track)
{
	return list_at(store, track);
}

struct span_order store_thread_states(const struct store *store, uint32_t thread)
{
	return list_at(store, states_list(store, thread));
}

struct span_order store_process_timeline(const struct store *store, uint32_t process)
{
	return list_at(store, store->tracks.count + process);
}

size_t timeline_count_before(const struct store *store, struct span_order timeline, int64_t time_ns,
			     size_t guess)
{
	const struct span *spans = store->spans.at;
	size_t low = 0, high = timeline.count;

	if (guess < high && spans[timeline.at[guess]].start_ns >= time_ns)
		high = guess;
	if (high > NEAR_SPANS && spans[timeline.at[high - NEAR_SPANS]].start_ns < time_ns)
		low = high - NEAR_SPANS;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (spans[timeline.at[middle]].start_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct extent store_work_extent(const struct store *store, uint32_t work)
{
	struct span_list spans = store_spans_of(store, work);
	struct extent executed = NO_EXTENT, all = NO_EXTENT;

	vec_for_each(span, &spans)
		extent_widen(span->phase == PHASE_EXECUTE ? &executed : &all, span_extent(span));
	return extent_is_empty(executed) ? all : executed;
}

int64_t store_launch_ns(const struct store *store, uint32_t work)
{
	uint32_t call = store_origin_of(store, work, EDGE_SUBMIT);
	struct span_list spans = store_spans_of(store, call == NONE ? work : call);

	if (!spans.count)
		spans = store_spans_of(store, work);
	return spans.count ? spans.at->start_ns : UNKNOWN;
}

uint32_t store_operator_of(const struct store *store, uint32_t work)
{
	uint32_t call = store->works.at[work].kind == WORK_CALL
				? store->index.parents[work]
				: store_origin_of(store, work, EDGE_SUBMIT);

	while (call != NONE && (work_is_api_call(&store->works.at[call]) ||
				store->works.at[call].role == ROLE_STEP))
		call = store->index.parents[call];
	return call;
}
