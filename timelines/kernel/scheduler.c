/*
 * The generic scheduler logs xe's jobs a second time, and tells what they depend on. No field joins
 * the two: a job is queued right after xe_sched_job_exec, by the same thread. Only a capture that
 * has no xe job events gets its requests from here.
 */
#include "timelines/kernel/collect.h"
#include "timelines/kernel/xe.h"

/* Returns the request of a job that only the scheduler has logged. */
static uint32_t adopt(struct xe *xe, struct capture *capture, const struct kernel_event *event,
		      enum kernel_event_kind kind)
{
	uint32_t request = map_get(&xe->requests_by_job, event->job);
	uint64_t context = event->context;
	/* The ring's number is the guc_id, but no GPU has two render engines. */
	uint32_t engine = capture_engine(
		capture, (struct engine_id){ .device = event->fields[FIELD_DEVICE],
					     .class = event->fields[FIELD_CLASS],
					     .instance = event->fields[FIELD_CLASS] == CLASS_RENDER
								 ? 0
								 : VIRTUAL_INSTANCE,
					     .is_xe = true });

	if (request != NONE && kind != KERNEL_ADD) {
		collect_note(capture, request, kind, event);
		return request;
	}
	/* The old events name no context, so there is one for each scheduler. */
	if (!(event->present & FIELD_BIT(CONTEXT))) {
		uint32_t *serial = map_put(&xe->queue_index, ~(event->job >> 32));

		if (*serial == NONE)
			*serial = ~xe_unnamed_context(xe);
		context = ~(uint64_t)*serial;
	}
	request = xe_file(capture, event, kind, context, event->fields[FIELD_SEQNO]);
	capture->timelines.at[capture->requests.at[request].timeline].engine = engine;
	return request;
}

static void remember(struct xe *xe, const struct kernel_event *event, uint32_t request)
{
	*map_put(&xe->requests_by_job, event->job) = request;
	*map_put(&xe->requests_by_finished_fence, event->fence) = request;
}

static void note_dependency(struct xe *xe, struct capture *capture,
			    const struct kernel_event *event)
{
	uint32_t index = map_get(&xe->requests_by_job, event->job);
	uint32_t other = map_get(&xe->requests_by_finished_fence, event->fence);

	/* One that it was blocked on says more than one that it declared. */
	if (index == NONE || (event->kind == KERNEL_SCHEDULER_DEPENDS &&
			      map_get(&capture->dependency_index, index) != NONE))
		return;
	*map_put(&capture->dependency_index, index) = capture->dependencies.count;
	*vec_push(&capture->dependencies) =
		(struct dependency){ other, event->fields[FIELD_CONTEXT],
				     event->fields[FIELD_SEQNO] };
}

static void follow(struct xe *xe, struct capture *capture, const struct kernel_event *event)
{
	uint32_t request = map_get(&xe->requests_by_finished_fence, event->fence);

	if (event->kind >= KERNEL_SCHEDULER_BLOCKED) {
		note_dependency(xe, capture, event);
	} else if (event->kind == KERNEL_SCHEDULER_DONE && request != NONE) {
		collect_note(capture, request, KERNEL_FENCE_SIGNAL, event);
	}
}

/* Clients wait on a job's finished fence, the last that its thread makes before the exec. */
void scheduler_look_at_fence(struct xe *xe, struct capture *capture,
			     const struct kernel_event *event)
{
	uint32_t context = event->fields[FIELD_CONTEXT], seqno = event->fields[FIELD_SEQNO];
	uint32_t request = map_get(&xe->requests_by_finished_fence, map_key(context, seqno));

	if (event->kind == KERNEL_FENCE_INIT) {
		*map_put(&xe->finished_contexts_by_thread, event->task.tid) = context;
		*map_put(&xe->finished_seqnos_by_thread, event->task.tid) = seqno;
	} else if (event->kind >= KERNEL_FENCE_WAIT_BEGIN && request != NONE) {
		collect_note(capture, request, event->kind, event);
	}
}

void scheduler_expect(struct xe *xe, const struct kernel_event *event, uint32_t request)
{
	uint32_t *context = map_put(&xe->finished_contexts_by_thread, event->task.tid);

	*map_put(&xe->jobs_by_thread, event->task.tid) = request;
	if (*context != NONE)
		*map_put(&xe->requests_by_finished_fence,
			 map_key(*context, map_get(&xe->finished_seqnos_by_thread,
						   event->task.tid))) = request;
	*context = NONE;
}

void scheduler_collect(struct xe *xe, struct capture *capture, const struct kernel_event *event)
{
	if (xe->has_jobs && event->kind == KERNEL_SCHEDULER_QUEUE) {
		uint32_t *request = map_put(&xe->jobs_by_thread, event->task.tid);

		remember(xe, event, *request);
		*request = NONE;
	} else if (xe->has_jobs) {
		follow(xe, capture, event);
	} else if (xe->unclaimed.count || event->present & FIELD_BIT(GUC_ID)) {
		struct names *names = &capture->store->names;
		name_t name = names_add(names, event->task.name);

		*vec_push(&xe->unclaimed) = *event;
		vec_last(&xe->unclaimed)->task.name = names_text(names, name);
	}
}

void scheduler_settle(struct xe *xe, struct capture *capture)
{
	if (xe->has_jobs)
		return;
	vec_for_each(event, &xe->unclaimed) {
		uint32_t request = NONE;

		if (event->kind > KERNEL_SCHEDULER_RUN) {
			follow(xe, capture, event);
			continue;
		}
		/* Any other name is another driver's. */
		if (event->present & FIELD_BIT(GUC_ID))
			request = adopt(xe, capture, event,
					event->kind == KERNEL_SCHEDULER_RUN ? KERNEL_SUBMIT
									    : KERNEL_ADD);
		if (request != NONE && event->kind == KERNEL_SCHEDULER_RUN)
			collect_note(capture, request, KERNEL_EXECUTE, event);
		remember(xe, event, request);
	}
}
