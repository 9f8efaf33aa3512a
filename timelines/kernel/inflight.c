/*
 * With GuC submission, and on stock kernels, nothing records a start. But an engine runs one
 * request at a time, so a request that completes has had the engine since the completion before it,
 * or since it became runnable if that was later.
 */
#include "base/units.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/run.h"

/* Shorter gaps are the time that a submission or an interrupt takes. */
#define SHORTEST_GAP_NS (20 * NS_PER_US)

struct gap {
	int64_t start_ns;
	int64_t end_ns;
};

struct engine_cursor {
	int64_t free_ns;      /* the end of all that has been placed */
	int64_t busy_from_ns; /* since when it has been busy without a break */
	int64_t unseen_ns;    /* the latest bound that has passed of a request with no known end */
	bool is_free_estimated; /* free_ns is no recorded end */
	size_t residency;	/* the first that ends later than the completions seen so far */
	VEC(struct gap) gaps;	/* in time order */
};

struct placing {
	struct capture *capture;
	struct engine_cursor *engines;
	int64_t *predecessor_ends_ns; /* as the ports gave them */
	int64_t *timeline_free_ns;
};

/* Keeps clear of the turns that port events account for. Returns the latest end that does. */
static int64_t avoid_residencies(const struct kernel_engine *engine, struct engine_cursor *cursor,
				 int64_t end_ns)
{
	for (; cursor->residency < engine->residencies.count; cursor->residency++) {
		const struct residency *residency = &engine->residencies.at[cursor->residency];

		if (residency->end_ns >= end_ns)
			return min_i64(end_ns, residency->start_ns);
		cursor->free_ns = max_i64(cursor->free_ns, residency->end_ns);
	}
	return end_ns;
}

/*
 * Takes into @run the predecessors with no known end that cannot have had the engine before it
 * began. Any others may have finished unseen, and stay pending.
 */
static void extend_run(const struct capture *capture, struct request_run *run, int64_t floor_ns)
{
	const struct request *request = capture_request_at(capture, run->last);
	int64_t latest_start_ns = run->start_ns;

	while ((request = request_predecessor(capture, request)) && request->first_slice == NONE &&
	       request->done_ns == NEVER && request->engine == run->engine) {
		int64_t start_ns = clamp_i64(request_earliest_ns(request), floor_ns, run->start_ns);

		if (request->bound_ns <= start_ns ||
		    latest_start_ns - max_i64(request->earliest_start_ns, request->runnable_ns) >=
			    SHORTEST_GAP_NS)
			return;
		run->first = request->position;
		run->start_ns = start_ns;
	}
}

/*
 * The driver or the firmware does not leave an engine idle while it holds runnable work. So a
 * request that others overtook ran in the gaps between them, from @from_ns on.
 */
static void fill_gaps(struct capture *capture, struct engine_cursor *cursor,
		      const struct request_run *run, int64_t from_ns)
{
	struct request *request = capture_request_at(capture, run->first);
	size_t first = cursor->gaps.count, kept;

	while (first && cursor->gaps.at[first - 1].end_ns - from_ns >= SHORTEST_GAP_NS)
		first--;
	kept = first;
	for (size_t i = first; i < cursor->gaps.count; i++) {
		struct gap *gap = &cursor->gaps.at[i];

		capture_add_slice(capture, request,
				  (struct slice){ .start_ns = max_i64(gap->start_ns, from_ns),
						  .end_ns = gap->end_ns,
						  .raw_start_ns = request->handed_ns,
						  .raw_end_ns = run->end_ns,
						  .engine = run->engine,
						  .basis = BASIS_OVERTAKEN });
		if (from_ns - gap->start_ns >= SHORTEST_GAP_NS) {
			gap->end_ns = from_ns;
			kept++;
		}
	}
	cursor->gaps.count = kept;
}

static enum slice_basis start_basis(const struct capture *capture,
				    const struct engine_cursor *cursor,
				    const struct request_run *run)
{
	const struct request *request = capture_request_at(capture, run->first);
	/* The run's own members are not work ahead of it. */
	int64_t unseen_ns = run->first == run->last
				    ? cursor->unseen_ns
				    : min_i64(cursor->unseen_ns, request->context_holds_ns);

	if (capture->engines.at[run->engine].has_outs)
		return BASIS_LOST_EVENT;
	if (capture->engines.at[run->engine].id.instance != VIRTUAL_INSTANCE &&
	    unseen_ns - run->start_ns >= SHORTEST_GAP_NS)
		return BASIS_BEHIND_UNSEEN;
	if (run->start_ns == request->handed_ns)
		return BASIS_HANDED_OVER;
	return request->handed_ns == NEVER || cursor->is_free_estimated ? BASIS_RUNNABLE
									: BASIS_AFTER_ENGINE;
}

