#include "timelines/kernel/collect.h"

#include "base/units.h"

/* Two CPUs' clocks can disagree by this much, which may swap the adds of neighbouring requests. */
#define CLOCK_SKEW_NS (20 * NS_PER_US)
/* A finished request may still be logged as going into a port for this long. */
#define AFTERLIFE_NS (2 * NS_PER_MS)
#define NAMESAKES_SEARCHED 8

/* The evidence for who owns a timeline, worst first. The kernel itself adds some requests. */
enum owner_rank {
	OWNER_BY_ADD = 1,
	OWNER_BY_QUEUE,
	OWNER_BY_FENCE
};

static uint32_t engine_of(struct capture *capture, const struct kernel_event *event)
{
	bool is_ring = event->present & FIELD_BIT(RING);
	uint16_t instance = event->fields[is_ring ? FIELD_RING : FIELD_INSTANCE];

	/* The field was 8 bits wide until Linux 5.6. */
	if (instance == (uint8_t)VIRTUAL_INSTANCE)
		instance = VIRTUAL_INSTANCE;
	return capture_engine(capture, (struct engine_id){ event->fields[FIELD_DEVICE],
							   event->fields[FIELD_CLASS], instance,
							   .is_ring = is_ring });
}

/* Seqnos only go forwards, so an add that goes back belongs to a new context with the old id. */
static bool starts_over(const struct capture *capture, uint32_t index,
			const struct kernel_event *event)
{
	const struct timeline *timeline = &capture->timelines.at[index];
	uint32_t seqno = event->fields[FIELD_SEQNO], known;

	if (event->time_ns <= timeline->added_ns ||
	    timeline_order(timeline, seqno) > timeline->added_order)
		return false;
	known = capture_find_request(capture, index, seqno);
	if (known != NONE && has_kind(capture->requests.at[known].seen, event->kind))
		return true;
	return timeline_order(timeline, seqno) < timeline->added_order &&
	       event->time_ns > timeline->added_ns + CLOCK_SKEW_NS;
}

static void claim(struct capture *capture, struct timeline *timeline,
		  const struct kernel_event *event)
{
	enum owner_rank rank = event->kind == KERNEL_QUEUE ? OWNER_BY_QUEUE : OWNER_BY_ADD;
	uint32_t named = map_get(&capture->fence_owners, (uint32_t)timeline->id);

	if (timeline->owner_rank < OWNER_BY_FENCE && named != NONE) {
		/* The same thread's own line may give its process too. */
		capture_task(capture, &event->task);
		timeline->owner = named;
		timeline->owner_rank = OWNER_BY_FENCE;
	} else if (timeline->owner_rank < rank &&
		   (event->task.name.length || event->task.tid != NONE)) {
		timeline->owner = capture_task(capture, &event->task);
		timeline->owner_rank = event->task.name.length ? rank : 0;
	}
}

static uint32_t added_request(struct capture *capture, uint32_t index,
			      const struct kernel_event *event)
{
	struct timeline *timeline;
	uint32_t request;
	int64_t order;

	if (starts_over(capture, index, event))
		index = capture_reuse_timeline(capture, index);
	request = capture_request(capture, index, event->fields[FIELD_SEQNO]);
	timeline = &capture->timelines.at[index];
	order = timeline_order(timeline, event->fields[FIELD_SEQNO]);
	if (timeline->added_ns == NEVER || order >= timeline->added_order) {
		timeline->added_order = order;
		timeline->added_ns = event->time_ns;
	}
	claim(capture, timeline, event);
	return request;
}

/*
 * The request that an event means, among the timelines with its id, newest first: one that still
 * lacks such an event is preferred. Fence events name no device. Returns NONE if there is none.
 */
