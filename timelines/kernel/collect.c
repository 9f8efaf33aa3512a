#include "timelines/kernel/collect.h"

#include "base/units.h"

/* A finished request may still be logged as going into a port for this long. */
#define LATE_SUBMIT_NS (2 * NS_PER_MS)
#define MOST_TIMELINES_SEARCHED 8

/* The evidence for who owns a timeline, worst first. The kernel itself adds some requests. */
enum owner_rank {
	OWNER_BY_ADD = 1,
	OWNER_BY_QUEUE,
	OWNER_BY_FENCE
};

static bool is_addition(enum request_event kind)
{
	return kind == REQUEST_QUEUE || kind == REQUEST_ADD;
}

/* Seqnos only go forwards, so an add that goes back belongs to a new context with the old id. */
static bool starts_over(const struct capture *capture, uint32_t index,
			const struct sighting *sighting)
{
	const struct timeline *timeline = &capture->timelines.at[index];
	uint32_t seqno = sighting->seqno, known;

	if (sighting->event->time_ns <= timeline->added_ns ||
	    timeline_order(timeline, seqno) > timeline->added_order)
		return false;
	known = capture_find_request(capture, index, seqno);
	if (known != NONE && has_kind(capture->requests.at[known].seen, sighting->kind))
		return true;
	return timeline_order(timeline, seqno) < timeline->added_order &&
	       sighting->event->time_ns > timeline->added_ns + CLOCK_SKEW_NS;
}

static void claim(struct capture *capture, struct timeline *timeline,
		  const struct sighting *sighting)
{
	const struct kernel_task *task = &sighting->event->task;
	enum owner_rank rank = sighting->kind == REQUEST_QUEUE ? OWNER_BY_QUEUE : OWNER_BY_ADD;
	uint32_t named = map_get(&capture->fence_owners, (uint32_t)timeline->id);

	if (timeline->owner_rank < OWNER_BY_FENCE && named != NONE) {
		/* The same thread's own line may give its process too. */
		capture_task(capture, task);
		timeline->owner = named;
		timeline->owner_rank = OWNER_BY_FENCE;
	} else if (timeline->owner_rank < rank && (task->name.length || task->tid != NONE)) {
		timeline->owner = capture_task(capture, task);
		timeline->owner_rank = task->name.length ? rank : 0;
	}
}

static uint32_t gpu_user(struct capture *capture, const struct kernel_event *event)
{
	uint32_t task = capture_task(capture, &event->task);

	capture->tasks.at[task].uses_gpu = true;
	return task;
}

static uint32_t added_request(struct capture *capture, uint32_t index,
			      const struct sighting *sighting)
{
	struct timeline *timeline;
	uint32_t request;
	int64_t order;

	if (starts_over(capture, index, sighting))
		index = capture_reuse_timeline(capture, index);
	request = capture_request(capture, index, sighting->seqno);
	timeline = &capture->timelines.at[index];
	order = timeline_order(timeline, sighting->seqno);
	if (timeline->added_ns == NEVER || order >= timeline->added_order) {
		timeline->added_order = order;
		timeline->added_ns = sighting->event->time_ns;
	}
	claim(capture, timeline, sighting);
	if (capture->requests.at[request].submitter == NONE)
		capture->requests.at[request].submitter = gpu_user(capture, sighting->event);
	return request;
}

/*
 * Looks through the timelines with the context's id, newest first. For an event that names no
 * device, a request that still lacks such an event is preferred.
 */
uint32_t collect_find(const struct capture *capture, const struct sighting *sighting)
{
	uint32_t index = map_get(&capture->timeline_index, (uint32_t)sighting->context),
		 found = NONE;
	bool any_device = sighting->device == ANY_DEVICE;

	for (int tries = 0; index != NONE && tries < MOST_TIMELINES_SEARCHED; tries++) {
		const struct timeline *timeline = &capture->timelines.at[index];
		uint32_t request = capture_find_request(capture, index, sighting->seqno);

		index = timeline->same_id;
		if (request == NONE || (!any_device && (timeline->id != sighting->context ||
							timeline->device != sighting->device)))
			continue;
		if (found != NONE && has_kind(capture->requests.at[request].seen, REQUEST_RETIRE))
			continue;
		if (!any_device || !has_kind(capture->requests.at[request].seen, sighting->kind))
			return request;
		found = found == NONE ? request : found;
	}
	return found;
}

