/* The path through work on engines: its execution, and what kept it from starting sooner. */
#include "analysis/path/walker.h"

/* How long after the end of one command another that waits for it may start. */
#define MOST_SIGNAL_NS (50 * NS_PER_US)
/* How many engines on either side of its own are searched for that command. */
#define MOST_NEIGHBOURS 32

/* What a work had to wait for. */
struct hindrance {
	int64_t until_ns; /* INT64_MIN if there is none */
	uint32_t work;	  /* that had to end first; NONE for its launch */
};

static void pass_own_work(struct walker *walker, int64_t start_ns, uint32_t index)
{
	const struct store *store = walker->store;
	const struct work *work = &store->works.at[index];
	const union argument_value *direction;

	if (work->role == ROLE_COMMUNICATION) {
		walker_pass(walker, start_ns, CAUSE_COMMUNICATION,
			    work_collective_name(store, &store->works.at[index]), index);
	} else if (work->role == ROLE_COPY) {
		direction = work_argument(store, work, KEY_DIRECTION);
		walker_pass(walker, start_ns, CAUSE_TRANSFER,
			    direction ? direction->name : walker->copy, index);
	} else {
		walker_pass(walker, start_ns, CAUSE_GPU_WORK,
			    work->name ? work_kernel_name(store, work)
				       : track_owner_name(store, &store->tracks.at[work->track]),
			    index);
	}
}

static uint32_t process_of(const struct store *store, const struct span *span)
{
	return span_track(store, span)->process;
}

/* The time from @start_ns in @execution, which may be of the path's own work or of another's. */
static void pass_execution(struct walker *walker, int64_t start_ns, const struct span *execution)
{
	const struct store *store = walker->store;
	uint32_t process = walker->place.process;
	const struct span *blamed = sharing_blame(&walker->sharing, execution, process);
	struct extent part = { max_i64(start_ns, walker->start_ns), walker->now_ns };
	int64_t slowdown_ns = sharing_slowdown_ns(&walker->sharing, execution, part);

	if (sharing_feeds(&walker->sharing, process_of(store, blamed), process)) {
		if (slowdown_ns)
			walker_pass(walker, walker->now_ns - slowdown_ns, CAUSE_LOW_FREQUENCY,
				    store->tracks.at[execution->engine].device, execution->work);
		pass_own_work(walker, start_ns, blamed->work);
	} else if (blamed == execution) {
		walker_pass(walker, start_ns, CAUSE_ENGINE_HELD,
			    track_owner_name(store, span_track(store, execution)), execution->work);
	} else {
		walker_pass_lack(walker, start_ns, LACK_OWNER, execution->work);
	}
}

/* Of the executions that began before now, the one that went on longest. NULL if there is none. */
static const struct span *last_execution(const struct walker *walker, struct span_list spans)
{
	const struct span *last = NULL;

	vec_for_each(span, &spans)
		if (span->phase == PHASE_EXECUTE && span->start_ns < walker->now_ns &&
		    (!last || span->end_ns > last->end_ns))
			last = span;
	return last;
}

/* Its launch, or the end of the last work that it needed. */
static struct hindrance own_hindrance(const struct walker *walker, uint32_t index,
				      struct span_list spans)
{
	const struct store *store = walker->store;
	struct edge_list edges = store_edges_into(store, index);
	struct hindrance last = { INT64_MIN, NONE };

	if (spans.at->phase != PHASE_EXECUTE || store->works.at[index].thread != NONE ||
	    store_origin_of(store, index, EDGE_SUBMIT) != NONE)
		last.until_ns = min_i64(store_launch_ns(store, index), walker->now_ns);
	vec_for_each(edge, &edges) {
		struct extent before;

		if (edge->kind != EDGE_DEPENDENCY && edge->kind != EDGE_ORDER)
			continue;
		before = store_work_extent(store, edge->from);
		/*
		 * One that went on for long after this began cannot have held it up. It wins a tie,
		 * since a request's first span may begin only when its predecessor ends.
		 */
		if (before.start_ns < walker->now_ns && before.end_ns >= last.until_ns &&
		    sub_saturating(before.end_ns, walker->now_ns) < MOST_LATENCY_NS)
			last = (struct hindrance){ before.end_ns, edge->from };
	}
	return last;
}

/* The time between the end of @hindrance and now, in which nothing is seen to hold the work up. */
static void pass_latency(struct walker *walker, uint32_t index, struct hindrance hindrance,
			 bool launch_is_known)
{
	if (sub_saturating(walker->now_ns, hindrance.until_ns) < MOST_LATENCY_NS)
		pass_own_work(walker, hindrance.until_ns, index);
	else
		walker_pass_unknown(walker, hindrance.until_ns,
				    launch_is_known ? LACK_DEPENDENCY
						    : lack_of_host(walker->store, index));
}

static void go_to_launch(struct walker *walker, uint32_t index, struct hindrance launch)
{
	const struct store *store = walker->store;
	uint32_t call = store_origin_of(store, index, EDGE_SUBMIT);
	uint32_t thread =
		call == NONE ? store->works.at[index].thread : store->works.at[call].track;

	if (call == NONE || !store_spans_of(store, call).count) {
		pass_latency(walker, index, launch, true);
	} else {
		/* The time to start is part of what a launch costs. */
		launch.until_ns = store_work_extent(store, call).end_ns;
		if (sub_saturating(walker->now_ns, launch.until_ns) >= MOST_LATENCY_NS)
			walker_pass_unknown(walker, launch.until_ns, LACK_DEPENDENCY);
		walker_hold(walker, call);
		walker_pass(walker, launch.until_ns, CAUSE_CPU_WORK,
			    host_subject(store, thread, call), call);
	}
	walker->place.work = NONE;
	walker->place.thread = thread;
	if (thread != NONE)
		walker->place.process = store->tracks.at[thread].process;
}

