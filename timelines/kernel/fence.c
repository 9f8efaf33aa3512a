#include "timelines/kernel/fence.h"

#include "timelines/kernel/collect.h"
#include "timelines/kernel/dependencies.h"

/* More requests than can be in flight when a capture begins, whose contexts are not known yet. */
#define MOST_UNATTRIBUTED_FENCES 4096

enum fence_driver fence_driver(const struct fence_fields *fence)
{
	struct text driver = fence->driver;

	/* From Linux 5.6 i915 gives its PCI address, "0000:00:02.0", as xe does. */
	if ((driver.length >= strlen("0000:00:02.0") && text_end(driver)[-2] == '.' &&
	     text_end(driver)[-5] == ':') ||
	    text_equal(driver, TEXT("i915")) || text_equal(driver, TEXT("xe")))
		return DRIVER_INTEL;
	if (text_equal(driver, TEXT("drm_sched")))
		return DRIVER_SCHEDULER;
	return text_starts_with(driver, TEXT("detached")) ? DRIVER_DETACHED : DRIVER_OTHER;
}

enum request_event fence_request_event(const struct kernel_event *event)
{
	static const enum request_event request_events[] = {
		[FENCE_INIT] = REQUEST_FENCE_INIT,
		[FENCE_ENABLE_SIGNAL] = REQUEST_FENCE_LISTEN,
		[FENCE_SIGNALED] = REQUEST_FENCE_SIGNAL,
		[FENCE_WAIT_START] = REQUEST_FENCE_WAIT_BEGIN,
		[FENCE_WAIT_END] = REQUEST_FENCE_WAIT_END,
	};

	return request_events[event->kind];
}

/* i915 names a client's timeline "comm[pid]" or "comm[pid]/handle", and its own "[i915]". */
static void note_owner(struct capture *capture, const struct fence_fields *fence)
{
	const char *bracket = memrchr(fence->timeline.at, '[', fence->timeline.length);
	struct kernel_task owner = { fence->timeline, NONE, NONE };
	uint32_t task;
	uint64_t pid;

	if (!bracket)
		return;
	if (bracket > fence->timeline.at && is_digit(bracket[1]) &&
	    *scan_decimal(bracket + 1, &pid) == ']')
		owner = (struct kernel_task){ text_between(fence->timeline.at, bracket), pid,
					      NONE };
	else if (!text_equal(fence->timeline, TEXT("[i915]")))
		return;
	task = capture_task(capture, &owner);
	*map_put(&capture->fence_owners, (uint32_t)fence->context) = task;
}

/* The probe reads a struct at fixed offsets, so on another kernel its values may be anything. */
static bool probe_fits(const struct request *request, int64_t time_ns)
{
	return time_ns <= min_i64(request->signal_ns, request->bound_ns) &&
	       (request->add_ns == NEVER || time_ns >= request->add_ns - CLOCK_SKEW_NS);
}

static bool note_if_known(struct capture *capture, const struct kernel_event *event,
			  enum request_event kind, uint32_t context, uint32_t seqno)
{
	uint32_t request = collect_find(
		capture, &(struct sighting){ event, kind, ANY_DEVICE, context, seqno });

	if (request == NONE || (kind == REQUEST_SUBMIT_PROBE &&
				!probe_fits(&capture->requests.at[request], event->time_ns)))
		return false;
	collect_note(capture, request, kind, event);
	return true;
}

void fence_note(struct capture *capture, const struct kernel_event *event, enum request_event kind,
		uint32_t context, uint32_t seqno)
{
	if (kind != REQUEST_FENCE_INIT && note_if_known(capture, event, kind, context, seqno))
		return;
	if (kind != REQUEST_FENCE_WAIT_BEGIN && kind != REQUEST_FENCE_WAIT_END)
		*vec_push(&capture->early_fences) =
			(struct early_fence){ event->time_ns, context, seqno, kind };
}

static bool may_be_a_request(struct capture *capture, const struct fence_fields *fence)
{
	enum fence_driver driver = fence_driver(fence);

	return driver == DRIVER_INTEL ||
	       map_get(&capture->timeline_index, (uint32_t)fence->context) != NONE ||
	       (driver == DRIVER_DETACHED &&
		capture->unattributed_fences++ < MOST_UNATTRIBUTED_FENCES);
}

void fence_handle(struct capture *capture, const struct kernel_event *event)
{
	const struct fence_fields *fence = &event->fields.fence;

	dependencies_watch_fence(capture, event);
	if (!may_be_a_request(capture, fence))
		return;
	if (event->kind == FENCE_INIT)
		note_owner(capture, fence);
	fence_note(capture, event, fence_request_event(event), fence->context, fence->seqno);
}

void fence_settle(struct capture *capture)
{
	/* The kernel's own requests are known only as fences until they are retired. */
	struct map unknown = { 0 };
	struct kernel_event event = { 0 };
	int64_t stray_probes = 0;

	vec_for_each(fence, &capture->early_fences) {
		uint64_t key = map_key(fence->context, fence->seqno);

		event.time_ns = fence->time_ns;
		if (note_if_known(capture, &event, fence->kind, fence->context, fence->seqno))
			continue;
		if (fence->kind == REQUEST_FENCE_INIT)
			*map_put(&unknown, key) = 0;
		stray_probes +=
			fence->kind == REQUEST_SUBMIT_PROBE && map_get(&unknown, key) == NONE;
	}
	finding_count(capture->store, FINDING_STRAY_PROBES, stray_probes);
	map_free(&unknown);
	vec_free(&capture->early_fences);
}
