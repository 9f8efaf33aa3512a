#include "parsers/kernel/tracepoints.h"

#include "base/words.h"
#include "parsers/kernel/fields.h"
#include "parsers/kernel/prefix.h"

/* The timestamp ends within this many bytes of the start of a line, in any layout. */
#define LONGEST_PREFIX 160
/* A colon this near the start may be part of the task's name. */
#define TASK_COLUMN 17

#define FENCE_FIELDS (FIELD_BIT(CONTEXT) | FIELD_BIT(SEQNO))
#define JOB_FIELDS (FIELD_BIT(SEQNO) | FIELD_BIT(GUC_ID))
#define QUEUE_FIELDS (FIELD_BIT(CLASS) | FIELD_BIT(MASK) | FIELD_BIT(GUC_ID))

struct tracepoint {
	const char *name;
	payload_reader_fn *read;
	enum kernel_event_kind kind;
	uint16_t required; /* FIELD_BITs */
	bool by_client;	   /* the task on the CPU is the one whose work it is */
	uint8_t flags;
};

/* i915 had "gem" in its names until Linux 4.17. */
#define REQUEST(name, kind, more_fields, by_client)                                              \
	{ "i915_request_" name, fields_read_pairs, kind, FENCE_FIELDS | (more_fields),           \
	  by_client },                                                                           \
	{                                                                                        \
		"i915_gem_request_" name, fields_read_pairs, kind, FENCE_FIELDS | (more_fields), \
			by_client, KERNEL_OLD_NAME                                               \
	}

static const struct tracepoint tracepoints[] = {
	REQUEST("queue", KERNEL_QUEUE, 0, true),
	REQUEST("add", KERNEL_ADD, 0, true),
	REQUEST("submit", KERNEL_SUBMIT, 0, false),
	REQUEST("execute", KERNEL_EXECUTE, 0, false),
	REQUEST("in", KERNEL_IN, FIELD_BIT(PORT), false),
	REQUEST("out", KERNEL_OUT, 0, false),
	REQUEST("retire", KERNEL_RETIRE, 0, false),
	REQUEST("wait_begin", KERNEL_WAIT_BEGIN, 0, true),
	REQUEST("wait_end", KERNEL_WAIT_END, 0, true),
	{ "intel_engine_notify", fields_read_pairs, KERNEL_NOTIFY, FIELD_BIT(SEQNO) },
	{ "intel_gpu_freq_change", fields_read_pairs, KERNEL_FREQUENCY, FIELD_BIT(AMOUNT) },
	{ "dma_fence_init", fields_read_fence, KERNEL_FENCE_INIT, FENCE_FIELDS, true },
	{ "dma_fence_enable_signal", fields_read_fence, KERNEL_FENCE_LISTEN, FENCE_FIELDS },
	{ "dma_fence_signaled", fields_read_fence, KERNEL_FENCE_SIGNAL, FENCE_FIELDS },
	{ "dma_fence_wait_start", fields_read_fence, KERNEL_FENCE_WAIT_BEGIN, FENCE_FIELDS, true },
	{ "dma_fence_wait_end", fields_read_fence, KERNEL_FENCE_WAIT_END, FENCE_FIELDS, true },
	{ "intel_context_reset", fields_read_pairs, KERNEL_QUEUE_RESET },
	{ "intel_context_ban", fields_read_pairs, KERNEL_QUEUE_BAN },
	{ "xe_hw_fence_create", fields_read_pairs, KERNEL_XE_FENCE_CREATE, FENCE_FIELDS, true },
	{ "xe_hw_fence_signal", fields_read_pairs, KERNEL_XE_FENCE_SIGNAL, FENCE_FIELDS },
	{ "xe_sched_job_exec", fields_read_pairs, KERNEL_XE_EXEC, JOB_FIELDS, true },
	{ "xe_sched_job_run", fields_read_pairs, KERNEL_XE_RUN, JOB_FIELDS },
	{ "xe_sched_job_free", fields_read_pairs, KERNEL_XE_FREE, JOB_FIELDS },
	{ "xe_sched_job_set_error", fields_read_pairs, KERNEL_XE_ERROR, JOB_FIELDS },
	{ "xe_sched_job_timedout", fields_read_pairs, KERNEL_XE_TIMEOUT, JOB_FIELDS },
	{ "xe_sched_job_ban", fields_read_pairs, KERNEL_XE_BAN, JOB_FIELDS },
	{ "xe_exec_queue_create", fields_read_pairs, KERNEL_XE_QUEUE_CREATE, QUEUE_FIELDS },
	{ "xe_exec_queue_register", fields_read_pairs, KERNEL_XE_QUEUE_START, QUEUE_FIELDS },
	{ "xe_exec_queue_scheduling_enable", fields_read_pairs, KERNEL_XE_QUEUE_START,
	  QUEUE_FIELDS },
	{ "xe_exec_queue_submit", fields_read_pairs, KERNEL_XE_QUEUE_START, QUEUE_FIELDS },
	{ "xe_exec_queue_reset", fields_read_pairs, KERNEL_QUEUE_RESET },
	{ "xe_exec_queue_memory_cat_error", fields_read_pairs, KERNEL_QUEUE_RESET },
	{ "drm_sched_job", fields_read_scheduler, KERNEL_SCHEDULER_QUEUE, 0, true },
	{ "drm_run_job", fields_read_scheduler, KERNEL_SCHEDULER_RUN },
	{ "drm_sched_process_job", fields_read_scheduler, KERNEL_SCHEDULER_DONE, FIELD_BIT(FENCE) },
	{ "drm_sched_job_wait_dep", fields_read_scheduler, KERNEL_SCHEDULER_BLOCKED },
	{ "drm_sched_job_queue", fields_read_scheduler, KERNEL_SCHEDULER_QUEUE, 0, true },
	{ "drm_sched_job_run", fields_read_scheduler, KERNEL_SCHEDULER_RUN },
	{ "drm_sched_job_done", fields_read_scheduler, KERNEL_SCHEDULER_DONE, FIELD_BIT(FENCE) },
	{ "drm_sched_job_unschedulable", fields_read_scheduler, KERNEL_SCHEDULER_BLOCKED },
	{ "drm_sched_job_add_dep", fields_read_scheduler, KERNEL_SCHEDULER_DEPENDS },
};

