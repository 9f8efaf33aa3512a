#include "timelines/kernel/xe.h"

#include <errno.h>

#include "timelines/kernel/fence.h"

#define MOST_SKIPPED_JOBS 2

static const enum engine_class xe_classes[] = {
	CLASS_RENDER, CLASS_VIDEO, CLASS_ENHANCE, CLASS_COPY, CLASS_OTHER, CLASS_COMPUTE,
};

static struct xe_fence *fence_at(struct xe *xe, struct map *index, uint64_t key)
{
	uint32_t *found = map_put(index, key);

	if (*found == NONE) {
		*found = xe->fences.count;
		*vec_push(&xe->fences) = (struct xe_fence){ .request = NONE };
	}
	return &xe->fences.at[*found];
}

/* A guc_id is unique only within a GT, but job events did not name theirs before Linux 6.13. */
static struct xe_queue *queue_of(struct xe *xe, const struct kernel_event *event, bool by_gt)
{
	uint32_t gt = by_gt && event->fields.xe.gt != ABSENT ? or_zero(event->fields.xe.gt) + 1 : 0;
	uint32_t *found = map_put(&xe->queue_index, map_key(or_zero(event->fields.xe.device),
							    gt << 24 ^ event->fields.xe.guc_id));

	if (*found == NONE) {
		*found = xe->queues.count;
		*vec_push(&xe->queues) = (struct xe_queue){ NONE, NONE, NONE };
	}
	return &xe->queues.at[*found];
}

static struct xe_fence fence_from(const struct kernel_event *event)
{
	return (struct xe_fence){ event->fields.xe.context, event->fields.xe.seqno, NONE, true };
}

/*
 * The job's hardware fence is at its own pointer; or, for a wide queue, is the one its thread just
 * made.
 */
static bool find_context(struct xe *xe, const struct kernel_event *event, uint32_t seqno,
			 uint64_t *context)
{
	struct xe_fence fence =
		*fence_at(xe, &xe->fences_by_pointer, or_zero(event->fields.xe.fence));

	if (event->kind == XE_JOB_EXEC) {
		struct xe_fence *latest = fence_at(xe, &xe->fences_by_thread, event->task.tid);

		if (!fence.has_context || fence.seqno != seqno || fence.request != NONE)
			fence = *latest;
		latest->has_context = false;
	}
	*context = fence.context;
	return fence.has_context && fence.seqno == seqno;
}

/* How many jobs would have had to go unseen for @seqno to be the next on @timeline. */
static uint32_t jobs_skipped(const struct capture *capture, uint32_t timeline, uint32_t seqno)
{
	const keyed_vec *members =
		timeline == NONE ? NULL : &capture->timelines.at[timeline].members;

	return members && members->count ? seqno - (uint32_t)vec_last(members)->key - 1
					 : UINT32_MAX;
}

/*
 * For a job with no known fence. Without a GT, its guc_id may be two queues', which seqnos tell
 * apart.
 */
static uint64_t guess_context(struct jobs *jobs, const struct capture *capture,
			      const struct xe_queue *queue, const struct kernel_event *event,
			      uint32_t seqno)
{
	uint32_t timeline = queue->timeline;

	if (event->kind == XE_JOB_EXEC && event->fields.xe.gt == ABSENT) {
		if (jobs_skipped(capture, queue->other, seqno) <
		    jobs_skipped(capture, timeline, seqno))
			timeline = queue->other;
		if (jobs_skipped(capture, timeline, seqno) > MOST_SKIPPED_JOBS)
			timeline = NONE;
	}
	return timeline == NONE ? jobs_unnamed_context(jobs) : capture->timelines.at[timeline].id;
}

static uint32_t file_job(struct xe *xe, struct jobs *jobs, struct capture *capture,
			 const struct kernel_event *event, enum request_event kind)
{
	uint32_t seqno = event->fields.xe.lrc_seqno != ABSENT ? event->fields.xe.lrc_seqno
							      : event->fields.xe.seqno,
		 request;
	struct xe_queue *queue = queue_of(xe, event, true);
	struct timeline *timeline;
	uint64_t context;

	if (!find_context(xe, event, seqno, &context) || !or_zero(event->fields.xe.fence))
		context = guess_context(jobs, capture, queue, event, seqno);
	request = jobs_file(
		capture,
		&(struct sighting){ event, kind, or_zero(event->fields.xe.device), context, seqno },
		event->fields.xe.guc_id);
	*fence_at(xe, &xe->fences_by_pointer, or_zero(event->fields.xe.fence)) =
		(struct xe_fence){ context, seqno, request, true };
	jobs->has_xe_events = true;
	if (kind == REQUEST_RETIRE && queue->timeline != NONE)
		return request;
	if (queue->timeline != capture->requests.at[request].timeline)
		queue->other = queue->timeline;
	queue->timeline = capture->requests.at[request].timeline;
	timeline = &capture->timelines.at[queue->timeline];
	if (timeline->engine == NONE)
		timeline->engine = queue->engine;
	return request;
}

