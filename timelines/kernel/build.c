/* Runs the passes over what the handlers made of the events of a kernel trace. */
#include "base/parallel.h"
#include "timelines/kernel/lanes.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/polls.h"

static const char *describe_kernel(const struct capture *capture)
{
	if (has_kind(capture->seen, REQUEST_OUT))
		return capture->in_for_last_only ? "execlists, Linux 5.4 or later"
						 : "execlists, before Linux 5.4";
	if (has_kind(capture->seen, REQUEST_IN) || !capture->has_i915)
		return "GuC submission";
	if (has_kind(capture->seen, REQUEST_EXECUTE))
		return "ring submission";
	if (has_kind(capture->seen, REQUEST_SUBMIT_PROBE))
		return capture_is_polled(capture) ? "stock kernel, probed and polled"
						  : "stock kernel, probed";
	return capture_is_polled(capture) ? "stock kernel, polled" : "stock kernel";
}

static int64_t count_ended_on_virtual(const struct capture *capture)
{
	bool has_virtual = false;
	int64_t count = 0;

	vec_for_each(engine, &capture->engines)
		has_virtual |= engine->id.instance == VIRTUAL_INSTANCE;
	if (!has_virtual || has_kind(capture->seen, REQUEST_OUT))
		return 0;
	vec_for_each(request, &capture->requests)
		count += capture->engines.at[request->engine].id.instance == VIRTUAL_INSTANCE &&
			 request->bound_ns != NEVER;
	return count;
}

static bool has_an_end(const struct capture *capture)
{
	vec_for_each(request, &capture->requests)
		if (request->bound_ns != NEVER)
			return true;
	return false;
}

static bool has_slices_without_outs(const struct capture *capture)
{
	vec_for_each(slice, &capture->slices)
		if (!capture->engines.at[slice->engine].has_outs)
			return true;
	return false;
}

static void report_requests(const struct capture *capture, uint32_t source)
{
	int64_t wraps = 0;

	/* Every xe queue is made to wrap, which is no news. */
	vec_for_each(timeline, &capture->timelines)
		wraps += timeline->count && !timeline->is_xe &&
			 capture_request_at(capture, timeline->first)->seqno >
				 capture_request_at(capture, timeline->first + timeline->count - 1)
					 ->seqno;
	finding_count(capture->store, FINDING_VIRTUAL_ENGINE, count_ended_on_virtual(capture));
	finding_count(capture->store, FINDING_SEQNO_WRAPPED, wraps);
	finding_state(capture->store, FINDING_MISSING_EVENTS,
		      capture->has_i915 && capture->requests.count > 1 && !has_an_end(capture),
		      NONE,
		      "The capture has no event that marks the end of a request, such as "
		      "dma_fence:dma_fence_signaled or i915:i915_request_retire.");
	capture->store->sources.at[source].capabilities.estimates_busy_time =
		has_slices_without_outs(capture);
}

static void order_requests(void *capture)
{
	capture_order_requests(capture);
}

static void pair_waits(void *capture)
{
	pass_pair_waits(capture);
}

void passes_infer(struct capture *capture)
{
	parallel_tasks(TASKS(pair_waits, order_requests), capture->store->threads, capture);
	pass_find_completions(capture);
	pass_infer_dependencies(capture);
	pass_find_runnable(capture);
	pass_bound_by_order(capture);
	pass_estimate_ends(capture);
	pass_replay_ports(capture);
	pass_split_residencies(capture);
	pass_place_by_completion(capture);
}

void passes_emit(struct capture *capture, uint32_t source, bool raw, size_t later_works)
{
	uint32_t first_work = capture->store->works.count;

	pass_doubt_holes(capture, source);
	pass_emit_lanes(capture, source);
	pass_doubt_dependencies(capture, first_work);
	pass_emit_spans(capture, raw, later_works);
	pass_emit_edges(capture, first_work);
	pass_emit_waits(capture, first_work);

	if (capture->frequencies.count)
		lanes_series(capture->store, source, store_name(capture->store, "Frequency"), "MHz",
			     capture->frequencies.at, capture->frequencies.count);
	capture->store->sources.at[source].variant =
		store_name(capture->store, describe_kernel(capture));
	capture->store->sources.at[source].capabilities.has_exclusive_engines = true;
	capture->store->sources.at[source].capabilities.shows_submissions =
		has_kind(capture->seen, REQUEST_ADD) || has_kind(capture->seen, REQUEST_QUEUE);
	report_requests(capture, source);
}