/* By the name's hash alone: another tracepoint will not share all 64 bits. */
static struct map tracepoints_by_hash;

static __attribute__((constructor)) void index_tracepoints(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		*map_put(&tracepoints_by_hash, text_hash(text_of(tracepoints[i].name))) = i;
}

static const char *skip_blanks(const char *at)
{
	uint64_t others;

	while (!(others = load_le64(at) ^ 0x2020202020202020))
		at += 8;
	at += __builtin_ctzll(others) / 8;
	return *at == '\t' ? at + strspn(at, " \t") : at;
}

/* @count is 0 if the tool does not say how many. */
static void emit_loss(struct chunk *chunk, uint64_t count)
{
	*(struct kernel_event *)chunk_emit(chunk, &kernel_builder) =
		(struct kernel_event){ .kind = KERNEL_LOST, .fields[FIELD_AMOUNT] = count };
}

static uint64_t number_at(const char *at)
{
	uint64_t value;

	scan_decimal(at, &value);
	return value;
}

/* "# entries-in-buffer/entries-written: 5000/7200": the ring overwrote the difference. */
static void read_entry_counts(struct chunk *chunk, const char *at)
{
	uint64_t kept;

	at = scan_decimal(skip_blanks(at), &kept);
	if (*at == '/' && number_at(at + 1) > kept)
		emit_loss(chunk, number_at(at + 1) - kept);
}