/* Tools round times, so a command can seem to overlap the one that it follows. */
static bool has_ended(const struct walker *walker, const struct span *span)
{
	return sub_saturating(span->end_ns, walker->now_ns) <= NS_PER_US;
}

/* The execution that left the engine last before now, unless one is still running beside this. */
static const struct span *work_ahead(struct walker *walker, uint32_t index)
{
	uint32_t engine = walker->store->works.at[index].engine;
	const struct span *ahead =
		engine == NONE
			? NULL
			: walker_last_begun(walker, store_track_timeline(walker->store, engine),
					    engine);

	return ahead && has_ended(walker, ahead) ? ahead : NULL;
}

/*
 * Runtimes do not record the events by which one queue waits for another, but the timing shows it:
 * the process's work on another engine of the device ended just before. A device's engines are
 * neighbours in the store.
 */
static struct hindrance unrecorded_hindrance(struct walker *walker, uint32_t index,
					     struct hindrance known)
{
	const struct store *store = walker->store;
	uint32_t own = store->works.at[index].engine;
	size_t number = own == NONE ? 0 : store->tracks.at[own].number;
	size_t end = own == NONE ? 0 : min_size(number + MOST_NEIGHBOURS, store->engines.count);

	for (size_t i = number - min_size(number, MOST_NEIGHBOURS); i < end; i++) {
		uint32_t engine = store->engines.at[i];
		const struct span *last =
			store->tracks.at[engine].device == store->tracks.at[own].device
				? walker_last_begun(walker, store_track_timeline(store, engine),
						    engine)
				: NULL;

		if (last && process_of(store, last) == walker->place.process &&
		    last->end_ns > known.until_ns && has_ended(walker, last) &&
		    sub_saturating(walker->now_ns, last->end_ns) < MOST_SIGNAL_NS)
			known = (struct hindrance){ last->end_ns, last->work };
	}
	return known;
}

/* Explains why the work was not running just before now. */
static void walk_delay(struct walker *walker, uint32_t index, struct span_list spans,
		       const struct span *earlier_execution)
{
	const struct store *store = walker->store;
	struct hindrance own = own_hindrance(walker, index, spans);
	const struct span *ahead = work_ahead(walker, index);
	bool is_ready_known = own.until_ns != INT64_MIN;

	/* It was preempted. */
	if (earlier_execution)
		own = (struct hindrance){ earlier_execution->end_ns, index };
	else if (sub_saturating(walker->now_ns,
				max_i64(own.until_ns, ahead ? ahead->end_ns : INT64_MIN)) >
		 MOST_SIGNAL_NS)
		own = unrecorded_hindrance(walker, index, own);
	if (ahead && ahead->end_ns > own.until_ns) {
		pass_latency(walker, index, (struct hindrance){ ahead->end_ns }, is_ready_known);
		if (is_ready_known && !sharing_feeds(&walker->sharing, process_of(store, ahead),
						     walker->place.process))
			pass_execution(walker, max_i64(ahead->start_ns, own.until_ns), ahead);
		else
			walker->place = place_of_work(store, ahead->work);
	} else if (own.work != NONE) {
		pass_latency(walker, index, own, spans.at->phase != PHASE_EXECUTE);
		walker->place = place_of_work(store, own.work);
	} else if (is_ready_known) {
		go_to_launch(walker, index, own);
	} else {
		walker->place.work = NONE;
	}
}

void walk_work(struct walker *walker)
{
	const struct store *store = walker->store;
	uint32_t index = walker->place.work;
	struct span_list spans = store_spans_of(store, index);
	const struct span *execution = last_execution(walker, spans);

	if (!spans.count) {
		walker->place.work = NONE;
		return;
	}
	if (spans.at->phase == PHASE_FRAME) {
		walk_frame(walker);
		return;
	}
	vec_for_each(span, &spans)
		if (span->phase == PHASE_PENDING && span->start_ns < walker->now_ns &&
		    (!execution || span->start_ns >= execution->end_ns))
			walker_pass_unknown(walker, span->start_ns, LACK_COMPLETION);
	if (!execution || execution->end_ns < walker->now_ns)
		walk_delay(walker, index, spans, execution);
	else if (!walk_collective(walker, index))
		pass_execution(walker, execution->start_ns, execution);
}

/* With nothing known of the host, the process most likely waited for its last work. */
void walk_process(struct walker *walker)
{
	const struct store *store = walker->store;
	uint32_t process = walker->place.process;
	const struct span *last =
		process == NONE ? NULL
				: walker_last_begun(walker, store_process_timeline(store, process),
						    store->tracks.count + process);

	if (!last) {
		walker_pass_unknown(walker, INT64_MIN, LACK_TIME);
		return;
	}
	walker_pass_unknown(walker, last->end_ns, lack_of_host(store, last->work));
	walker->place = place_of_work(store, last->work);
}