/* If the fence's creation was not recorded, its signal is the first to tell a job's context. */
static void collect_signal(struct xe *xe, struct capture *capture, const struct kernel_event *event)
{
	struct xe_fence *fence =
		fence_at(xe, &xe->fences_by_pointer, or_zero(event->fields.xe.fence));

	if (or_zero(event->fields.xe.fence) && fence->request != NONE &&
	    fence->seqno == event->fields.xe.seqno) {
		uint32_t timeline = capture->requests.at[fence->request].timeline;

		if (map_get(&capture->timeline_index, (uint32_t)event->fields.xe.context) == NONE)
			capture_rename_timeline(capture, timeline, event->fields.xe.context);
		fence->context = capture->timelines.at[timeline].id;
		collect_note(capture, fence->request, REQUEST_FENCE_SIGNAL, event);
		return;
	}
	*fence = fence_from(event);
	fence_note(capture, event, REQUEST_FENCE_SIGNAL, event->fields.xe.context,
		   event->fields.xe.seqno);
}

static uint32_t engine_of_queue(struct capture *capture, const struct kernel_event *event)
{
	uint32_t class = event->fields.xe.class, mask = event->fields.xe.mask;

	return capture_engine(
		capture,
		(struct engine_id){ .device = or_zero(event->fields.xe.device),
				    .class = class < ARRAY_SIZE(xe_classes) ? xe_classes[class]
									    : CLASS_OTHER,
				    .instance = __builtin_popcount(mask) == 1 ? __builtin_ctz(mask)
									      : VIRTUAL_INSTANCE,
				    .gt = or_zero(event->fields.xe.gt),
				    .is_xe = true });
}

static void collect_queue(struct xe *xe, struct capture *capture, const struct kernel_event *event)
{
	uint32_t engine = engine_of_queue(capture, event);
	struct xe_queue *queue = queue_of(xe, event, true);

	queue->engine = engine;
	/* Its guc_id is now another queue's. */
	if (event->kind == XE_QUEUE_CREATE) {
		queue->timeline = NONE;
		return;
	}
	if (queue->timeline == NONE)
		queue = queue_of(xe, event, false);
	if (queue->timeline != NONE)
		capture->timelines.at[queue->timeline].engine = engine;
}

void xe_handle_fence(struct xe *xe, const struct kernel_event *event)
{
	const struct fence_fields *fence = &event->fields.fence;
	uint32_t class, instance;

	if (!engine_name_read(fence->timeline, &class, &instance) ||
	    fence_driver(fence) != DRIVER_INTEL)
		return;
	*map_put(&xe->engines_by_context, (uint32_t)fence->context) =
		class << 16 | (uint16_t)instance;
	if (event->kind == FENCE_INIT)
		*fence_at(xe, &xe->fences_by_thread, event->task.tid) =
			(struct xe_fence){ fence->context, fence->seqno, NONE, true };
}

void xe_handle_i915_guc(struct xe *xe, const struct kernel_event *event)
{
	*vec_push(&xe->incidents) =
		(struct xe_incident){ event->kind == I915_GUC_BAN ? XE_JOB_BAN : XE_QUEUE_RESET,
				      event->time_ns, NONE,
				      or_zero(event->fields.i915_guc.guc_id) };
}

static void add_incident(struct xe *xe, const struct kernel_event *event, uint32_t request)
{
	*vec_push(&xe->incidents) =
		(struct xe_incident){ event->kind, event->time_ns, request,
				      or_zero(event->kind == XE_JOB_ERROR
						      ? event->fields.xe.error
						      : event->fields.xe.guc_id) };
}

void xe_handle(struct xe *xe, struct jobs *jobs, struct capture *capture,
	       const struct kernel_event *event)
{
	uint32_t request;

	switch (event->kind) {
	case XE_FENCE_CREATE:
		*fence_at(xe, &xe->fences_by_pointer, or_zero(event->fields.xe.fence)) =
			fence_from(event);
		*fence_at(xe, &xe->fences_by_thread, event->task.tid) = fence_from(event);
		break;
	case XE_FENCE_SIGNAL:
		collect_signal(xe, capture, event);
		break;
	case XE_JOB_EXEC:
		request = file_job(xe, jobs, capture, event, REQUEST_ADD);
		jobs_note_exec(jobs, event->task.tid, request);
		break;
	case XE_JOB_RUN:
		collect_note(capture, file_job(xe, jobs, capture, event, REQUEST_SUBMIT),
			     REQUEST_EXECUTE, event);
		break;
	case XE_JOB_FREE:
		file_job(xe, jobs, capture, event, REQUEST_RETIRE);
		break;
	case XE_JOB_ERROR:
	case XE_JOB_TIMEOUT:
	case XE_JOB_BAN:
		add_incident(xe, event, file_job(xe, jobs, capture, event, REQUEST_MENTION));
		break;
	case XE_QUEUE_CREATE:
	case XE_QUEUE_START:
		collect_queue(xe, capture, event);
		break;
	case XE_QUEUE_RESET:
		add_incident(xe, event, NONE);
		break;
	}
}

