/*
 * When did each request finish? Much that looks like an answer is only a bound: a fence that nobody
 * listens to is signalled when someone polls it, and a request may be retired a second late.
 */
#include "base/parallel.h"
#include "base/units.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/polls.h"

/* Signals this close together came from one interrupt, which tells only when the last finished. */
#define BURST_NS (2 * NS_PER_US)
/* A listener that comes after the work has finished gets its signal within this time. */
#define AT_ONCE_NS (20 * NS_PER_US)
/* An end is put midway between bounds that are no further apart than this. */
#define WIDEST_GUESSED_NS (250 * NS_PER_US)
/* Or than this, in a capture with a poller, which is at times held up. */
#define WIDEST_POLLED_NS (5 * NS_PER_MS)

/* The notifies of @engine that raised its global number, keyed by that number past its wraps. */
static keyed_vec rising_notifies(struct kernel_engine *engine)
{
	keyed_vec rising = { 0 };

	moments_sort(&engine->notifies);
	vec_for_each(notify, &engine->notifies) {
		int64_t highest =
			rising.count ? vec_last(&rising)->key : (int64_t)notify->subject - 1;
		int32_t rise = (int32_t)(notify->subject - (uint32_t)highest);

		if (rise > 0)
			keyed_add(&rising, highest + rise, notify - engine->notifies.at);
	}
	return rising;
}

/*
 * A notify says that everything up to its global number is done, and that the last just finished.
 */
static void apply_notifies(struct capture *capture)
{
	keyed_vec *rising = xcalloc(capture->engines.count, sizeof(*rising));

	for (size_t i = 0; i < capture->engines.count; i++)
		rising[i] = rising_notifies(&capture->engines.at[i]);
	vec_for_each(request, &capture->requests) {
		const keyed_vec *notifies = &rising[request->engine];
		int64_t global, time_ns;
		size_t found;

		if (!request->global || !notifies->count)
			continue;
		global = notifies->at[0].key +
			 (int32_t)(request->global - (uint32_t)notifies->at[0].key);
		/* If every request was notified, the global number is the position. */
		found = (size_t)(global - notifies->at[0].key);
		if (found >= notifies->count || notifies->at[found].key != global)
			found = keyed_search(notifies, global);
		if (found == notifies->count)
			continue;
		time_ns = capture->engines.at[request->engine]
				  .notifies.at[notifies->at[found].index]
				  .time_ns;
		/*
		 * Else the number has gone to another request, and the capture misses this one's
		 * next.
		 */
		if (time_ns < max_i64(request->last_handed_ns, request->unfinished_ns) ||
		    (request->add_ns != NEVER && time_ns < request->add_ns))
			continue;
		if (notifies->at[found].key == global) {
			request->signal_ns = min_i64(request->signal_ns, time_ns);
			add_kind(&request->seen, REQUEST_NOTIFY);
		} else {
			request->bound_ns = min_i64(request->bound_ns, time_ns);
		}
	}
	for (size_t i = 0; i < capture->engines.count; i++) {
		vec_free(&rising[i]);
		vec_free(&capture->engines.at[i].notifies);
	}
	free(rising);
}

/* What the waits on a request tell of it. */
struct waiting {
	int64_t unfinished_ns; /* i915 traces a wait only for an unfinished request; or 0 */
	int64_t woken_ns;      /* when the last wait ended, if it had blocked; or NEVER */
	bool found_it_done;    /* the wait that asked for the signal returned at once */
};

static struct waiting read_waits(const struct capture *capture, const struct request *request)
{
	int64_t asked_ns = min_i64(request->listen_ns, request->signal_ns);
	struct waiting waiting = { .woken_ns = NEVER };

	for (uint32_t index = request->first_wait; index != NONE;
	     index = capture->waits.at[index].next) {
		const struct wait *wait = &capture->waits.at[index];
		bool has_start = wait->start_ns != NEVER;
		bool is_i915 = wait->begun_by == REQUEST_WAIT_BEGIN;
		bool blocked = is_i915 || !has_start || wait->end_ns - wait->start_ns > AT_ONCE_NS;

		/* A wait that a signal interrupts is begun again, so only the last one tells. */
		if (index == request->first_wait && blocked)
			waiting.woken_ns = wait->end_ns;
		if (is_i915 && has_start)
			waiting.unfinished_ns = max_i64(waiting.unfinished_ns, wait->start_ns);
		waiting.found_it_done |= !blocked && wait->start_ns >= asked_ns &&
					 wait->start_ns - asked_ns <= AT_ONCE_NS;
	}
	return waiting;
}