/* The lines with no timestamp in which the tools admit to losing events. */
static bool parse_notice(struct chunk *chunk, struct text line)
{
	const char *bracket;

	if (text_skip(&line, TEXT("# entries-in-buffer/entries-written:"))) {
		read_entry_counts(chunk, line.at);
	} else if (text_starts_with(line, TEXT("Processed ")) &&
		   text_ends_with(line, TEXT(" chunks!"))) {
		emit_loss(chunk, 0);
	} else if ((text_ends_with(line, TEXT("EVENTS DROPPED]")) ||
		    text_ends_with(line, TEXT(" EVENTS]"))) &&
		   text_find(line, TEXT("CPU:")) &&
		   (bracket = memrchr(line.at, '[', line.length))) {
		emit_loss(chunk, number_at(bracket + (bracket[1] == 'L' ? strlen("[LOST ") : 1)));
	} else {
		return false;
	}
	return true;
}

struct event_name {
	struct text name;
	bool has_subsystem; /* which only perf prints */
};

/* Reads the "name:" or "subsystem:name:" that comes at @at, or after a gap or a period there. */
static bool read_event_name(const char *at, const char *end, struct event_name *found)
{
	const char *colon;

	at = skip_blanks(at);
	if (*at == '(' || is_digit(*at)) {
		while (at < end && !is_blank(*at))
			at++;
		at = skip_blanks(at);
	}
	if (at >= end || (unsigned char)((*at | 0x20) - 'a') >= 26 ||
	    (colon = find_in_line(at, ':')) >= end)
		return false;
	found->has_subsystem = colon + 1 < end && !is_blank(colon[1]);
	if (found->has_subsystem) {
		at = colon + 1;
		colon = find_in_line(at, ':');
	}
	found->name = text_between(at, colon);
	return colon < end;
}

static void emit_event(struct chunk *chunk, struct text line, const struct timestamp *time,
		       const struct event_name *name, const struct tracepoint *tracepoint)
{
	struct kernel_event *event = chunk_emit(chunk, &kernel_builder);

	*event = (struct kernel_event){
		.time_ns = time->ns,
		.kind = tracepoint->kind,
		.flags = tracepoint->flags | (time->is_counter ? KERNEL_COUNTER_TIME : 0) |
			 (time->start > line.at ? KERNEL_HAS_PREFIX : 0) |
			 (chunk->first && time->start == chunk->bytes ? KERNEL_OPENS_INPUT : 0) |
			 (text_end(line) == chunk->bytes + chunk->length ? KERNEL_ENDS_INPUT : 0),
	};
	if (tracepoint->by_client)
		event->task =
			prefix_read_task(text_between(line.at, time->start), name->has_subsystem);
	line = text_between(text_end(name->name) + 1, text_end(line));
	tracepoint->read(event, text_trim(line));
	if (~event->present & tracepoint->required)
		event->kind = KERNEL_DAMAGED;
}

bool tracepoint_parse_line(struct chunk *chunk, struct text line)
{
	const char *end = text_end(line), *limit = line.at + min_size(line.length, LONGEST_PREFIX);
	bool is_other_event = false;

	if (text_starts_with(line, TEXT("# ")))
		return parse_notice(chunk, line);
	for (const char *colon = line.at; (colon = find_in_line(colon + 1, ':')) < limit;) {
		struct timestamp time;
		struct event_name name;
		uint32_t index;

		if (!is_blank(colon[1]) || !prefix_read_time(line.at, colon, &time))
			continue;
		if (!read_event_name(colon + 1, end, &name)) {
			struct text rest = text_trim(text_between(colon + 1, end));

			if (!text_skip(&rest, TEXT("PERF_RECORD_LOST")))
				continue;
			emit_loss(chunk, text_skip(&rest, TEXT(" lost ")) ? number_at(rest.at) : 0);
			return true;
		}
		index = map_get(&tracepoints_by_hash, text_hash(name.name));
		if (index != NONE) {
			emit_event(chunk, line, &time, &name, &tracepoints[index]);
			return true;
		}
		is_other_event = !time.is_counter && !memchr(name.name.at, ' ', name.name.length);
		if (is_other_event && colon - line.at > TASK_COLUMN)
			break;
	}
	return is_other_event || parse_notice(chunk, line);
}
