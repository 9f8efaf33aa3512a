#include "parsers/kernel/catalog.h"

#include <stddef.h>

#define AT(member) offsetof(union kernel_fields, member)
#define FIELDS(rows) rows, ARRAY_SIZE(rows)
#define NEEDS(...) ((const size_t[]){ __VA_ARGS__, SIZE_MAX })

static const struct tracepoint_field log_fields[] = {
	{ "", AT(log.process), FIELD_TEXT },
	{ "", AT(log.engine), FIELD_TEXT },
};

static const struct tracepoint_field i915_fields[] = {
	{ "dev", AT(i915.device), FIELD_DEVICE },
	{ "ring", AT(i915.ring) },
	{ "engine", AT(i915.class), FIELD_PAIR },
	{ "class", AT(i915.class) },
	{ "instance", AT(i915.instance) },
	{ "hw_id", AT(i915.hw_id) },
	{ "ctx", AT(i915.context) },
	{ "seqno", AT(i915.seqno) },
	{ "global", AT(i915.global) },
	{ "global_seqno", AT(i915.global) },
	{ "port", AT(i915.port) },
	{ "completed", AT(i915.completed) },
	{ "new_freq", AT(i915.frequency_mhz) },
	{ "freq", AT(i915.frequency_mhz) },
};

static const struct tracepoint_field i915_guc_fields[] = {
	{ "guc_id", AT(i915_guc.guc_id) },
};

static const struct tracepoint_field fence_fields[] = {
	{ "driver", AT(fence.driver), FIELD_TEXT },
	{ "timeline", AT(fence.timeline), FIELD_TEXT },
	{ "context", AT(fence.context) },
	{ "seqno", AT(fence.seqno) },
};

/* These are the names in the record. SYNTAX_SCHEDULER prints them otherwise. */
static const struct tracepoint_field scheduler_fields[] = {
	{ "name", AT(scheduler.ring), FIELD_TEXT },
	{ "dev", AT(scheduler.device), FIELD_DEVICE },
	{ "client_id", AT(scheduler.client) },
	{ "id", AT(scheduler.id) },
	{ "fence", AT(scheduler.fence), FIELD_POINTER },
	{ "fence_context", AT(scheduler.context) },
	{ "fence_seqno", AT(scheduler.seqno) },
	{ "ctx", AT(scheduler.dependency_context) },
	{ "seqno", AT(scheduler.dependency_seqno) },
};

static const struct tracepoint_field xe_fields[] = {
	{ "dev", AT(xe.device), FIELD_DEVICE },
	{ "gt", AT(xe.gt) },
	{ "gt_id", AT(xe.gt) },
	{ "guc_id", AT(xe.guc_id) },
	{ "", AT(xe.class), FIELD_PAIR }, /* a queue's "class:0xmask" has no key */
	{ "class", AT(xe.class) },
	{ "logical_mask", AT(xe.mask) },
	{ "width", AT(xe.width) },
	{ "guc_state", AT(xe.guc_state) },
	{ "flags", AT(xe.flags) },
	{ "ctx", AT(xe.context) },
	{ "fence", AT(xe.fence), FIELD_POINTER },
	{ "seqno", AT(xe.seqno) },
	{ "lrc_seqno", AT(xe.lrc_seqno) },
	{ "error", AT(xe.error) },
};

static const struct tracepoint_field cpu_fields[] = {
	{ "next_comm", AT(cpu.name), FIELD_TEXT },
	{ "comm", AT(cpu.name), FIELD_TEXT },
	{ "prev_comm", AT(cpu.previous_name), FIELD_TEXT },
	{ "next_pid", AT(cpu.tid) },
	{ "pid", AT(cpu.tid) },
	{ "prev_pid", AT(cpu.previous_tid) },
	{ "prev_state", AT(cpu.previous_state) },
};

static const struct tracepoint_field display_fields[] = {
	{ "crtc", AT(display.crtc) },
	{ "pipe", AT(display.crtc) },
	{ "pipe_name", AT(display.pipe_name) }, /* either is printed as "pipe A" */
	{ "seq", AT(display.sequence) },
	{ "frame", AT(display.sequence) },
	{ "file", AT(display.file), FIELD_POINTER },
};

static const struct tracepoint_field marker_fields[] = {
	{ "buf", AT(marker.name), FIELD_TEXT },
};

struct subsystem subsystems[SUBSYSTEM_COUNT] = {
	[SUBSYSTEM_LOG] = { FIELDS(log_fields), SYNTAX_LOG },
	[SUBSYSTEM_I915] = { FIELDS(i915_fields) },
	[SUBSYSTEM_I915_GUC] = { FIELDS(i915_guc_fields) },
	[SUBSYSTEM_FENCE] = { FIELDS(fence_fields), SYNTAX_FENCE },
	[SUBSYSTEM_SCHEDULER] = { FIELDS(scheduler_fields), SYNTAX_SCHEDULER },
	[SUBSYSTEM_XE] = { FIELDS(xe_fields) },
	[SUBSYSTEM_CPU] = { FIELDS(cpu_fields), SYNTAX_CPU },
	[SUBSYSTEM_DISPLAY] = { FIELDS(display_fields), SYNTAX_DISPLAY },
	[SUBSYSTEM_MARKER] = { FIELDS(marker_fields), SYNTAX_MARKER },
};