/* A request that has long been over cannot be submitted: this is a new context with the old id. */
static bool is_long_over(const struct request *request, const struct sighting *sighting)
{
	return (sighting->kind == REQUEST_SUBMIT || sighting->kind == REQUEST_EXECUTE ||
		sighting->kind == REQUEST_IN) &&
	       sighting->event->time_ns - LATE_SUBMIT_NS >
		       min_i64(request->bound_ns, request->signal_ns);
}

uint32_t collect_request(struct capture *capture, const struct sighting *sighting)
{
	uint32_t request = is_addition(sighting->kind) ? NONE : collect_find(capture, sighting),
		 timeline;

	if (request != NONE && !is_long_over(&capture->requests.at[request], sighting))
		return request;
	timeline = capture_timeline(capture, sighting->device, sighting->context);
	if (request != NONE && capture->requests.at[request].timeline == timeline)
		timeline = capture_reuse_timeline(capture, timeline);
	if (is_addition(sighting->kind))
		return added_request(capture, timeline, sighting);
	return capture_request(capture, timeline, sighting->seqno);
}

bool collect_is_stray(const struct capture *capture, const struct sighting *sighting)
{
	uint32_t index = map_get(&capture->timeline_index, (uint32_t)sighting->context);
	const struct timeline *timeline;

	if (index == NONE)
		return false;
	if (is_addition(sighting->kind))
		return starts_over(capture, index, sighting);
	timeline = &capture->timelines.at[index];
	return collect_find(capture, sighting) == NONE && timeline->members.count &&
	       timeline_order(timeline, sighting->seqno) < vec_last(&timeline->members)->key;
}

static void note_handover(struct request *request, enum request_event kind, int64_t time_ns)
{
	request->handed_ns = min_i64(request->handed_ns, time_ns);
	/*
	 * From Linux 5.4 an in repeats whenever the ports are rewritten, so an execute says more.
	 */
	if (kind != REQUEST_IN || !has_kind(request->seen, REQUEST_EXECUTE)) {
		request->handed_again |= has_kind(request->seen, kind);
		request->last_handed_ns = max_i64(request->last_handed_ns, time_ns);
	}
}

void collect_note(struct capture *capture, uint32_t index, enum request_event kind,
		  const struct kernel_event *event)
{
	struct request *request = &capture->requests.at[index];
	int64_t time_ns = event->time_ns;

	switch (kind) {
	case REQUEST_FENCE_INIT:
		/* The kernel's own requests have no other beginning. */
		if (request->add_ns == NEVER)
			request->add_ns = time_ns;
		break;
	case REQUEST_QUEUE:
	case REQUEST_ADD:
		if (!has_kind(request->seen, REQUEST_ADD))
			request->add_ns = time_ns;
		break;
	case REQUEST_SUBMIT:
		request->submit_ns = min_i64(request->submit_ns, time_ns);
		break;
	case REQUEST_IN:
	case REQUEST_EXECUTE:
	case REQUEST_SUBMIT_PROBE:
		note_handover(request, kind, time_ns);
		break;
	case REQUEST_RETIRE:
		request->bound_ns = min_i64(request->bound_ns, time_ns);
		break;
	case REQUEST_FENCE_LISTEN:
		request->listen_ns = min_i64(request->listen_ns, time_ns);
		break;
	case REQUEST_FENCE_SIGNAL:
		request->signal_ns = min_i64(request->signal_ns, time_ns);
		break;
	case REQUEST_WAIT_BEGIN:
	case REQUEST_WAIT_END:
	case REQUEST_FENCE_WAIT_BEGIN:
	case REQUEST_FENCE_WAIT_END:
		*vec_push(&capture->wait_moments) =
			(struct moment){ time_ns, index, gpu_user(capture, event), kind };
		break;
	default:
		break;
	}
	add_kind(&request->seen, kind);
	add_kind(&capture->seen, kind);
	capture->start_ns = min_i64(capture->start_ns, time_ns);
	capture->end_ns = max_i64(capture->end_ns, time_ns);
}
