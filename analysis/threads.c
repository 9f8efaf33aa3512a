#include "analysis/threads.h"

#include "store/recorded.h"

static const struct column columns[] = {
	{ "thread", "Thread", COLUMN_TEXT },
	{ "process", NULL, COLUMN_TEXT },
	{ "running_ns", "Running", COLUMN_DURATION },
	{ "runnable_ns", "Runnable", COLUMN_DURATION },
	{ "blocked_ns", "Blocked", COLUMN_DURATION },
	{ "max_runnable_ns", "Longest runnable", COLUMN_DURATION },
	{ "held_by", "Held most by", COLUMN_TEXT },
	{ "held_ns", "For", COLUMN_DURATION },
	{ "longest", NULL, COLUMN_WORK },
};

static const struct table_kind threads_table = { "threads", "Threads", TABLE_COLUMNS(columns),
						 .brief_rows = 6 };

struct thread_times {
	int64_t phase_ns[PHASE_COUNT];
	int64_t longest_ns;
	uint32_t longest; /* the longest runnable state, or else any */
	struct map holder_index;
	VEC(struct holder {
		name_t name;
		int64_t ns;
	}) holders;
};

static void add_runnable(struct thread_times *times, const struct span *state, name_t holder,
			 int64_t ns)
{
	uint32_t *index;

	if (ns > times->longest_ns) {
		times->longest_ns = ns;
		times->longest = state->work;
	}
	if (!holder)
		return;
	index = map_put(&times->holder_index, holder);
	if (*index == NONE) {
		*index = times->holders.count;
		*vec_push(&times->holders) = (struct holder){ holder };
	}
	times->holders.at[*index].ns = add_saturating(times->holders.at[*index].ns, ns);
}

static void add_row(struct view *view, uint32_t thread)
{
	const struct store *store = view->store;
	const struct track *track = &store->tracks.at[thread];
	struct span_order states = store_thread_states(store, thread);
	struct thread_times times = { .longest = NONE };
	struct holder most = { 0, UNKNOWN };

	vec_for_each(index, &states) {
		const struct span *state = &store->spans.at[*index];
		int64_t ns = view_visible_ns(view, state);

		if (!ns || !view_selects_work(view, state->work))
			continue;
		times.phase_ns[state->phase] = add_saturating(times.phase_ns[state->phase], ns);
		times.longest = times.longest == NONE ? state->work : times.longest;
		if (state->phase == PHASE_RUNNABLE)
			add_runnable(&times, state, span_reason(view->store, state), ns);
	}
	vec_for_each(holder, &times.holders)
		most = holder->ns > most.ns ? *holder : most;
	if (times.longest != NONE)
		table_add(view_table(view, &threads_table), { .name = track_title(track) },
			  { .name = track_process_name(store, track) },
			  { .integer = times.phase_ns[PHASE_RUNNING] },
			  { .integer = times.phase_ns[PHASE_RUNNABLE] },
			  { .integer = times.phase_ns[PHASE_BLOCKED] },
			  { .integer = times.longest_ns }, { .name = most.name },
			  { .integer = most.ns }, cell_of_index(times.longest));
	map_free(&times.holder_index);
	vec_free(&times.holders);
}

/* Of a thread that only woke one of these, too few states are kept for totals. */
static bool is_known_whole(const struct store *store, uint32_t thread)
{
	struct span_order states = store_thread_states(store, thread);

	return states.count && !(store->spans.at[states.at[0]].flags & SPAN_EXCERPT);
}

void threads_summarise(struct view *view)
{
	for (uint32_t track = 0; track < view->store->tracks.count; track++)
		if (is_known_whole(view->store, track))
			add_row(view, track);
	if (tables_find(&view->tables, threads_table.key))
		table_sort_descending(view_table(view, &threads_table), "runnable_ns");
}
