/* The path through work on engines: its execution, and what kept it from starting sooner. */
#include "analysis/path/walker.h"

/* How long after the end of one command another that waits for it may start. */
#define MOST_SIGNAL_NS (50 * NS_PER_US)
/* How many engines on either side of its own are searched for that command. */
#define MOST_NEIGHBOURS 32
/* How many commands are searched that began after a longer one, and ended before it. */
#define MOST_OVERLAPPING 8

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

static const struct span *last_on_engine(struct walker *walker, uint32_t engine)
{
	return walker_last_begun(walker, store_track_timeline(walker->store, engine), engine);
}

static bool shows_launch(const struct store *store, uint32_t index, struct span_list spans)
{
	return spans.at->phase != PHASE_EXECUTE || store->works.at[index].thread != NONE ||
	       store_origin_of(store, index, EDGE_SUBMIT) != NONE;
}

/* A command that is only appended to a list is still the host's. A queued request is the kernel's.
 */
static int64_t launched_ns(const struct store *store, uint32_t index, struct span_list spans)
{
	return spans.at->phase == PHASE_QUEUED && store->works.at[index].kind == WORK_COMMAND &&
			       store_origin_of(store, index, EDGE_SUBMIT) == NONE
		       ? spans.at->end_ns
		       : store_launch_ns(store, index);
}

/* Its launch, or the end of the last work that it needed. */
static struct hindrance own_hindrance(const struct walker *walker, uint32_t index,
				      struct span_list spans, bool is_launch_known)
{
	const struct store *store = walker->store;
	struct edge_list edges = store_edges_into(store, index);
	struct hindrance last = { INT64_MIN, NONE };

