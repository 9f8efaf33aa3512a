#include "timelines/kernel/jobs.h"

#include "timelines/kernel/fence.h"

uint32_t jobs_file(struct capture *capture, const struct sighting *sighting, uint32_t guc_id)
{
	uint32_t request = collect_request(capture, sighting);
	struct timeline *timeline = &capture->timelines.at[capture->requests.at[request].timeline];

	timeline->is_xe = true;
	timeline->guc_id = guc_id;
	collect_note(capture, request, sighting->kind, sighting->event);
	return request;
}

uint64_t jobs_unnamed_context(struct jobs *jobs)
{
	return ~(uint64_t)jobs->unnamed_timelines++;
}

void jobs_note_exec(struct jobs *jobs, uint32_t thread, uint32_t request)
{
	uint32_t *context = map_put(&jobs->finished_contexts_by_thread, thread);

	*map_put(&jobs->executed_by_thread, thread) = request;
	if (*context != NONE)
		*map_put(&jobs->requests_by_finished_fence,
			 map_key(*context, map_get(&jobs->finished_seqnos_by_thread, thread))) =
			request;
	*context = NONE;
}

uint32_t jobs_take_executed(struct jobs *jobs, uint32_t thread)
{
	uint32_t *executed = map_put(&jobs->executed_by_thread, thread), request = *executed;

	*executed = NONE;
	return request;
}

void jobs_handle_fence(struct jobs *jobs, struct capture *capture, const struct kernel_event *event)
{
	const struct fence_fields *fence = &event->fields.fence;
	uint32_t request;

	if (event->kind == FENCE_INIT && fence_driver(fence) == DRIVER_SCHEDULER) {
		*map_put(&jobs->finished_contexts_by_thread, event->task.tid) = fence->context;
		*map_put(&jobs->finished_seqnos_by_thread, event->task.tid) = fence->seqno;
	} else if (event->kind == FENCE_WAIT_START || event->kind == FENCE_WAIT_END) {
		request = map_get(&jobs->requests_by_finished_fence,
				  map_key(fence->context, fence->seqno));
		if (request != NONE)
			collect_note(capture, request, fence_request_event(event), event);
	}
}

void jobs_release(struct jobs *jobs)
{
	map_free(&jobs->executed_by_thread);
	map_free(&jobs->finished_contexts_by_thread);
	map_free(&jobs->finished_seqnos_by_thread);
	map_free(&jobs->requests_by_finished_fence);
}
