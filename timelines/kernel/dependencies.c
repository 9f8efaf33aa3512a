/*
 * i915 has no event for a dependency. But to make a request wait for an unfinished fence, its
 * submitter listens to that fence, which traces dma_fence_enable_signal between the request's
 * dma_fence_init and its add. Only a fence's first listener is traced. A later one shows only in
 * the time of its submission, if that was recorded.
 */
#include "timelines/kernel/dependencies.h"

#include "base/search.h"
#include "timelines/kernel/collect.h"
#include "timelines/kernel/passes.h"

/* A request that a signal releases is submitted within this time. */
#define RELEASE_NS (50 * NS_PER_US)
/* This bounds the work for one request, however the trace is made. */
#define MOST_LISTENERS_SEARCHED 1024

uint32_t dependencies_add(struct capture *capture, uint32_t request, struct dependency dependency)
{
	uint32_t *newest = &capture->requests.at[request].newest_dependency;

	dependency.next = *newest;
	dependency.signal_ns = NEVER;
	*newest = capture->dependencies.count;
	*vec_push(&capture->dependencies) = dependency;
	return *newest;
}

void dependencies_watch_fence(struct capture *capture, const struct kernel_event *event)
{
	uint32_t context = event->fields.fence.context, seqno = event->fields.fence.seqno, index;

	if (event->kind == FENCE_INIT) {
		/* A context builds one request at a time. */
		*map_put(&capture->first_listeners, context) = capture->listeners.count;
	} else if (event->kind == FENCE_ENABLE_SIGNAL) {
		*vec_push(&capture->listeners) =
			(struct listener){ event->task.tid, context, seqno };
	} else if (event->kind == FENCE_SIGNALED) {
		index = map_get(&capture->foreign_dependencies, map_key(context, seqno));
		if (index != NONE)
			capture->dependencies.at[index].signal_ns = event->time_ns;
	}
}

static void claim_fence(struct capture *capture, uint32_t request, const struct listener *listener,
			const struct kernel_event *event)
{
	uint32_t other =
		collect_find(capture, &(struct sighting){ event, REQUEST_MENTION, ANY_DEVICE,
							  listener->context, listener->seqno });
	uint32_t index =
		dependencies_add(capture, request,
				 (struct dependency){ other, listener->context, listener->seqno,
						      DEPENDENCY_LISTENED });

	if (other == NONE)
		*map_put(&capture->foreign_dependencies,
			 map_key(listener->context, listener->seqno)) = index;
}

void dependencies_claim(struct capture *capture, uint32_t request, const struct kernel_event *event)
{
	uint32_t context = event->fields.i915.context;
	size_t first = map_get(&capture->first_listeners, context);
	size_t end = min_size(capture->listeners.count, first + MOST_LISTENERS_SEARCHED);

	if (first == NONE)
		return;
	*map_put(&capture->first_listeners, context) = NONE;
	for (size_t i = first; i < end; i++)
		if (capture->listeners.at[i].tid == event->task.tid &&
		    capture->listeners.at[i].context != context)
			claim_fence(capture, request, &capture->listeners.at[i], event);
}

keyed_vec recorded_completions(const struct capture *capture)
{
	keyed_vec completions = { 0 };

	vec_for_each(request, &capture->requests)
		if (request->end_basis == BASIS_RECORDED && request->done_ns != NEVER)
			keyed_add(&completions, request->done_ns, request - capture->requests.at);
	keyed_sort(&completions);
	return completions;
}

/* Whether @request was submitted late, and not just because its predecessor was. */
static bool was_held_back(const struct capture *capture, const struct request *request)
{
	int64_t submitted_ns = request_submitted_ns(request);
	const struct request *predecessor = request_predecessor(capture, request);

	return submitted_ns != NEVER && submitted_ns - RELEASE_NS > request->add_ns &&
	       !(predecessor && request_submitted_ns(predecessor) > submitted_ns - RELEASE_NS);
}

static bool has_dependency_until(const struct capture *capture, uint32_t index, int64_t time_ns)
{
	for_each_dependency(dependency, capture, index)
		if (dependency->basis == DEPENDENCY_DECLARED ||
		    (dependency->request == NONE
			     ? dependency->signal_ns
			     : capture->requests.at[dependency->request].bound_ns) >= time_ns)
			return true;
	return false;
}

void pass_infer_dependencies(struct capture *capture)
{
	keyed_vec completions = { 0 };
	bool has_completions = false;
	size_t earlier = 0;

	vec_for_each(request, &capture->requests) {
		uint32_t index = request - capture->requests.at;
		int64_t submitted_ns = request_submitted_ns(request);
		const struct keyed *latest;

		if (!was_held_back(capture, request) ||
		    has_dependency_until(capture, index, submitted_ns - RELEASE_NS))
			continue;
		if (!has_completions)
			completions = recorded_completions(capture);
		has_completions = true;
		if (!completions.count || completions.at[0].key > submitted_ns)
			continue;
		earlier = search_near(i, completions.count, earlier,
				      completions.at[i].key <= submitted_ns);
		latest = &completions.at[earlier - 1];
		/* A completion on its own engine frees a port, which is no dependency. */
		if (latest->key >= submitted_ns - RELEASE_NS &&
		    capture->requests.at[latest->index].engine != request->engine)
			dependencies_add(capture, index,
					 (struct dependency){ .request = latest->index,
							      .basis = DEPENDENCY_RELEASED });
	}
	vec_free(&completions);
}