static uint32_t known_request(const struct capture *capture, const struct kernel_event *event)
{
	uint32_t index = map_get(&capture->timeline_index, event->fields[FIELD_CONTEXT]),
		 found = NONE;
	bool is_fence = event->kind >= KERNEL_FENCE_INIT;

	for (int tries = 0; index != NONE && tries < NAMESAKES_SEARCHED; tries++) {
		const struct timeline *timeline = &capture->timelines.at[index];
		uint32_t request = capture_find_request(capture, index, event->fields[FIELD_SEQNO]);

		index = timeline->same_id;
		if (request == NONE ||
		    (!is_fence && (timeline->id != event->context ||
				   timeline->device != event->fields[FIELD_DEVICE])))
			continue;
		if (found != NONE && has_kind(capture->requests.at[request].seen, KERNEL_RETIRE))
			continue;
		if (!is_fence || !has_kind(capture->requests.at[request].seen, event->kind))
			return request;
		found = found == NONE ? request : found;
	}
	return found;
}

/* A request that has long been over cannot be submitted: this is a new context with the old id. */
static bool outlives(const struct request *request, const struct kernel_event *event)
{
	return event->kind >= KERNEL_SUBMIT && event->kind <= KERNEL_IN &&
	       event->time_ns - AFTERLIFE_NS > min_i64(request->bound_ns, request->signal_ns);
}

uint32_t collect_request(struct capture *capture, const struct kernel_event *event)
{
	uint32_t request = event->kind > KERNEL_ADD ? known_request(capture, event) : NONE,
		 timeline;

	if (request != NONE && !outlives(&capture->requests.at[request], event))
		return request;
	timeline = capture_timeline(capture, event->fields[FIELD_DEVICE], event->context);
	if (request != NONE && capture->requests.at[request].timeline == timeline)
		timeline = capture_reuse_timeline(capture, timeline);
	if (event->kind <= KERNEL_ADD)
		return added_request(capture, timeline, event);
	return capture_request(capture, timeline, event->fields[FIELD_SEQNO]);
}

bool collect_is_stray(struct capture *capture, const struct kernel_event *event)
{
	uint32_t index = map_get(&capture->timeline_index, event->fields[FIELD_CONTEXT]);
	const struct timeline *timeline;

	if (event->kind > KERNEL_WAIT_END || index == NONE)
		return false;
	if (event->kind <= KERNEL_ADD)
		return starts_over(capture, index, event);
	timeline = &capture->timelines.at[index];
	return known_request(capture, event) == NONE && timeline->members.count &&
	       timeline_order(timeline, event->fields[FIELD_SEQNO]) <
		       vec_last(&timeline->members)->key;
}

static void add_step(step_vec *steps, const struct kernel_event *event, uint32_t subject,
		     uint32_t value)
{
	*vec_push(steps) = (struct step){ event->time_ns, subject, value, event->kind };
}

static void note_handover(struct request *request, enum kernel_event_kind kind, int64_t time_ns)
{
	request->handed_ns = min_i64(request->handed_ns, time_ns);
	/*
	 * From Linux 5.4 an in repeats whenever the ports are rewritten, so an execute says more.
	 */
	if (kind == KERNEL_EXECUTE || !has_kind(request->seen, KERNEL_EXECUTE)) {
		request->handed_again |= has_kind(request->seen, kind);
		request->last_handed_ns = max_i64(request->last_handed_ns, time_ns);
	}
}

static void note_port_event(struct kernel_engine *engine, struct request *request, uint32_t index,
			    const struct kernel_event *event)
{
	uint32_t completed =
		event->present & FIELD_BIT(COMPLETED) ? !!event->fields[FIELD_COMPLETED] : NONE;

	if (event->kind == KERNEL_IN) {
		request->in_ns = min_i64(request->in_ns, event->time_ns);
		add_step(&engine->ports, event, index, event->fields[FIELD_PORT]);
		return;
	}
	engine->has_outs = true;
	add_step(&engine->ports, event, index, completed);
	if (!completed)
		request->unfinished_ns = max_i64(request->unfinished_ns, event->time_ns);
}

