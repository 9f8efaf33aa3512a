#include "timelines/kernel/scheduler.h"

#include "timelines/kernel/dependencies.h"

static uint64_t job_key(const struct scheduler_fields *job)
{
	return job->context != ABSENT ? map_key(job->context, job->seqno)
				      : map_key(text_hash(job->ring), job->id);
}

static uint64_t finished_fence_key(const struct scheduler_fields *job)
{
	return job->context != ABSENT ? map_key(job->context, job->seqno) : job->fence;
}

static uint64_t dependency_key(const struct scheduler_fields *job)
{
	return job->fence != ABSENT ? job->fence
				    : map_key(job->dependency_context, job->dependency_seqno);
}

/* xe names a scheduler by its class and guc_id, as in "rcs9". Any other is another driver's. */
static bool is_xe_ring(struct text ring)
{
	uint32_t class, guc_id;

	return engine_name_read(ring, &class, &guc_id);
}

/* The old events name no context, so there is one for each ring. */
static uint64_t context_of(struct scheduler *scheduler, struct jobs *jobs,
			   const struct scheduler_fields *job)
{
	uint32_t *serial;

	if (job->context != ABSENT)
		return job->context;
	serial = map_put(&scheduler->unnamed_by_ring, text_hash(job->ring));
	if (*serial == NONE)
		*serial = ~jobs_unnamed_context(jobs);
	return ~(uint64_t)*serial;
}

/* Returns the request of a job that only the scheduler has logged, or NONE if it is not xe's. */
static uint32_t adopt(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture,
		      const struct kernel_event *event, enum request_event kind)
{
	const struct scheduler_fields *job = &event->fields.scheduler;
	uint32_t request = map_get(&scheduler->requests_by_job, job_key(job)), guc_id, engine;
	struct engine_id id = { .device = or_zero(job->device), .is_xe = true };

	if (!engine_name_read(job->ring, &id.class, &guc_id))
		return NONE;
	if (request != NONE && kind != REQUEST_ADD) {
		collect_note(capture, request, kind, event);
		return request;
	}
	/* No GPU has two render engines. */
	id.instance = id.class == CLASS_RENDER ? 0 : VIRTUAL_INSTANCE;
	engine = capture_engine(capture, id);
	request = jobs_file(capture,
			    &(struct sighting){ event, kind, id.device,
						context_of(scheduler, jobs, job),
						job->context != ABSENT ? job->seqno : job->id },
			    guc_id);
	capture->timelines.at[capture->requests.at[request].timeline].engine = engine;
	return request;
}

/* Another driver's job, which is NONE, is noted only where it takes over a key. */
static void put_request(struct map *requests, uint64_t key, uint32_t request)
{
	if (request != NONE || map_get(requests, key) != NONE)
		*map_put(requests, key) = request;
}

static void remember(struct scheduler *scheduler, struct jobs *jobs,
		     const struct scheduler_fields *job, uint32_t request)
{
	put_request(&scheduler->requests_by_job, job_key(job), request);
	put_request(&jobs->requests_by_finished_fence, finished_fence_key(job), request);
}

static void note_dependency(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture,
			    const struct kernel_event *event)
{
	const struct scheduler_fields *job = &event->fields.scheduler;
	uint32_t index = map_get(&scheduler->requests_by_job, job_key(job));
	uint32_t other = map_get(&jobs->requests_by_finished_fence, dependency_key(job));

	/* A fence that blocked the job says more than a fence that the job only declared. */
	if (index == NONE || (event->kind == SCHEDULER_DEPENDS &&
			      map_get(&capture->dependency_index, index) != NONE))
		return;
	dependencies_add(capture, index,
			 (struct dependency){ other, or_zero(job->dependency_context),
					      or_zero(job->dependency_seqno),
					      DEPENDENCY_DECLARED });
}

static void take(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture,
		 const struct kernel_event *event)
{
	const struct scheduler_fields *job = &event->fields.scheduler;
	uint32_t request;

	switch ((enum scheduler_kind)event->kind) {
	case SCHEDULER_QUEUE:
		remember(scheduler, jobs, job,
			 jobs->has_xe_events ? jobs_take_executed(jobs, event->task.tid)
					     : adopt(scheduler, jobs, capture, event, REQUEST_ADD));
		break;
	case SCHEDULER_RUN:
		if (jobs->has_xe_events)
			break;
		request = adopt(scheduler, jobs, capture, event, REQUEST_SUBMIT);
		if (request != NONE)
			collect_note(capture, request, REQUEST_EXECUTE, event);
		remember(scheduler, jobs, job, request);
		break;
	case SCHEDULER_DONE:
		request = map_get(&jobs->requests_by_finished_fence, finished_fence_key(job));
		if (request != NONE)
			collect_note(capture, request, REQUEST_FENCE_SIGNAL, event);
		break;
	case SCHEDULER_BLOCKED:
	case SCHEDULER_DEPENDS:
		note_dependency(scheduler, jobs, capture, event);
		break;
	}
}

void scheduler_handle(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture,
		      const struct kernel_event *event)
{
	struct names *names = &capture->store->names;
	struct kernel_event *kept;

	if (jobs->has_xe_events) {
		take(scheduler, jobs, capture, event);
	} else if (scheduler->unclaimed.count || is_xe_ring(event->fields.scheduler.ring)) {
		kept = vec_push(&scheduler->unclaimed);
		*kept = *event;
		kept->task.name = names_text(names, names_add(names, event->task.name));
		kept->fields.scheduler.ring =
			names_text(names, names_add(names, event->fields.scheduler.ring));
	}
}

void scheduler_settle(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture)
{
	if (jobs->has_xe_events)
		return;
	vec_for_each(event, &scheduler->unclaimed)
		take(scheduler, jobs, capture, event);
}

void scheduler_free(struct scheduler *scheduler)
{
	vec_free(&scheduler->unclaimed);
	map_free(&scheduler->requests_by_job);
	map_free(&scheduler->unnamed_by_ring);
}
