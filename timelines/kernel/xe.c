#include "timelines/kernel/xe.h"

#include <errno.h>

#include "timelines/kernel/engines.h"
#include "timelines/kernel/fence.h"
#include "timelines/kernel/lanes.h"

#define MOST_SKIPPED_JOBS 2
#define MOST_JOBS_SEARCHED 64
/* Killing a queue makes its jobs time out at once, which takes no longer than a preemption. */
#define CLEANUP_NS NS_PER_S

#define QUEUE_FLAG_KERNEL 0x1
#define GUC_STATE_RESET 0x40

static const enum engine_class xe_classes[] = {
	CLASS_RENDER, CLASS_VIDEO, CLASS_ENHANCE, CLASS_COPY, CLASS_OTHER, CLASS_COMPUTE,
};

/* An event, and all that handling it touches. */
struct handling {
	struct xe *xe;
	struct jobs *jobs;
	struct failures *failures;
	struct capture *capture;
	const struct kernel_event *event;
	const struct xe_fields *fields;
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

static struct xe_fence *pointed_fence(const struct handling *at)
{
	return fence_at(at->xe, &at->xe->fences_by_pointer, or_zero(at->fields->fence));
}

/* A wide queue's job makes a fence for each engine. Two events may each tell of one fence. */
static void note_made_fence(struct xe *xe, uint32_t thread, uint64_t context, uint32_t seqno)
{
	struct xe_fence *latest = fence_at(xe, &xe->fences_by_thread, thread);
	uint64_t step = context - latest->context;
	uint32_t width = latest->seqno == seqno && step <= 1 ? latest->width + step : 1;

	*latest = (struct xe_fence){ context, seqno, NONE, width ? width : 1 };
}

/* A guc_id is unique only within a GT, but job events had no @gt before Linux 6.13. */
static struct xe_queue *queue_on(const struct handling *at, uint64_t gt)
{
	uint32_t *found =
		map_put(&at->xe->queue_index,
			map_key(or_zero(at->fields->device), (gt + 1) << 24 ^ at->fields->guc_id));

	if (*found == NONE) {
		*found = at->xe->queues.count;
		*vec_push(&at->xe->queues) = (struct xe_queue){ NONE, NONE, NONE, 0, NEVER };
	}
	return &at->xe->queues.at[*found];
}

/*
 * The job's hardware fence is at its own pointer; or, for a wide queue, is the last that its thread
 * made. The width is 0 if there is no such fence.
 */
static struct xe_fence find_fence(const struct handling *at, uint32_t seqno)
{
	struct xe_fence fence = *pointed_fence(at);