/* Accounts for the idle gaps that @run's first request, if it was overtaken, may have run in. */
static void account_for_gaps(struct capture *capture, struct engine_cursor *cursor,
			     struct request_run *run, int64_t own_floor_ns)
{
	struct request *request = capture_request_at(capture, run->first);
	bool follows_gap = run->start_ns - cursor->free_ns >= SHORTEST_GAP_NS;
	size_t slice_count = capture->slices.count;

	if (!capture->engines.at[run->engine].has_outs && request->handed_ns != NEVER) {
		fill_gaps(capture, cursor, run,
			  max_i64(request_earliest_ns(request), own_floor_ns));
		if (capture->slices.count > slice_count)
			run->basis = worse_basis(run->basis, BASIS_OVERTAKEN);
		if (follows_gap)
			*vec_push(&cursor->gaps) = (struct gap){ cursor->free_ns, run->start_ns };
	} else if (request_submitted_ns(request) == NEVER &&
		   cursor->busy_from_ns - request->runnable_by_ns >= SHORTEST_GAP_NS) {
		/* It may as well have been waiting for a fence that already had a listener. */
		request->runnable_by_ns = min_i64(cursor->busy_from_ns, run->start_ns);
	}
	if (follows_gap)
		cursor->busy_from_ns = run->start_ns;
}

static void place(struct placing *placing, const struct request *request)
{
	struct capture *capture = placing->capture;
	const struct kernel_engine *engine = &capture->engines.at[request->engine];
	struct engine_cursor *cursor = &placing->engines[request->engine];
	int64_t *timeline_free_ns = &placing->timeline_free_ns[request->timeline];
	int64_t own_floor_ns =
			max_i64(*timeline_free_ns, placing->predecessor_ends_ns[request->position]),
		floor_ns;
	bool is_shared = engine->id.instance == VIRTUAL_INSTANCE;
	struct request_run run = {
		.first = request->position,
		.last = request->position,
		.engine = request->engine,
		.end_ns = avoid_residencies(engine, cursor, request->done_ns),
		.raw_start_ns = NEVER,
		.finishes = true,
	};

	if (request->first_slice != NONE)
		own_floor_ns =
			max_i64(own_floor_ns, capture->slices.at[request->last_slice].end_ns);
	floor_ns = max_i64(own_floor_ns, is_shared ? 0 : cursor->free_ns);
	run.start_ns = max_i64(floor_ns, request_earliest_ns(request));
	if (run.start_ns > run.end_ns)
		return;
	/* Only its end is known. It stays pending, but what completes after it ran after it. */
	if (request_earliest_ns(request) >= request->bound_ns && request->add_ns == NEVER) {
		cursor->free_ns = *timeline_free_ns = run.end_ns;
		return;
	}
	extend_run(capture, &run, floor_ns);
	run.basis = worse_basis(start_basis(capture, cursor, &run), request->end_basis);
	if (!is_shared)
		account_for_gaps(capture, cursor, &run, own_floor_ns);
	run_share(capture, &run);
	cursor->is_free_estimated = request->end_basis != BASIS_RECORDED;
	cursor->free_ns = *timeline_free_ns = run.end_ns;
}

static bool is_unplaced(const struct request *request)
{
	return !request->finished && request->done_ns != NEVER;
}

void pass_place_by_completion(struct capture *capture)
{
	struct placing placing = { .capture = capture };
	keyed_vec order = { 0 };
	bool has_unplaced = false;

	/* On a tie, those with only a bound come first, and then the order of a context holds. */
	vec_for_each(request, &capture->requests) {
		if (request->done_ns == NEVER && request_is_bounded(capture, request) &&
		    request->earliest_start_ns < request->bound_ns)
			keyed_add(&order, request->bound_ns, request - capture->requests.at);
		has_unplaced |= is_unplaced(request);
	}
	for (size_t i = 0; has_unplaced && i < capture->requests.count; i++) {
		const struct request *request = capture_request_at(capture, i);

		capture_prefetch(capture, i + FETCH_AHEAD);
		if (is_unplaced(request))
			keyed_add(&order, request->done_ns, capture->sequence[i]);
	}
	if (!order.count)
		return;
	keyed_sort(&order);
	placing.engines = xcalloc(capture->engines.count, sizeof(*placing.engines));
	placing.timeline_free_ns =
		xcalloc(capture->timelines.count, sizeof(*placing.timeline_free_ns));
	placing.predecessor_ends_ns = capture_predecessor_ends(capture);
	vec_for_each(item, &order) {
		const struct request *request = &capture->requests.at[item->index];

		if (item + FETCH_AHEAD < order.at + order.count)
			prefetch_object(&capture->requests.at[item[FETCH_AHEAD].index],
					sizeof(*request));
		if (request->done_ns == NEVER)
			placing.engines[request->engine].unseen_ns = request->bound_ns;
		else
			place(&placing, request);
	}

	for (size_t i = 0; i < capture->engines.count; i++)
		vec_free(&placing.engines[i].gaps);
	free(placing.engines);
	free(placing.timeline_free_ns);
	free(placing.predecessor_ends_ns);
	vec_free(&order);
}
