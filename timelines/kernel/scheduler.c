#include "timelines/kernel/scheduler.h"

#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/engines.h"
#include "timelines/kernel/lanes.h"

/* One ioctl queues a bind and its invalidations within this time. */
#define ONE_BIND_NS NS_PER_MS
#define MOST_DEPENDENCIES_SEARCHED 64

struct invalidations {
	struct map contexts;	 /* true for those of invalidations, false for the others */
	struct map binds_by_job; /* the place in scheduler.unclaimed of the bind's event */
};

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
	if (!job->client)
		lanes_share(capture, capture->requests.at[request].timeline);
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
	const struct dependency *known = newest_dependency(capture, index);

	if (index == NONE)
		return;
	/* The scheduler logs a dependency when it is declared, and again if it blocks the job. */
	for (int i = 0; known && i < MOST_DEPENDENCIES_SEARCHED; i++) {
		if (known->request == other &&
		    known->context == (uint32_t)job->dependency_context &&
		    known->seqno == (uint32_t)job->dependency_seqno)
			return;
		known = dependency_at(capture, known->next);
	}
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

static bool is_queued_behind(const struct kernel_event *event, const struct kernel_event *earlier)
{
	const struct scheduler_fields *job = &event->fields.scheduler,
				      *other = &earlier->fields.scheduler;

	return text_equal(job->ring, other->ring) && job->device == other->device &&
	       job->context != other->context && event->time_ns - earlier->time_ns <= ONE_BIND_NS;
}

/*
 * On recent kernels the TLB invalidations that follow a bind are scheduler jobs too, under the name
 * of the bind's queue but with contexts of their own. They run on no engine. Such a context is
 * known by this: each of its jobs is queued right behind a job of that ring by the same thread, and
 * never runs before that job is done, as the same bind on another tile would.
 */
static void find_invalidations(const struct scheduler *scheduler, struct invalidations *found)
{
	struct map latest_by_thread = { 0 }, done = { 0 };
	const struct kernel_event *events = scheduler->unclaimed.at;

	for (uint32_t i = 0; i < scheduler->unclaimed.count; i++) {
		const struct scheduler_fields *job = &events[i].fields.scheduler;
		uint32_t bind;

		if (job->context == ABSENT)
			continue;
		if (events[i].kind == SCHEDULER_DONE) {
			*map_put(&done, job_key(job)) = true;
		} else if (events[i].kind == SCHEDULER_RUN) {
			bind = map_get(&found->binds_by_job, job_key(job));
			if (bind != NONE &&
			    map_get(&done, job_key(&events[bind].fields.scheduler)) == NONE)
				*map_put(&found->contexts, job->context) = false;
		} else if (events[i].kind == SCHEDULER_QUEUE) {
			uint32_t *is_invalidation = map_put(&found->contexts, job->context);

			bind = map_get(&latest_by_thread, events[i].task.tid);
			*is_invalidation = *is_invalidation && bind != NONE &&
					   is_queued_behind(&events[i], &events[bind]);
			if (*is_invalidation)
				*map_put(&found->binds_by_job, job_key(job)) = bind;
			else
				*map_put(&latest_by_thread, events[i].task.tid) = i;
		}
	}
	map_free(&latest_by_thread);
	map_free(&done);
}

/* What waits for an invalidation waits for its bind. */
static void skip_invalidation(struct scheduler *scheduler, struct jobs *jobs,
			      const struct invalidations *found, const struct scheduler_fields *job)
{
	uint32_t bind = map_get(&found->binds_by_job, job_key(job));

	scheduler->invalidation_count++;
	put_request(&jobs->requests_by_finished_fence, finished_fence_key(job),
		    map_get(&scheduler->requests_by_job,
			    job_key(&scheduler->unclaimed.at[bind].fields.scheduler)));
}

void scheduler_settle(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture)
{
	struct invalidations found = { 0 };

	if (jobs->has_xe_events)
		return;
	find_invalidations(scheduler, &found);
	vec_for_each(event, &scheduler->unclaimed) {
		if (map_get(&found.contexts, event->fields.scheduler.context) != true)
			take(scheduler, jobs, capture, event);
		else if (event->kind == SCHEDULER_QUEUE)
			skip_invalidation(scheduler, jobs, &found, &event->fields.scheduler);
	}
	map_free(&found.contexts);
	map_free(&found.binds_by_job);
}

void scheduler_free(struct scheduler *scheduler)
{
	vec_free(&scheduler->unclaimed);
	map_free(&scheduler->requests_by_job);
	map_free(&scheduler->unnamed_by_ring);
}