void collect_note(struct capture *capture, uint32_t index, enum kernel_event_kind kind,
		  const struct kernel_event *event)
{
	struct request *request = &capture->requests.at[index];
	int64_t time_ns = event->time_ns;

	switch (kind) {
	case KERNEL_FENCE_INIT:
		/* The kernel's own requests have no other beginning. */
		if (request->add_ns == NEVER)
			request->add_ns = time_ns;
		break;
	case KERNEL_QUEUE:
	case KERNEL_ADD:
		if (!has_kind(request->seen, KERNEL_ADD))
			request->add_ns = time_ns;
		break;
	case KERNEL_SUBMIT:
		request->submit_ns = min_i64(request->submit_ns, time_ns);
		break;
	case KERNEL_IN:
	case KERNEL_EXECUTE:
		note_handover(request, kind, time_ns);
		break;
	case KERNEL_RETIRE:
		request->bound_ns = min_i64(request->bound_ns, time_ns);
		break;
	case KERNEL_FENCE_SIGNAL:
		request->signal_ns = min_i64(request->signal_ns, time_ns);
		break;
	case KERNEL_WAIT_BEGIN:
	case KERNEL_WAIT_END:
	case KERNEL_FENCE_WAIT_BEGIN:
	case KERNEL_FENCE_WAIT_END:
		add_step(&capture->wait_steps, event, index, capture_task(capture, &event->task));
		break;
	default:
		break;
	}
	request->seen |= 1U << kind;
	capture->seen |= 1U << kind;
	capture->start_ns = min_i64(capture->start_ns, time_ns);
	capture->end_ns = max_i64(capture->end_ns, time_ns);
}

static void collect_request_event(struct capture *capture, const struct kernel_event *event)
{
	uint32_t index = collect_request(capture, event), engine = engine_of(capture, event);
	struct request *request = &capture->requests.at[index];

	if (request->engine == NONE || capture->engines.at[engine].id.instance != VIRTUAL_INSTANCE)
		request->engine = engine;
	/* Preemption takes the global number back, so it is the last one that counts. */
	if (event->fields[FIELD_GLOBAL] && event->kind != KERNEL_OUT &&
	    event->time_ns >= request->last_handed_ns)
		request->global = event->fields[FIELD_GLOBAL];
	capture->request_fields |= event->present;
	capture->old_names |= event->flags & KERNEL_OLD_NAME;
	if (event->kind == KERNEL_IN || event->kind == KERNEL_OUT)
		note_port_event(&capture->engines.at[engine], request, index, event);
	collect_note(capture, index, event->kind, event);
}

static void collect_fence_event(struct capture *capture, const struct kernel_event *event)
{
	uint32_t request = event->kind == KERNEL_FENCE_INIT ? NONE : known_request(capture, event);

	if (event->kind == KERNEL_FENCE_INIT && event->task.name.length) {
		uint32_t owner = capture_task(capture, &event->task);

		*map_put(&capture->fence_owners, event->fields[FIELD_CONTEXT]) = owner;
	}
	if (request != NONE) {
		collect_note(capture, request, event->kind, event);
	} else if (event->kind <= KERNEL_FENCE_SIGNAL) {
		*vec_push(&capture->early_fences) =
			(struct early_fence){ event->time_ns, event->fields[FIELD_CONTEXT],
					      event->fields[FIELD_SEQNO], event->kind };
	}
}

void collect_early_fences(struct capture *capture)
{
	vec_for_each(fence, &capture->early_fences) {
		struct kernel_event event = {
			.time_ns = fence->time_ns,
			.kind = fence->kind,
			.fields = { [FIELD_CONTEXT] = fence->context, [FIELD_SEQNO] = fence->seqno }
		};
		uint32_t request = known_request(capture, &event);

		if (request != NONE)
			collect_note(capture, request, fence->kind, &event);
	}
	vec_free(&capture->early_fences);
}

void collect_event(struct capture *capture, const struct kernel_event *event)
{
	if (event->kind <= KERNEL_WAIT_END) {
		collect_request_event(capture, event);
	} else if (event->kind == KERNEL_NOTIFY) {
		uint32_t engine = engine_of(capture, event);

		add_step(&capture->engines.at[engine].notifies, event, event->fields[FIELD_SEQNO],
			 0);
		capture->end_ns = max_i64(capture->end_ns, event->time_ns);
	} else if (event->kind == KERNEL_FREQUENCY) {
		*vec_push(&capture->frequencies) =
			(struct point){ event->time_ns, event->fields[FIELD_AMOUNT] };
	} else {
		collect_fence_event(capture, event);
	}
}
