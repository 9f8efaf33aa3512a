/* Tells the store how far the spans of each request may be from the truth. */
#include "timelines/kernel/passes.h"

static int64_t earliest_end_ns(const struct capture *capture, const struct request *request)
{
	int64_t runnable_ns = min_i64(request->runnable_ns, capture->last_event_ns);

	return min_i64(max_i64(request->earliest_end_ns, runnable_ns), request->bound_ns);
}

static struct bounds bounds_of(const struct capture *capture, const struct request *request)
{
	struct bounds bounds = {
		.earliest_start_ns = NEVER,
		.engine_busy_from_ns = NEVER,
		.context_busy_from_ns = NEVER,
		.earliest_end_ns = earliest_end_ns(capture, request),
		.latest_end_ns = request->bound_ns,
	};

	if (!request_is_bounded(capture, request))
		return bounds;
	bounds.earliest_start_ns = request->earliest_start_ns;
	if (request->is_in_hole)
		return bounds;
	bounds.engine_busy_from_ns = request_earliest_ns(request);
	bounds.context_busy_from_ns =
		max_i64(bounds.engine_busy_from_ns, request->context_holds_ns);
	return bounds;
}

/* Whether the end of its last slice is a recorded one. */
static bool has_recorded_end(const struct capture *capture, const struct request *request)
{
	return request->finished &&
	       (request->done_ns != NEVER ||
		capture->slices.at[request->last_slice].end_ns == request->bound_ns);
}

void bounds_emit(const struct capture *capture, const struct request *request, uint32_t work)
{
	struct bounds *bounds;

	if (!request_is_bounded(capture, request) && has_recorded_end(capture, request))
		return;
	bounds = vec_push(&capture->store->bounds);
	*bounds = bounds_of(capture, request);
	bounds->work = work;
}