	if (at->event->kind == XE_JOB_EXEC) {
		struct xe_fence *latest =
			fence_at(at->xe, &at->xe->fences_by_thread, at->event->task.tid);

		if (!fence.width || fence.seqno != seqno || fence.request != NONE)
			fence = *latest;
		latest->width = 0;
	}
	if (fence.seqno != seqno || !or_zero(at->fields->fence))
		fence.width = 0;
	return fence;
}

/* How many jobs would have had to go unseen for @seqno to be the next on @timeline. */
static uint32_t jobs_skipped(const struct capture *capture, uint32_t timeline, uint32_t seqno)
{
	const keyed_vec *members =
		timeline == NONE ? NULL : &capture->timelines.at[timeline].members;

	return members && members->count ? seqno - (uint32_t)vec_last(members)->key - 1
					 : UINT32_MAX;
}

/* For a job with no known fence. Without a GT, its guc_id may be two queues': seqnos tell which. */
static uint64_t guess_context(const struct handling *at, const struct xe_queue *queue,
			      uint32_t seqno)
{
	uint32_t timeline = queue->timeline;

	if (at->event->kind == XE_JOB_EXEC && at->fields->gt == ABSENT) {
		if (jobs_skipped(at->capture, queue->other, seqno) <
		    jobs_skipped(at->capture, timeline, seqno))
			timeline = queue->other;
		if (jobs_skipped(at->capture, timeline, seqno) > MOST_SKIPPED_JOBS)
			timeline = NONE;
	}
	return timeline == NONE ? jobs_unnamed_context(at->jobs)
				: at->capture->timelines.at[timeline].id;
}

static void place(const struct handling *at, uint32_t timeline, const struct xe_queue *queue)
{
	at->capture->timelines.at[timeline].engine = queue->engine;
	if (queue->width > 1)
		*map_put(&at->xe->widths_by_timeline, timeline) = queue->width;
}

static uint32_t file_job(const struct handling *at, enum request_event kind)
{
	const struct xe_fields *job = at->fields;
	uint32_t seqno = job->lrc_seqno != ABSENT ? job->lrc_seqno : job->seqno, request, timeline;
	struct xe_queue *queue = queue_on(at, job->gt);
	struct xe_fence fence = find_fence(at, seqno);
	uint64_t context = fence.width ? fence.context : guess_context(at, queue, seqno);

	request = jobs_file(
		at->capture,
		&(struct sighting){ at->event, kind, or_zero(job->device), context, seqno },
		job->guc_id);
	timeline = at->capture->requests.at[request].timeline;
	*pointed_fence(at) = (struct xe_fence){ context, seqno, request, 1 };
	at->jobs->has_xe_events = true;
	if (fence.width > 1)
		*map_put(&at->xe->widths_by_timeline, timeline) = fence.width;
	if (or_zero(job->flags) & QUEUE_FLAG_KERNEL)
		lanes_share(at->capture, timeline);
	if (at->capture->timelines.at[timeline].engine == NONE && job->gt != ABSENT)
		*map_put(&at->xe->gts_by_timeline, timeline) = job->gt;
	/* A job is freed late, when its guc_id may be another queue's. */
	if (kind == REQUEST_RETIRE && queue->timeline != NONE)
		return request;
	if (queue->timeline != timeline)
		queue->other = queue->timeline;
	queue->timeline = timeline;
	if (at->capture->timelines.at[timeline].engine == NONE)
		place(at, timeline, queue);
	return request;
}

/* If the fence's creation was not recorded, its signal is the first to tell a job's context. */
static void handle_signal(const struct handling *at)
{
	const struct xe_fields *signal = at->fields;
	struct xe_fence *fence = pointed_fence(at);
	struct capture *capture = at->capture;

	if (or_zero(signal->fence) && fence->request != NONE && fence->seqno == signal->seqno) {
		uint32_t timeline = capture->requests.at[fence->request].timeline;

		if (map_get(&capture->timeline_index, (uint32_t)signal->context) == NONE)
			capture_rename_timeline(capture, timeline, signal->context);
		fence->context = capture->timelines.at[timeline].id;
		collect_note(capture, fence->request, REQUEST_FENCE_SIGNAL, at->event);
		return;
	}
	*fence = (struct xe_fence){ signal->context, signal->seqno, NONE, 1 };
	fence_note(capture, at->event, REQUEST_FENCE_SIGNAL, signal->context, signal->seqno);
}

/* Notes what every queue event tells. A wide queue's mask is of the first of its engines. */
static struct xe_queue *describe_queue(const struct handling *at)
{
	uint32_t class = at->fields->class, mask = at->fields->mask;
	struct xe_queue *queue = queue_on(at, at->fields->gt);

	queue->width = or_zero(at->fields->width);
	queue->engine = capture_engine(
		at->capture,
		(struct engine_id){ .device = or_zero(at->fields->device),
				    .class = class < ARRAY_SIZE(xe_classes) ? xe_classes[class]
									    : CLASS_OTHER,
				    .instance = __builtin_popcount(mask) == 1 ? __builtin_ctz(mask)
									      : VIRTUAL_INSTANCE,
				    .gt = or_zero(at->fields->gt),
				    .is_xe = true });
	at->xe->has_queue_events = true;
	return queue;
}

static void handle_queue_start(const struct handling *at)
{
	struct xe_queue queue = *describe_queue(at);

	if (queue.timeline == NONE)
		queue.timeline = queue_on(at, ABSENT)->timeline;
	if (queue.timeline != NONE)
		place(at, queue.timeline, &queue);
}

static bool is_killed(const struct handling *at)
{
	int64_t since_ns = at->event->time_ns - queue_on(at, at->fields->gt)->killed_ns;

	return or_zero(at->fields->guc_state) & GUC_STATE_KILLED ||
	       (since_ns >= 0 && since_ns <= CLEANUP_NS);
}

static struct failure *add_failure(const struct handling *at, enum failure_kind kind,
				   uint32_t request)
{
	struct failure *failure = failures_add(at->failures, kind, at->event);

	failure->device = or_zero(at->fields->device);
	failure->guc_id = at->fields->guc_id;
	failure->request = request;
	return failure;
}

/* The job that @timeline was at: the oldest that has not ended, or else the newest. */
static uint32_t current_job(const struct capture *capture, uint32_t timeline)
{
	const keyed_vec *members = &capture->timelines.at[timeline].members;
	size_t place = members->count - 1;

	while (place && members->count - place < MOST_JOBS_SEARCHED &&
	       capture->requests.at[members->at[place - 1].index].signal_ns == NEVER &&
	       capture->requests.at[members->at[place - 1].index].bound_ns == NEVER)
		place--;
	return members->at[place].index;
}

static struct failure *add_queue_failure(const struct handling *at, enum failure_kind kind)
{
	struct xe_queue queue = *describe_queue(at), *without_gt = queue_on(at, ABSENT);
	struct failure *failure;

