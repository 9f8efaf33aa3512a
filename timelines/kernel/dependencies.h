/* What each request had to wait for, as far as the events of fences show it. */
#pragma once

#include "base/sort.h"
#include "timelines/kernel/capture.h"

/* Looks at a dma_fence event of any driver. */
void dependencies_watch_fence(struct capture *capture, const struct kernel_event *event);

/* Gives @request, whose i915_request_add is @event, the fences that its submitter listened to. */
void dependencies_claim(struct capture *capture, uint32_t request,
			const struct kernel_event *event);

/* Returns the dependency's index. */
uint32_t dependencies_add(struct capture *capture, uint32_t request, struct dependency dependency);

/* The requests whose ends were recorded, keyed by those. The caller frees them. */
keyed_vec recorded_completions(const struct capture *capture);

/* Declares @item, and points it at each dependency of request number @request, the newest first. */
#define for_each_dependency(item, capture, request)                                         \
	for (const struct dependency *(item) = newest_dependency(capture, request); (item); \
	     (item) = dependency_at(capture, (item)->next))

static inline const struct dependency *dependency_at(const struct capture *capture, uint32_t index)
{
	return index == NONE ? NULL : &capture->dependencies.at[index];
}

/* NULL if @request has none, or is NONE. */
static inline const struct dependency *newest_dependency(const struct capture *capture,
							 uint32_t request)
{
	return request == NONE
		       ? NULL
		       : dependency_at(capture, capture->requests.at[request].newest_dependency);
}
