/* The path on a thread whose states the scheduler recorded: across wake-ups, and through frames. */
#include "analysis/path/walker.h"
#include "store/recorded.h"

static const struct span *first_span(const struct store *store, uint32_t work)
{
	return store_spans_of(store, work).at;
}

/* The last state of @thread to begin before now, or NULL. */
static const struct span *last_state(struct walker *walker, uint32_t thread)
{
	const struct store *store = walker->store;

	return walker_last_begun(walker, store_thread_states(store, thread),
				 store->tracks.count + thread);
}

static name_t thread_name(const struct store *store, const struct span *state)
{
	return store->works.at[state->work].name;
}

static bool is_request(const struct store *store, uint32_t work)
{
	return work != NONE && store->works.at[work].kind == WORK_REQUEST;
}

/* A thread's states are neighbours among the works. */
static bool follows_signal(const struct store *store, const struct span *state)
{
	return state->work &&
	       store->works.at[state->work - 1].track == store->works.at[state->work].track &&
	       is_request(store, store_origin_of(store, state->work - 1, EDGE_WAKEUP));
}

static void pass_runnable(struct walker *walker, const struct span *state)
{
	const struct store *store = walker->store;
	name_t holder = span_reason(store, state);

	if (holder)
		walker_pass(walker, state->start_ns, CAUSE_CPU_HELD, holder, state->work);
	else if (span_duration_ns(state) >= MOST_LATENCY_NS)
		walker_pass_lack(walker, state->start_ns, LACK_IDLE_CPU, state->work);
	else
		walker_pass(walker, state->start_ns,
			    follows_signal(store, state) ? CAUSE_SYNC : CAUSE_CPU_WORK,
			    thread_name(store, state), state->work);
}

static void pass_running(struct walker *walker, const struct span *state, struct activity activity)
{
	const struct store *store = walker->store;
	uint32_t range = activity.call;

	while (range != NONE && store->works.at[range].role != ROLE_RANGE)
		range = store->index.parents[range];
	walker_pass(walker, max_i64(state->start_ns, activity.since_ns), CAUSE_CPU_WORK,
		    range == NONE ? thread_name(store, state) : store->works.at[range].name,
		    range == NONE ? state->work : range);
}

static bool leave_wait(struct walker *walker, const struct span *state, struct activity activity)
{
	return activity.call != NONE &&
	       walk_wait(walker, activity.call, max_i64(state->start_ns, activity.since_ns));
}

static void pass_sleep(struct walker *walker, const struct span *state)
{
	if (!leave_wait(walker, state, activity_of(walker, walker->place.thread)))
		walker_pass_lack(walker, state->start_ns,
				 state->flags & SPAN_UNINTERRUPTIBLE ? LACK_STALL : LACK_WAKER,
				 state->work);
}

/* If the blocked @state ends now and something is known to have ended it, goes there. */
static bool walk_wakeup(struct walker *walker, const struct span *state)
{
	const struct store *store = walker->store;
	uint32_t waker = store_origin_of(store, state->work, EDGE_WAKEUP);

	if (waker == NONE || walker->now_ns < state->end_ns ||
	    !store_spans_of(store, waker).count ||
	    (first_span(store, waker)->phase == PHASE_FRAME &&
	     store_origin_of(store, waker, EDGE_DEPENDENCY) == NONE))
		return false;
	if (is_request(store, waker))
		walker_pass(walker,
			    max_i64(state->start_ns, store_work_extent(store, waker).end_ns),
			    CAUSE_SYNC, thread_name(store, state), state->work);
	else if (first_span(store, waker)->phase == PHASE_FRAME)
		walker_pass(walker, first_span(store, waker)->end_ns, CAUSE_SYNC, walker->vblank,
			    waker);
	walker->woken[walker->woken_count++ % ARRAY_SIZE(walker->woken)] = state;
	walker->place = place_of_work(store, waker);
	return true;
}

/* Only a waker's last states may be known. Before those, the thread that it woke just slept. */
static bool return_to_woken(struct walker *walker)
{
	for (size_t i = 0; i < ARRAY_SIZE(walker->woken) && walker->woken_count; i++) {
		const struct span *state =
			walker->woken[--walker->woken_count % ARRAY_SIZE(walker->woken)];
		uint32_t thread = walker->store->works.at[state->work].track;
		const struct span *earlier = last_state(walker, thread);

		if (!earlier || earlier->end_ns < walker->now_ns)
			continue;
		walker->place = place_of_work(walker->store, state->work);
		if (earlier == state)
			pass_sleep(walker, state);
		return true;
	}
	return false;
}

bool walk_states(struct walker *walker, struct activity activity)
{
	const struct span *state = last_state(walker, walker->place.thread);

	if (!state || state->end_ns < walker->now_ns) {
		if (return_to_woken(walker))
			return true;
		if (state)
			walker_pass_unknown(walker, state->end_ns, LACK_SCHEDULER);
	} else if (state->phase == PHASE_RUNNABLE) {
		pass_runnable(walker, state);
	} else if (state->phase == PHASE_RUNNING) {
		/* A wait spins for a moment before it sleeps. */
		if (!leave_wait(walker, state, activity))
			pass_running(walker, state, activity);
	} else if (!walk_wakeup(walker, state)) {
		pass_sleep(walker, state);
	}
	return state;
}

void walk_frame(struct walker *walker)
{
	const struct store *store = walker->store;
	uint32_t frame = walker->place.work,
		 origin = store_origin_of(store, frame, EDGE_DEPENDENCY);

	if (origin == NONE) {
		walker_pass_unknown(walker, INT64_MIN, LACK_SCHEDULER);
		return;
	}
	walker_pass(walker, store_work_extent(store, origin).end_ns, CAUSE_SYNC, walker->vblank,
		    frame);
	walker->place = place_of_work(store, origin);
}
