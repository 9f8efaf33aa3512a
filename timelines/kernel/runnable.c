/*
 * When could each request run? Once it had been submitted, its dependencies had finished, and the
 * request before it in its context could run too.
 */
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/passes.h"

/* No more than a signal or a submission takes. */
#define NEGLIGIBLE_NS (20 * NS_PER_US)

/*
 * A request with no add was in flight when the capture began, if it ends soon after. Otherwise it
 * is the kernel's own, such as a heartbeat, or its add was lost, and only its end is known.
 */
static int64_t by_own_events_ns(const struct capture *capture, const struct request *request)
{
	bool has_outs = capture->engines.at[request->engine].has_outs;

	if (request->submit_ns != NEVER)
		return request->submit_ns;
	if (has_kind(request->seen, REQUEST_SUBMIT_PROBE) && !has_outs)
		return request->handed_ns;
	if (request->add_ns != NEVER)
		return request->add_ns;
	if (request->bound_ns == NEVER || request->bound_ns - capture->start_ns <= BACKLOG_NS ||
	    has_outs)
		return capture->start_ns;
	return min_i64(request->handed_ns, request->bound_ns);
}

/* Notes that @request could not run before some time from @earliest_ns to @latest_ns. */
static void hold_back(const struct capture *capture, struct request *request, int64_t earliest_ns,
		      int64_t latest_ns)
{
	int64_t limit_ns = request->bound_ns;

	/* Where a request waits on a semaphore in a port, the ports' word counts. */
	if (capture->engines.at[request->engine].has_outs)
		limit_ns = min_i64(limit_ns, request->handed_ns);
	if (earliest_ns > limit_ns)
		return;
	request->runnable_ns = max_i64(request->runnable_ns, earliest_ns);
	request->runnable_by_ns = max_i64(request->runnable_by_ns, min_i64(latest_ns, limit_ns));
	if (request->runnable_by_ns - request->runnable_ns < NEGLIGIBLE_NS)
		request->runnable_ns = request->runnable_by_ns;
}

static void wait_for(const struct capture *capture, struct request *request,
		     const struct dependency *dependency)
{
	const struct request *other;

	if (dependency->request == NONE) {
		if (dependency->signal_ns != NEVER)
			hold_back(capture, request, dependency->signal_ns, dependency->signal_ns);
		return;
	}
	other = &capture->requests.at[dependency->request];
	if (other->done_ns != NEVER)
		hold_back(capture, request, other->done_ns, other->done_ns);
	else
		hold_back(capture, request, max_i64(other->runnable_ns, other->earliest_end_ns),
			  other->bound_ns);
}

/* Whether the capture records submissions, and ends before that of @request. */
static bool is_never_submitted(const struct capture *capture, const struct request *request)
{
	return (has_kind(capture->seen, REQUEST_SUBMIT) ||
		has_kind(capture->seen, REQUEST_SUBMIT_PROBE)) &&
	       request->add_ns != NEVER && request->submit_ns == NEVER &&
	       request->handed_ns == NEVER && request->bound_ns == NEVER;
}

void pass_find_runnable(struct capture *capture)
{
	vec_for_each(request, &capture->requests)
		request->runnable_ns = request->runnable_by_ns =
			is_never_submitted(capture, request) ? NEVER
							     : by_own_events_ns(capture, request);
	/* Requests are in the order of their adds, so each comes after those that it waits for. */
	vec_for_each(request, &capture->requests) {
		const struct request *predecessor = request_predecessor(capture, request);

		if (request->submit_ns != NEVER && (capture->engines.at[request->engine].has_outs ||
						    capture->timelines.at[request->timeline].is_xe))
			continue;
		if (predecessor && predecessor->add_ns != NEVER &&
		    request_submitted_ns(request) == NEVER)
			hold_back(capture, request, predecessor->runnable_ns,
				  predecessor->runnable_by_ns);
		/* With semaphores a request is submitted before its dependencies finish. */
		for_each_dependency(dependency, capture, request - capture->requests.at)
			if (dependency->basis == DEPENDENCY_LISTENED)
				wait_for(capture, request, dependency);
	}
}
