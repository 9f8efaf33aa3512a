/* The path on the host: back along a thread's calls, until one of them waited for something. */
#include "analysis/path/walker.h"

/* Handing work to another thread and getting it back takes at least this long. */
#define LEAST_HANDOVER_NS (100 * NS_PER_US)
#define MOST_THREADS_ASKED 64
/* After its last operator, a thread may make a few calls more, as to record an event. */
#define MOST_TRAILING_CALLS 8

static const struct span *span_of_call(const struct store *store, uint32_t call)
{
	return store_spans_of(store, call).at;
}

struct activity activity_of(struct walker *walker, uint32_t thread)
{
	const struct store *store = walker->store;
	const struct span *span =
		walker_last_begun(walker, store_track_timeline(store, thread), thread);
	struct activity activity = { NONE, INT64_MIN, NONE };

	if (span)
		activity = (struct activity){ span->work, span->start_ns, span->work };
	while (span && span->end_ns < walker->now_ns) {
		if (span->end_ns >= activity.since_ns) {
			activity.since_ns = span->end_ns;
			activity.latest = activity.call;
		}
		activity.call = store->index.parents[activity.call];
		span = activity.call == NONE ? NULL : span_of_call(store, activity.call);
	}
	return activity;
}

name_t host_subject(const struct store *store, uint32_t thread, uint32_t call)
{
	name_t outermost = 0;

	for (; call != NONE; call = store->index.parents[call]) {
		const struct work *work = &store->works.at[call];

		if (work->role == ROLE_RANGE)
			return work->name;
		if (work->kind == WORK_CALL && work->role != ROLE_STEP)
			outermost = work->name;
	}
	return outermost ? outermost : track_title(&store->tracks.at[thread]);
}

/* The range around the launching @call, or else its thread. */
static name_t launch_subject(const struct store *store, uint32_t call)
{
	const struct track *thread = &store->tracks.at[store->works.at[call].track];

	for (; call != NONE; call = store->index.parents[call])
		if (store->works.at[call].role == ROLE_RANGE)
			return store->works.at[call].name;
	return track_title(thread);
}

/* The operator that the waiting @call serves, or else the call itself. */
static name_t wait_subject(const struct store *store, uint32_t thread, uint32_t call)
{
	name_t name = store->works.at[call].kind == WORK_CALL ? store->works.at[call].name : 0;

	for (; call != NONE && store->works.at[call].role != ROLE_RANGE;
	     call = store->index.parents[call])
		if (store->works.at[call].role == ROLE_OPERATOR ||
		    store->works.at[call].role == ROLE_COMMUNICATION)
			name = store->works.at[call].name;
	return name ? name : track_title(&store->tracks.at[thread]);
}

bool walk_wait(struct walker *walker, uint32_t call, int64_t since_ns)
{
	const struct store *store = walker->store;
	struct edge_list edges = store_edges_into(store, call);
	uint32_t awaited = NONE;
	name_t subject;

	vec_for_each(edge, &edges) {
		int64_t end_ns;

		if (edge->kind != EDGE_WAIT || edge->quality == QUALITY_INCOMPLETE)
			continue;
		/* The device's clock is only nearly the host's. */
		end_ns = min_i64(store_work_extent(store, edge->from).end_ns,
				 span_of_call(store, call)->end_ns);
		if (end_ns > since_ns && end_ns <= walker->now_ns) {
			since_ns = end_ns;
			awaited = edge->from;
		}
	}
	if (awaited == NONE)
		return false;
	subject = wait_subject(store, walker->place.thread, call);
	walker_pass(walker, since_ns, CAUSE_SYNC, subject, call);
	walker_release_as(walker, CAUSE_SYNC, subject, call);
	walker->place = place_of_work(store, awaited);
	return true;
}

/* Whether @thread has been in an operator since @since_ns. One that only polls has not. */
static bool ran_operator(struct walker *walker, uint32_t thread, int64_t since_ns)
{
	const struct store *store = walker->store;
	struct span_order calls = store_track_timeline(store, thread);
	size_t count = walker_count_begun(walker, calls, thread);

	for (size_t i = count; i-- && count - i <= MOST_TRAILING_CALLS;)
		for (uint32_t call = store->spans.at[calls.at[i]].work; call != NONE;
		     call = store->index.parents[call])
			if ((store->works.at[call].role == ROLE_OPERATOR ||
			     store->works.at[call].role == ROLE_COMMUNICATION) &&
			    span_of_call(store, call)->end_ns > since_ns)
				return true;
	return false;
}