	if (is_launch_known)
		last.until_ns = min_i64(launched_ns(store, index, spans), walker->now_ns);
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

/* The time from @ready_ns to now, in which nothing is seen to hold up the launched work. */
static void pass_latency(struct walker *walker, uint32_t index, int64_t ready_ns)
{
	uint32_t engine = walker->store->works.at[index].engine;
	enum lack lack = LACK_LATENCY;

	if (sub_saturating(walker->now_ns, ready_ns) >= MOST_LATENCY_NS)
		lack = engine == NONE || last_on_engine(walker, engine) ? LACK_DEPENDENCY
									: LACK_BACKLOG;
	walker_pass_lack(walker, ready_ns, lack, index);
}

/* The same, if the work may not yet have been launched when the one before it ended. */
static void pass_gap(struct walker *walker, uint32_t index, int64_t start_ns, bool is_launch_known)
{
	if (is_launch_known)
		pass_latency(walker, index, start_ns);
	else
		walker_pass_unknown(walker, start_ns, lack_of_host(walker->store, index));
}

static void go_to_launch(struct walker *walker, uint32_t index, int64_t launch_ns)
{
	const struct store *store = walker->store;
	uint32_t call = store_origin_of(store, index, EDGE_SUBMIT);
	uint32_t thread =
		call == NONE ? store->works.at[index].thread : store->works.at[call].track;

	if (call == NONE || !store_spans_of(store, call).count) {
		pass_latency(walker, index, launch_ns);
	} else {
		launch_ns = store_work_extent(store, call).end_ns;
		if (sub_saturating(walker->now_ns, launch_ns) >= MOST_LATENCY_NS)
			pass_latency(walker, index, launch_ns);
		/* A short time to start is part of what a launch costs. */
		walker_hold(walker, call);
		pass_latency(walker, index, launch_ns);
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

/*
 * Of the last few executions to begin on @timeline, the last to have ended by now; or NULL. A
 * barrier is passed over, since it only waits for the others.
 */
static const struct span *last_ended(struct walker *walker, struct span_order timeline,
				     uint32_t cursor)
{
	const struct store *store = walker->store;
	const struct span *last = NULL;
	size_t count = walker_count_begun(walker, timeline, cursor);

	for (size_t i = count - min_size(count, MOST_OVERLAPPING); i < count; i++) {
		const struct span *span = &store->spans.at[timeline.at[i]];

		if (has_ended(walker, span) && (!last || span->end_ns >= last->end_ns) &&
		    store->works.at[span->work].role != ROLE_BARRIER)
			last = span;
	}
	return last;
}

/*
 * Runtimes do not record the events by which one command waits for another, but the timing shows
 * it: the process's work on an engine of the device ended after @since_ns. A device's engines are
 * neighbours in the store. Returns NULL if none did.
 */
static const struct span *find_awaited(struct walker *walker, uint32_t index, int64_t since_ns)
{
	const struct store *store = walker->store;
	uint32_t own = store->works.at[index].engine;
	size_t number = own == NONE ? 0 : store->tracks.at[own].number;
	size_t end = own == NONE ? 0 : min_size(number + MOST_NEIGHBOURS, store->engines.count);
	const struct span *awaited = NULL;

	for (size_t i = number - min_size(number, MOST_NEIGHBOURS); i < end; i++) {
		uint32_t engine = store->engines.at[i];
		const struct span *last =
			store->tracks.at[engine].device == store->tracks.at[own].device
				? last_ended(walker, store_track_timeline(store, engine), engine)
				: NULL;

		if (last && process_of(store, last) == walker->place.process &&
		    last->end_ns > since_ns) {
			awaited = last;
			since_ns = last->end_ns;
		}
	}
	return awaited;
}

/* The execution that began last on the work's engine, if that held the work up. */
static const struct span *work_ahead(struct walker *walker, uint32_t index, int64_t ready_ns)
{
	uint32_t engine = walker->store->works.at[index].engine;
	const struct span *ahead = engine == NONE || ready_ns >= walker->now_ns
					   ? NULL
					   : last_on_engine(walker, engine);

	if (!ahead)
		return NULL;
	/* Commands that run side by side still start in turn. */
	return (has_ended(walker, ahead) ? ahead->end_ns : ahead->start_ns) > ready_ns ? ahead
										       : NULL;
}

/* Explains why the work was not running just before now. */
static void walk_delay(struct walker *walker, uint32_t index, struct span_list spans,
		       const struct span *earlier_execution)
{
	const struct store *store = walker->store;
	bool is_launch_known = earlier_execution || shows_launch(store, index, spans);
	/* With an earlier execution, it was preempted. */
	struct hindrance own = earlier_execution
				       ? (struct hindrance){ earlier_execution->end_ns, index }
				       : own_hindrance(walker, index, spans, is_launch_known);
	const struct span *ahead = work_ahead(walker, index, own.until_ns), *awaited = NULL;
	int64_t free_ns = ahead ? ahead->end_ns : own.until_ns;
	int64_t signal_ns = sub_saturating(walker->now_ns, MOST_SIGNAL_NS);

	if (!earlier_execution && free_ns < signal_ns)
		awaited = find_awaited(walker, index, is_launch_known ? signal_ns : free_ns);
	if (awaited) {
		pass_gap(walker, index, awaited->end_ns, is_launch_known);
		walker->place = place_of_work(store, awaited->work);
	} else if (ahead) {
		pass_gap(walker, index, ahead->end_ns, is_launch_known);
		if (own.until_ns != INT64_MIN &&
		    !sharing_feeds(&walker->sharing, process_of(store, ahead),
				   walker->place.process))
			pass_execution(walker, max_i64(ahead->start_ns, own.until_ns), ahead);
		else
			walker->place = place_of_work(store, ahead->work);
	} else if (own.work != NONE) {
		pass_gap(walker, index, own.until_ns, is_launch_known);
		walker->place = place_of_work(store, own.work);
	} else if (is_launch_known) {
		go_to_launch(walker, index, own.until_ns);
	} else {
		walker->place.work = NONE;
	}
}

/* Level Zero times a barrier from when it begins to wait. If it waited for work, goes there. */
static bool walk_barrier(struct walker *walker, const struct span *execution)
{
	const struct span *awaited =
		walker->store->works.at[execution->work].role == ROLE_BARRIER
			? find_awaited(walker, execution->work, execution->start_ns)
			: NULL;

	if (!awaited)
		return false;
	pass_execution(walker, awaited->end_ns, execution);
	walker->place = place_of_work(walker->store, awaited->work);
	return true;
}

void walk_work(struct walker *walker)
{
	const struct store *store = walker->store;
	uint32_t index = walker->place.work;
	struct span_list spans = store_spans_of(store, index);
	const struct span *execution = last_execution(walker, spans);

	walker->source = store->works.at[index].source;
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
	else if (!walk_collective(walker, index) && !walk_barrier(walker, execution))
		pass_execution(walker, execution->start_ns, execution);
}

/* With nothing known of the host, the process most likely waited for its last work. */
void walk_process(struct walker *walker)
{
	const struct store *store = walker->store;
	uint32_t process = walker->place.process;
	struct span_order executions = store_process_timeline(store, process);
	uint32_t cursor = 2 * store->tracks.count + store_process_slot(store, process);
	const struct span *last = walker_last_begun(walker, executions, cursor);
	const struct span *ended = last_ended(walker, executions, cursor);

	if (ended && ended->end_ns > last->end_ns)
		last = ended;
	if (!last) {
		walker_pass_unknown(walker, sharing_pending_since_ns(&walker->sharing, process),
				    LACK_COMPLETION);
		walker_pass_unknown(walker, INT64_MIN, LACK_TIME);
		return;
	}
	walker_pass_unknown(walker, last->end_ns, lack_of_host(store, last->work));
	walker->place = place_of_work(store, last->work);
}
