#include "base/parallel.h"
#include "base/search.h"
#include "base/sort.h"
#include "store/store.h"

static void index_works(void *data)
{
	struct store *store = data;
	uint32_t *first = xreallocarray(NULL, store->works.count + 1, sizeof(*first));
	size_t span = 0;

	for (size_t work = 0; work <= store->works.count; work++) {
		while (span < store->spans.count && store->spans.at[span].work < work)
			span++;
		first[work] = span;
	}
	store->index.first_spans = first;
	store->index.parents = xreallocarray(NULL, store->works.count, sizeof(uint32_t));
	memset(store->index.parents, 0xff, store->works.count * sizeof(uint32_t));
	edges_sort(store);
}

static size_t process_list(const struct store *store, uint32_t process)
{
	return store->tracks.count + store_process_slot(store, process);
}

static size_t states_list(const struct store *store, uint32_t thread)
{
	return process_list(store, NONE) + 1 + thread;
}

/* Sets the lists that @span is in, and returns how many they are. */
static ALWAYS_INLINE size_t lists_of(const struct store *store, const struct span *span,
				     uint32_t lists[2])
{
	const struct work *work = &store->works.at[span->work];

	if (span->phase == PHASE_EXECUTE && span->engine != NONE) {
		lists[0] = span->engine;
		lists[1] = process_list(store, store->tracks.at[work->track].process);
		return 2;
	}
	if (span->phase >= PHASE_RUNNING && span->phase <= PHASE_BLOCKED) {
		lists[0] = states_list(store, work->track);
		return span->start_ns < span->end_ns &&
		       store->tracks.at[work->track].kind == TRACK_THREAD;
	}
	lists[0] = work->track;
	if (span->phase == PHASE_FRAME || span->phase == PHASE_VBLANK)
		return store->tracks.at[work->track].kind == TRACK_DISPLAY;
	/* A damaged export can give a call several spans, by which it would be its own parent. */
	return (span->phase == PHASE_CALL || span->phase == PHASE_WAIT) &&
	       (span == store->spans.at || span[-1].work != span->work) &&
	       !(span->flags & SPAN_INSTANT) && work->role != ROLE_FRAME &&
	       store->tracks.at[work->track].kind == TRACK_THREAD;
}

static size_t list_count(const struct store *store)
{
	return states_list(store, store->tracks.count);
}

static void fill_lists(void *data)
{
	struct store *store = data;
	uint32_t *starts = xcalloc(list_count(store) + 1, sizeof(*starts)), own[2];
	uint32_t *counts = xcalloc(list_count(store), sizeof(*counts));
	uint32_t *members;

	vec_for_each(span, &store->spans)
		for (size_t i = lists_of(store, span, own); i--;)
			starts[own[i] + 1]++;
	for (size_t list = 0; list < list_count(store); list++)
		starts[list + 1] += starts[list];
	members = xreallocarray(NULL, starts[list_count(store)], sizeof(*members));
	vec_for_each(span, &store->spans)
		for (size_t i = lists_of(store, span, own); i--;)
			members[starts[own[i]] + counts[own[i]]++] = span - store->spans.at;
	store->index.lists = members;
	store->index.list_starts = starts;
	store->index.list_counts = counts;
}

/* Of spans that start together, puts the longest first. */
static void break_ties(const struct store *store, struct keyed *members, size_t count)
{
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && members[end].key == members[first].key;)
			end++;
		if (end - first == 1)
			continue;
		for (size_t i = first; i < end; i++)
			members[i].key = ~store->spans.at[members[i].index].end_ns;
		keyed_sort_array(members + first, end - first);
	}
}

/*
 * Sets the parents of a thread's calls, drops from @list those that are too deep, and returns how
 * many are left. Rounding can make a call end after its parent, so only its start decides.
 */
static size_t nest_calls(struct store *store, uint32_t *list, size_t count)
{
	const struct span *open[MOST_CALL_DEPTH];
	size_t depth = 0, kept = 0;

	for (size_t i = 0; i < count; i++) {
		const struct span *call =
			timeline_span(store, (struct span_order){ list, count }, i);

		while (depth && open[depth - 1]->end_ns <= call->start_ns)
			depth--;
		store->index.parents[call->work] = depth ? open[depth - 1]->work : NONE;
		if (depth < MOST_CALL_DEPTH) {
			open[depth++] = call;
			list[kept++] = list[i];
		}
	}
	return kept;
}

static void order_list(size_t number, void *data)
{
	struct store *store = data;
	uint32_t *list = store->index.lists + store->index.list_starts[number];
	uint32_t *count = &store->index.list_counts[number];
	struct keyed *members;

	if (!*count)
		return;
	members = xreallocarray(NULL, *count, sizeof(*members));
	for (size_t i = 0; i < *count; i++)
		members[i] = (struct keyed){
			timeline_span(store, (struct span_order){ list, *count }, i)->start_ns,
			list[i]
		};
	keyed_sort_array(members, *count);
	break_ties(store, members, *count);
	for (size_t i = 0; i < *count; i++)
		list[i] = members[i].index;
	free(members);
	if (number < store->tracks.count && store->tracks.at[number].kind == TRACK_THREAD)
		*count = nest_calls(store, list, *count);
}

static struct span_order list_at(const struct store *store, size_t list)
{
	return (struct span_order){ store->index.lists + store->index.list_starts[list],
				    store->index.list_counts[list] };
}

void store_build_index(struct store *store)
{
	parallel_tasks(TASKS(fill_lists, index_works), store->threads, store);
	parallel_for(list_count(store), store->threads, order_list, store);
}

void store_free_index(struct store *store)
{
	free(store->index.first_spans);
	free(store->index.first_edges);
	free(store->index.parents);
	free(store->index.list_starts);
	free(store->index.list_counts);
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
	return list_at(store, process_list(store, process));
}

size_t timeline_count_before(const struct store *store, struct span_order timeline, int64_t time_ns,
			     size_t guess)
{
	return search_near(i, timeline.count, guess,
			   store->spans.at[timeline.at[i]].start_ns < time_ns);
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