/*
 * A framework runs the backward pass and collectives on threads of their own, and does not record
 * that one thread waits for another. So a thread that is in no operator is taken to wait for
 * whichever other was last seen in one, if that was in the latter half of the pause.
 */
static bool walk_handover(struct walker *walker, int64_t since_ns)
{
	const struct store *store = walker->store;
	int64_t pause_ns = sub_saturating(walker->now_ns, since_ns);
	int64_t latest_ns = walker->now_ns - pause_ns / 2;
	uint32_t own = walker->place.thread, best = NONE, thread;

	if (walker->place.process == NONE || pause_ns < LEAST_HANDOVER_NS)
		return false;
	thread = walker->first_threads[walker->place.process];
	for (size_t asked = 0; thread != NONE && asked < MOST_THREADS_ASKED; asked++) {
		struct activity other = activity_of(walker, thread);
		/* A woken thread can be running again before its waker has ended its call. */
		if (other.call != NONE && store->works.at[other.call].role == ROLE_COMMUNICATION &&
		    sub_saturating(span_of_call(store, other.call)->end_ns, walker->now_ns) <
			    pause_ns / 2 &&
		    span_of_call(store, other.call)->start_ns < walker->now_ns - pause_ns / 2)
			other.since_ns = walker->now_ns;
		if (thread != own && other.since_ns > latest_ns &&
		    ran_operator(walker, thread, since_ns)) {
			latest_ns = other.since_ns;
			best = thread;
		}
		thread = walker->next_threads[thread];
	}
	if (best == NONE)
		return false;
	walker_pass(walker, latest_ns, CAUSE_CPU_WORK, track_title(&store->tracks.at[own]), NONE);
	walker->place.thread = best;
	return true;
}

/* The time from the launching @call to the next launch is what that next one cost. */
static void reach_launch(struct walker *walker, uint32_t call)
{
	const struct store *store = walker->store;
	uint32_t command = walker->launch == NONE ? NONE : walker->launched[walker->launch] - 1;

	if (command != NONE && extent_length_ns(store_work_extent(store, command)) <
				       sub_saturating(walker->launch_ns, walker->now_ns))
		walker_release_as(walker, CAUSE_LAUNCH_BOUND, launch_subject(store, walker->launch),
				  command);
	walker_hold(walker, call);
}

static void pass_activity(struct walker *walker, struct activity activity, uint32_t communication)
{
	const struct store *store = walker->store;
	uint32_t call = activity.call;

	if (communication != NONE)
		walker_pass(walker, activity.since_ns, CAUSE_COMMUNICATION,
			    work_collective_name(store, &store->works.at[communication]), call);
	else if (call == NONE ? lack_of_host(store, activity.latest) == LACK_SCHEDULER
			      : store->works.at[call].kind != WORK_CALL)
		walker_pass_unknown(walker, activity.since_ns, LACK_SCHEDULER);
	else if (call != NONE && store->works.at[call].role == ROLE_SYNC &&
		 sub_saturating(walker->now_ns, activity.since_ns) >= MOST_LATENCY_NS)
		walker_pass_lack(walker, activity.since_ns, LACK_AWAITED, call);
	else
		walker_pass(walker, activity.since_ns, CAUSE_CPU_WORK,
			    host_subject(store, walker->place.thread, call), call);
	if (call != NONE && activity.latest == call && walker->launched[call] &&
	    walker->launch != call)
		reach_launch(walker, call);
}

void walk_thread(struct walker *walker)
{
	const struct store *store = walker->store;
	struct activity activity = activity_of(walker, walker->place.thread);
	uint32_t communication = NONE;
	bool may_pause = true;

	if (walk_states(walker, activity))
		return;
	for (uint32_t call = activity.call; call != NONE; call = store->index.parents[call]) {
		enum role role = store->works.at[call].role;

		if (walk_wait(walker, call, activity.since_ns))
			return;
		if (role == ROLE_COMMUNICATION)
			communication = call;
		may_pause &= role == ROLE_RANGE || role == ROLE_STEP;
	}
	if ((communication != NONE && walk_collective(walker, communication)) ||
	    (may_pause && walk_handover(walker, activity.since_ns)))
		return;
	if (activity.latest == NONE)
		walker->place.thread = NONE;
	else
		pass_activity(walker, activity, communication);
}