static uint32_t engine_by_fence_name(const struct xe *xe, struct capture *capture,
				     const struct timeline *timeline)
{
	uint32_t named = map_get(&xe->engines_by_context, (uint32_t)timeline->id);
	struct engine_id id = { .device = timeline->device,
				.class = CLASS_OTHER,
				.instance = VIRTUAL_INSTANCE,
				.is_xe = true };

	if (named != NONE) {
		id.class = named >> 16;
		id.instance = (uint16_t)named;
	}
	/* The name does not tell the GT, so take that of the same engine in any queue's events. */
	vec_for_each(engine, &capture->engines)
		if (engine->id.is_xe && engine->id.device == id.device &&
		    engine->id.class == id.class)
			id.gt = engine->id.gt;
	return capture_engine(capture, id);
}

/*
 * An error signals the fence of a job that has not run. Long-running queues do that to every job.
 */
static void apply_error(const struct xe_incident *incident, struct request *request)
{
	if (request->signal_ns < incident->time_ns)
		return;
	request->is_long_running = incident->number == EOPNOTSUPP;
	request->bound_ns =
		request->is_long_running ? NEVER : min_i64(request->bound_ns, incident->time_ns);
	request->signal_ns = NEVER;
}

void xe_settle(struct xe *xe, struct capture *capture)
{
	vec_for_each(timeline, &capture->timelines) {
		if (!timeline->is_xe)
			continue;
		if (timeline->engine == NONE)
			timeline->engine = engine_by_fence_name(xe, capture, timeline);
		vec_for_each(member, &timeline->members) {
			struct request *request = &capture->requests.at[member->index];

			request->engine = timeline->engine;
			/* The scheduler listens to every job's fence. */
			add_kind(&request->seen, REQUEST_FENCE_LISTEN);
		}
	}
	vec_for_each(incident, &xe->incidents)
		if (incident->kind == XE_JOB_ERROR)
			apply_error(incident, &capture->requests.at[incident->request]);
	/* A job that hung held the engine until it timed out. */
	vec_for_each(incident, &xe->incidents) {
		if (incident->kind == XE_JOB_TIMEOUT &&
		    capture->requests.at[incident->request].signal_ns > incident->time_ns) {
			capture->requests.at[incident->request].signal_ns = incident->time_ns;
			capture->requests.at[incident->request].bound_ns = NEVER;
		}
	}
}

void xe_report(const struct xe *xe, const struct capture *capture, uint32_t first_work)
{
	struct store *store = capture->store;

	vec_for_each(incident, &xe->incidents) {
		uint32_t work = incident->request == NONE ? NONE : first_work + incident->request;
		const struct track *context =
			work == NONE ? NULL : &store->tracks.at[store->works.at[work].track];
		const char *id = context ? store_string(store, context->name) : "";

		if (incident->kind == XE_JOB_TIMEOUT)
			finding_state(store, FINDING_JOB_TIMEOUT, 1, work,
				      "A job of context %s timed out.", id);
		else if (incident->kind == XE_JOB_BAN && context)
			finding_state(store, FINDING_QUEUE_BANNED, 1, work,
				      "Context %s was banned.", id);
		else if (incident->kind == XE_JOB_BAN)
			finding_state(store, FINDING_QUEUE_BANNED, 1, NONE,
				      "The queue with guc_id %u was banned.", incident->number);
		else if (incident->kind == XE_QUEUE_RESET)
			finding_state(store, FINDING_QUEUE_RESET, 1, NONE,
				      "The queue with guc_id %u was reset.", incident->number);
		else if (incident->number != EOPNOTSUPP)
			finding_state(store, FINDING_JOB_ERROR, 1, work,
				      "Jobs of context %s ended with error -%u.", id,
				      incident->number);
	}
}

void xe_free(struct xe *xe)
{
	vec_free(&xe->fences);
	vec_free(&xe->queues);
	vec_free(&xe->incidents);
	map_free(&xe->fences_by_pointer);
	map_free(&xe->fences_by_thread);
	map_free(&xe->queue_index);
	map_free(&xe->engines_by_context);
}