#define REQUEST_NEEDS NEEDS(AT(i915.context), AT(i915.seqno))
#define FENCE_NEEDS NEEDS(AT(fence.context), AT(fence.seqno))
#define XE_FENCE_NEEDS NEEDS(AT(xe.context), AT(xe.seqno))
#define XE_JOB_NEEDS NEEDS(AT(xe.seqno), AT(xe.guc_id))
#define XE_QUEUE_NEEDS NEEDS(AT(xe.class), AT(xe.mask), AT(xe.guc_id))

/* i915 had "gem" in its names until Linux 4.17. */
#define REQUEST(name, kind, needs)                                          \
	{ "i915_request_" name, SUBSYSTEM_I915, kind, needs },              \
	{                                                                   \
		"i915_gem_request_" name, SUBSYSTEM_I915, kind, needs, true \
	}

static const struct tracepoint tracepoints[] = {
	{ "console", SUBSYSTEM_LOG, LOG_OTHER },

	REQUEST("queue", I915_QUEUE, REQUEST_NEEDS),
	REQUEST("add", I915_ADD, REQUEST_NEEDS),
	REQUEST("submit", I915_SUBMIT, REQUEST_NEEDS),
	REQUEST("execute", I915_EXECUTE, REQUEST_NEEDS),
	REQUEST("in", I915_IN, NEEDS(AT(i915.context), AT(i915.seqno), AT(i915.port))),
	REQUEST("out", I915_OUT, REQUEST_NEEDS),
	REQUEST("retire", I915_RETIRE, REQUEST_NEEDS),
	REQUEST("wait_begin", I915_WAIT_BEGIN, REQUEST_NEEDS),
	REQUEST("wait_end", I915_WAIT_END, REQUEST_NEEDS),
	{ "i915_submit", SUBSYSTEM_I915, I915_SUBMIT_PROBE, REQUEST_NEEDS },
	{ "intel_engine_notify", SUBSYSTEM_I915, I915_NOTIFY, NEEDS(AT(i915.seqno)) },
	{ "intel_gpu_freq_change", SUBSYSTEM_I915, I915_FREQUENCY, NEEDS(AT(i915.frequency_mhz)) },

	{ "intel_context_reset", SUBSYSTEM_I915_GUC, I915_GUC_RESET },
	{ "intel_context_ban", SUBSYSTEM_I915_GUC, I915_GUC_BAN },

	{ "dma_fence_init", SUBSYSTEM_FENCE, FENCE_INIT, FENCE_NEEDS },
	{ "dma_fence_enable_signal", SUBSYSTEM_FENCE, FENCE_ENABLE_SIGNAL, FENCE_NEEDS },
	{ "dma_fence_signaled", SUBSYSTEM_FENCE, FENCE_SIGNALED, FENCE_NEEDS },
	{ "dma_fence_wait_start", SUBSYSTEM_FENCE, FENCE_WAIT_START, FENCE_NEEDS },
	{ "dma_fence_wait_end", SUBSYSTEM_FENCE, FENCE_WAIT_END, FENCE_NEEDS },

	{ "drm_sched_job", SUBSYSTEM_SCHEDULER, SCHEDULER_QUEUE },
	{ "drm_run_job", SUBSYSTEM_SCHEDULER, SCHEDULER_RUN },
	{ "drm_sched_process_job", SUBSYSTEM_SCHEDULER, SCHEDULER_DONE,
	  NEEDS(AT(scheduler.fence)) },
	{ "drm_sched_job_wait_dep", SUBSYSTEM_SCHEDULER, SCHEDULER_BLOCKED },
	{ "drm_sched_job_queue", SUBSYSTEM_SCHEDULER, SCHEDULER_QUEUE },
	{ "drm_sched_job_run", SUBSYSTEM_SCHEDULER, SCHEDULER_RUN },
	{ "drm_sched_job_done", SUBSYSTEM_SCHEDULER, SCHEDULER_DONE, NEEDS(AT(scheduler.seqno)) },
	{ "drm_sched_job_unschedulable", SUBSYSTEM_SCHEDULER, SCHEDULER_BLOCKED },
	{ "drm_sched_job_add_dep", SUBSYSTEM_SCHEDULER, SCHEDULER_DEPENDS },

	{ "xe_hw_fence_create", SUBSYSTEM_XE, XE_FENCE_CREATE, XE_FENCE_NEEDS },
	{ "xe_hw_fence_signal", SUBSYSTEM_XE, XE_FENCE_SIGNAL, XE_FENCE_NEEDS },
	{ "xe_sched_job_exec", SUBSYSTEM_XE, XE_JOB_EXEC, XE_JOB_NEEDS },
	{ "xe_sched_job_run", SUBSYSTEM_XE, XE_JOB_RUN, XE_JOB_NEEDS },
	{ "xe_sched_job_free", SUBSYSTEM_XE, XE_JOB_FREE, XE_JOB_NEEDS },
	{ "xe_sched_job_set_error", SUBSYSTEM_XE, XE_JOB_ERROR, XE_JOB_NEEDS },
	{ "xe_sched_job_timedout", SUBSYSTEM_XE, XE_JOB_TIMEOUT, XE_JOB_NEEDS },
	{ "xe_sched_job_ban", SUBSYSTEM_XE, XE_JOB_BAN, XE_JOB_NEEDS },
	{ "xe_exec_queue_create", SUBSYSTEM_XE, XE_QUEUE_CREATE, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_register", SUBSYSTEM_XE, XE_QUEUE_START, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_scheduling_enable", SUBSYSTEM_XE, XE_QUEUE_START, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_submit", SUBSYSTEM_XE, XE_QUEUE_START, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_kill", SUBSYSTEM_XE, XE_QUEUE_KILL, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_reset", SUBSYSTEM_XE, XE_QUEUE_RESET, XE_QUEUE_NEEDS },
	{ "xe_exec_queue_memory_cat_error", SUBSYSTEM_XE, XE_QUEUE_FAULT, XE_QUEUE_NEEDS },
	{ "xe_gt_tlb_invalidation_fence_timeout", SUBSYSTEM_XE, XE_TLB_TIMEOUT },
	{ "xe_tlb_inval_fence_timeout", SUBSYSTEM_XE, XE_TLB_TIMEOUT },

	/* These need no field, since a damaged one says nothing against the requests' events. */
	{ "sched_switch", SUBSYSTEM_CPU, CPU_SWITCH },
	{ "sched_waking", SUBSYSTEM_CPU, CPU_WAKING },
	{ "sched_wakeup", SUBSYSTEM_CPU, CPU_WAKEUP },
	{ "sched_wakeup_new", SUBSYSTEM_CPU, CPU_WAKING },

	{ "drm_vblank_event", SUBSYSTEM_DISPLAY, DISPLAY_VBLANK },
	{ "drm_vblank_event_queued", SUBSYSTEM_DISPLAY, DISPLAY_QUEUED },
	{ "drm_vblank_event_delivered", SUBSYSTEM_DISPLAY, DISPLAY_DELIVERED },
	{ "intel_pipe_update_end", SUBSYSTEM_DISPLAY, DISPLAY_PIPE_UPDATE },
	{ "i915_pipe_update_end", SUBSYSTEM_DISPLAY, DISPLAY_PIPE_UPDATE },

	/* tracefs names the event after the function that wrote it. */
	{ "print", SUBSYSTEM_MARKER, MARKER_NOTE },
	{ "tracing_mark_write", SUBSYSTEM_MARKER, MARKER_NOTE },
};

/* By the name's hash alone: another tracepoint will not share all 64 bits. */
static struct map tracepoints_by_hash;

/* Of an empty slot. A key ends before any control character, so no input can spell this one. */
#define NO_KEY 1

/* Returns false if two keys need the same slot. */
static bool fill_slots(struct subsystem *subsystem, int bits)
{
	struct field_slots *slots = &subsystem->slots;

	slots->shift = 64 - bits;
	slots->at = xreallocarray(slots->at, 1U << bits, sizeof(*slots->at));
	for (size_t i = 0; i < 1U << bits; i++)
		slots->at[i] = (struct field_slot){ NO_KEY };
	for (size_t i = 0; i < subsystem->field_count; i++) {
		const struct tracepoint_field *field = &subsystem->fields[i];
		char name[sizeof(uint64_t)] = { 0 };
		struct field_slot *slot;

		if (field->type == FIELD_TEXT)
			continue;
		memcpy(name, field->name, min_size(strlen(field->name), sizeof(name)));
		slot = catalog_slot(*slots, load_le64(name));
		if (slot->key != NO_KEY && slot->key != load_le64(name))
			return false;
		*slot = (struct field_slot){ load_le64(name), field->offset, field->type };
	}
	return true;
}

static void index_fields(struct subsystem *subsystem)
{
	memset(&subsystem->blank, 0xff, sizeof(subsystem->blank));
	for (size_t i = 0; i < subsystem->field_count; i++)
		if (subsystem->fields[i].type == FIELD_TEXT &&
		    subsystem->fields[i].offset == subsystem->text_count * sizeof(struct text))
			subsystem->blank.texts[subsystem->text_count++] = TEXT("");
	for (int bits = 1; !fill_slots(subsystem, bits); bits++)
		;
}

static __attribute__((constructor)) void index_catalog(void)
{
	for (size_t i = 0; i < SUBSYSTEM_COUNT; i++)
		index_fields(&subsystems[i]);
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		*map_put(&tracepoints_by_hash, text_hash(text_of(tracepoints[i].name))) = i;
}

const struct tracepoint *catalog_find(struct text name)
{
	uint32_t index = map_get(&tracepoints_by_hash, text_hash(name));

	return index == NONE ? NULL : &tracepoints[index];
}