	if (without_gt->timeline == NONE)
		without_gt->engine = queue.engine;
	else if (queue.timeline == NONE &&
		 at->capture->timelines.at[without_gt->timeline].engine == queue.engine)
		queue.timeline = without_gt->timeline;
	if (queue.timeline != NONE)
		place(at, queue.timeline, &queue);
	failure = add_failure(
		at, kind, queue.timeline == NONE ? NONE : current_job(at->capture, queue.timeline));
	failure->engine = engine_name(at->capture, queue.engine);
	return failure;
}

/* The driver ends the jobs of a queue that was killed or reset by making the first time out. */
static void handle_timeout(const struct handling *at)
{
	uint32_t request = file_job(at, REQUEST_MENTION);
	bool was_reset = or_zero(at->fields->guc_state) & GUC_STATE_RESET,
	     was_killed = is_killed(at);

	*vec_push(&at->xe->endings) =
		(struct xe_ending){ at->event->time_ns, request, ENDING_TIMEOUT };
	add_failure(at, FAILURE_JOB_TIMEOUT, request)->is_cleanup = was_killed || was_reset;
	if (was_reset)
		add_failure(at, FAILURE_QUEUE_RESET, request)->is_cleanup = was_killed;
}

/* On Linux 6.12 every job of a long-running queue gets EOPNOTSUPP as it starts. */
static void handle_error(const struct handling *at)
{
	uint32_t request = file_job(at, REQUEST_MENTION), error = or_zero(at->fields->error);

	*vec_push(&at->xe->endings) =
		(struct xe_ending){ at->event->time_ns, request,
				    error == EOPNOTSUPP ? ENDING_LONG_RUNNING : ENDING_ERROR };
	if (error != EOPNOTSUPP)
		add_failure(at, is_killed(at) ? FAILURE_JOB_CANCELLED : FAILURE_JOB_ERROR, request)
			->error = error;
}

static void handle_queue(const struct handling *at)
{
	struct xe_queue *queue;
	bool was_killed = is_killed(at);

	if (at->event->kind == XE_QUEUE_CREATE) {
		/* Its guc_id is now another queue's. */
		queue = describe_queue(at);
		queue->timeline = NONE;
		queue->killed_ns = NEVER;
	} else if (at->event->kind == XE_QUEUE_KILL) {
		add_queue_failure(at, FAILURE_QUEUE_KILL);
		queue_on(at, at->fields->gt)->killed_ns = at->event->time_ns;
		queue_on(at, ABSENT)->killed_ns = at->event->time_ns;
	} else if (at->event->kind == XE_QUEUE_RESET) {
		/* The firmware resets a killed queue that does not yield the engine at once. */
		add_queue_failure(at, FAILURE_QUEUE_RESET)->is_cleanup = was_killed;
	} else {
		add_queue_failure(at, FAILURE_QUEUE_FAULT);
	}
}

void xe_handle(struct xe *xe, struct jobs *jobs, struct failures *failures, struct capture *capture,
	       const struct kernel_event *event)
{
	const struct handling at = { xe, jobs, failures, capture, event, &event->fields.xe };

	xe->has_events = true;
	switch ((enum xe_kind)event->kind) {
	case XE_FENCE_CREATE:
		*pointed_fence(&at) =
			(struct xe_fence){ at.fields->context, at.fields->seqno, NONE, 1 };
		note_made_fence(xe, event->task.tid, at.fields->context, at.fields->seqno);
		break;
	case XE_FENCE_SIGNAL:
		handle_signal(&at);
		break;
	case XE_JOB_EXEC:
		jobs_note_exec(jobs, event->task.tid, file_job(&at, REQUEST_ADD));
		break;
	case XE_JOB_RUN:
		collect_note(capture, file_job(&at, REQUEST_SUBMIT), REQUEST_EXECUTE, event);
		break;
	case XE_JOB_FREE:
		file_job(&at, REQUEST_RETIRE);
		break;
	case XE_JOB_ERROR:
		handle_error(&at);
		break;
	case XE_JOB_TIMEOUT:
		handle_timeout(&at);
		break;
	case XE_JOB_BAN:
		add_failure(&at, FAILURE_QUEUE_BAN, file_job(&at, REQUEST_MENTION));
		break;
	case XE_QUEUE_START:
		handle_queue_start(&at);
		break;
	case XE_QUEUE_CREATE:
	case XE_QUEUE_KILL:
	case XE_QUEUE_RESET:
	case XE_QUEUE_FAULT:
		handle_queue(&at);
		break;
	case XE_TLB_TIMEOUT:
		add_failure(&at, FAILURE_TLB_TIMEOUT, NONE);
		break;
	}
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
		note_made_fence(xe, event->task.tid, fence->context, fence->seqno);
}

void xe_free(struct xe *xe)
{
	vec_free(&xe->fences);
	vec_free(&xe->queues);
	vec_free(&xe->endings);
	map_free(&xe->fences_by_pointer);
	map_free(&xe->fences_by_thread);
	map_free(&xe->queue_index);
	map_free(&xe->engines_by_context);
	map_free(&xe->gts_by_timeline);
	map_free(&xe->widths_by_timeline);
}
