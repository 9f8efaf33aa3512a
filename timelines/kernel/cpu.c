#include "timelines/kernel/cpu.h"

#include "timelines/kernel/collect.h"

/* A fence's callbacks, and the waking of those who wait for a flip, follow within this. */
#define MOST_WAKING_NS (30 * NS_PER_US)

static uint32_t task_of(struct cpu_log *log, struct capture *capture, struct text name,
			uint32_t tid)
{
	uint32_t *task;

	if (!tid || tid == NONE)
		return NONE;
	task = map_put(&log->tasks, tid);
	if (*task == NONE ||
	    !text_equal(name, names_text(&capture->store->names, capture->tasks.at[*task].name)))
		*task = capture_task(capture, &(struct kernel_task){ name, tid, NONE });
	return *task;
}

static struct waking *waking_on(struct cpu_log *log, uint16_t cpu)
{
	while (log->wakings.count <= cpu)
		*vec_push(&log->wakings) = (struct waking){ 0 };
	return &log->wakings.at[cpu];
}

static enum cpu_entry_kind switch_kind(uint64_t state)
{
	if (state & TASK_HAS_EXITED)
		return SWITCH_EXIT;
	if (state == TASK_IS_UNINTERRUPTIBLE)
		return SWITCH_STALL;
	/* A preempted task has one bit above these, whose place varies by kernel. */
	return state & UINT8_MAX ? SWITCH_SLEEP : SWITCH_PREEMPT;
}

static void name_waker(struct cpu_log *log, struct capture *capture,
		       const struct kernel_event *event, struct cpu_entry *entry)
{
	struct waking *waking = waking_on(log, event->cpu);

	if (waking->kind && event->time_ns - waking->time_ns <= MOST_WAKING_NS) {
		entry->kind = waking->kind;
		entry->other = waking->subject;
		waking->time_ns = event->time_ns;
	} else if (event->context != CONTEXT_INTERRUPT) {
		/* The name before the time may be cut, or longer than the scheduler's. */
		entry->other = map_get(&log->tasks, event->task.tid);
		if (entry->other == NONE)
			entry->other = task_of(log, capture, event->task.name, event->task.tid);
		if (entry->other != NONE)
			entry->kind = event->context == CONTEXT_TASK ? WAKE_BY_TASK
								     : WAKE_BY_TASK_OR_INTERRUPT;
	}
}

void cpu_handle(struct cpu_log *log, struct capture *capture, const struct kernel_event *event)
{
	const struct cpu_fields *fields = &event->fields.cpu;
	struct cpu_entry entry = { event->time_ns, NONE, NONE, event->cpu, WAKE_BY_INTERRUPT };

	if (fields->tid == ABSENT || (event->kind == CPU_SWITCH && fields->previous_tid == ABSENT))
		return;
	entry.task = task_of(log, capture, fields->name, fields->tid);
	if (event->kind == CPU_SWITCH) {
		entry.kind = switch_kind(fields->previous_state);
		entry.other = task_of(log, capture, fields->previous_name, fields->previous_tid);
		if (entry.other != NONE && event->task.pid != NONE)
			capture->tasks.at[entry.other].pid = event->task.pid;
		waking_on(log, event->cpu)->kind = SWITCH_PREEMPT;
	} else if (entry.task == NONE) {
		return;
	} else {
		name_waker(log, capture, event, &entry);
	}
	log->is_unordered |= log->entries.count && entry.time_ns < vec_last(&log->entries)->time_ns;
	*vec_push_bulk(&log->entries) = entry;
}

/* i915 also signals a request that nobody listens to, when a thread that passes by retires it. */
static bool may_wake(const struct capture *capture, uint32_t request)
{
	return !capture->has_i915 || !has_kind(capture->seen, REQUEST_FENCE_LISTEN) ||
	       has_kind(capture->requests.at[request].seen, REQUEST_FENCE_LISTEN);
}

static uint32_t signalled_request(const struct capture *capture, const struct kernel_event *event)
{
	const union kernel_fields *fields = &event->fields;
	bool is_xe = event->subsystem == SUBSYSTEM_XE && event->kind == XE_FENCE_SIGNAL;

	if (!is_xe && (event->subsystem != SUBSYSTEM_FENCE || event->kind != FENCE_SIGNALED))
		return NONE;
	return collect_find(capture,
			    &(struct sighting){ event, REQUEST_FENCE_SIGNAL, ANY_DEVICE,
						is_xe ? fields->xe.context : fields->fence.context,
						is_xe ? fields->xe.seqno : fields->fence.seqno });
}

void cpu_watch(struct cpu_log *log, const struct capture *capture, const struct kernel_event *event,
	       uint32_t delivered)
{
	uint32_t signalled = signalled_request(capture, event);
	struct waking *waking = waking_on(log, event->cpu);
	/* One signal leads to others: of the scheduler's fence, a chain or an array. */
	bool may_follow_signal =
		(event->subsystem == SUBSYSTEM_FENCE && event->kind == FENCE_SIGNALED) ||
		(event->subsystem == SUBSYSTEM_SCHEDULER && event->kind == SCHEDULER_DONE) ||
		(event->subsystem == SUBSYSTEM_I915 && event->kind == I915_NOTIFY);

	if (delivered != NONE)
		*waking = (struct waking){ event->time_ns, delivered, WAKE_BY_DISPLAY };
	else if (signalled != NONE && may_wake(capture, signalled))
		*waking = (struct waking){ event->time_ns, signalled, WAKE_BY_REQUEST };
	else if (!may_follow_signal)
		waking->kind = SWITCH_PREEMPT;
}

void cpu_settle(struct cpu_log *log)
{
	if (log->is_unordered)
		vec_sort_by(&log->entries, time_ns);
}

void cpu_free(struct cpu_log *log)
{
	vec_free(&log->entries);
	vec_free(&log->wakings);
	map_free(&log->tasks);
}