/* Whether an interrupt brought the signal. So far, bound_ns is a retire or a later notify. */
static bool has_prompt_signal(const struct capture *capture, const struct request *request,
			      const struct waiting *waiting)
{
	/* Retiring signals the fence if nothing has yet. */
	bool precedes_retire = request->signal_ns < request->bound_ns;

	/* xe's scheduler listens to every job from its start. */
	if (has_kind(request->seen, REQUEST_NOTIFY) ||
	    capture->timelines.at[request->timeline].is_xe)
		return precedes_retire;
	if (request->signal_ns == NEVER || waiting->found_it_done)
		return false;
	if (!has_kind(capture->seen, REQUEST_FENCE_LISTEN))
		return precedes_retire;
	/* A retire may win the race with the interrupt. */
	return request->listen_ns < min_i64(request->signal_ns, request->bound_ns) - AT_ONCE_NS;
}

/* A wait that times out ends too. Its listener stays, so the real end would have been signalled. */
static bool woke_at_its_end(const struct capture *capture, const struct request *request,
			    const struct waiting *waiting)
{
	return waiting->woken_ns != NEVER && waiting->woken_ns >= request->earliest_end_ns &&
	       !(request->listen_ns != NEVER && request->signal_ns == NEVER &&
		 request->bound_ns == NEVER && has_kind(capture->seen, REQUEST_FENCE_SIGNAL));
}

/* Sets the earliest end, the bound and any end of @request from its own events. */
static void read_own_events(const struct capture *capture, struct request *request)
{
	struct waiting waiting = read_waits(capture, request);
	bool is_prompt = has_prompt_signal(capture, request, &waiting);

	request->earliest_end_ns = max_i64(max_i64(request->unfinished_ns, waiting.unfinished_ns),
					   request->last_handed_ns);
	request->bound_ns = min_i64(request->bound_ns, request->signal_ns);
	if (request->is_long_running)
		return;
	if (is_prompt) {
		request->done_ns = request->bound_ns;
	} else if (woke_at_its_end(capture, request, &waiting)) {
		request->done_ns = request->bound_ns = min_i64(waiting.woken_ns, request->bound_ns);
		request->end_basis = BASIS_WOKEN;
	}
}

static void find_completions(size_t index, void *data)
{
	struct capture *capture = data;
	const struct timeline *timeline = &capture->timelines.at[index];
	/* A request finishes no later than those after it. */
	int64_t later_ns = NEVER;

	for (uint32_t i = timeline->count; i--;) {
		struct request *request = capture_request_at(capture, timeline->first + i);

		capture_prefetch(capture, timeline->first + i - FETCH_AHEAD);
		read_own_events(capture, request);
		if (request->done_ns >= later_ns - BURST_NS)
			request->done_ns = NEVER;
		request->bound_ns = later_ns = min_i64(later_ns, request->bound_ns);
		request->earliest_end_ns = request->done_ns != NEVER
						   ? request->done_ns
						   : min_i64(request->earliest_end_ns, later_ns);
	}
}

void pass_find_completions(struct capture *capture)
{
	if (capture->has_global_numbers)
		apply_notifies(capture);
	parallel_for(capture->timelines.count, capture->store->threads, find_completions, capture);
}

static void estimate_ends(struct capture *capture, const struct timeline *timeline)
{
	int64_t widest_ns = capture_is_polled(capture) ? WIDEST_POLLED_NS : WIDEST_GUESSED_NS;
	int64_t later_ns = NEVER;

	for (uint32_t i = timeline->count; i--;) {
		struct request *request = capture_request_at(capture, timeline->first + i);
		int64_t from_ns = max_i64(request->earliest_end_ns, request->runnable_by_ns);
		int64_t to_ns = min_i64(request->bound_ns, later_ns);

		capture_prefetch(capture, timeline->first + i - FETCH_AHEAD);
		if (request->done_ns == NEVER && request_is_bounded(capture, request) &&
		    from_ns <= to_ns && request->bound_ns - request->earliest_end_ns <= widest_ns) {
			request->done_ns = from_ns + (to_ns - from_ns) / 2;
			request->end_basis = BASIS_BETWEEN_BOUNDS;
		}
		later_ns = min_i64(later_ns, request->done_ns);
	}
}

/* A request finishes no earlier than those before it, whatever the order on its engine suggests. */
static void raise_earliest_ends(struct capture *capture, const struct timeline *timeline)
{
	int64_t earlier_ns = 0;

	for (uint32_t i = 0; i < timeline->count; i++) {
		struct request *request = capture_request_at(capture, timeline->first + i);

		capture_prefetch(capture, timeline->first + i + FETCH_AHEAD);
		earlier_ns = max_i64(earlier_ns, request->earliest_end_ns);
		request->earliest_end_ns = earlier_ns;
		request->bound_ns = max_i64(request->bound_ns, earlier_ns);
	}
}

static void settle_ends(size_t index, void *data)
{
	struct capture *capture = data;
	const struct timeline *timeline = &capture->timelines.at[index];

	raise_earliest_ends(capture, timeline);
	/* A job of xe that has only a bound may have been cancelled. */
	if (capture->lacks_ends && !timeline->is_xe)
		estimate_ends(capture, timeline);
}

void pass_estimate_ends(struct capture *capture)
{
	parallel_for(capture->timelines.count, capture->store->threads, settle_ends, capture);
}
