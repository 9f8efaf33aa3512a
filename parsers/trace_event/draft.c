#include "parsers/trace_event/draft.h"

#define ROW(word, category)                                     \
	{                                                       \
		{ word, sizeof(word) - 1 }, CATEGORY_##category \
	}

/* The commonest come first. Kineto wrote those in capitals until 2022. */
static const struct {
	struct text word;
	enum record_category category;
} categories[] = {
	ROW("cpu_op", CPU_OP),
	ROW("gpu_op", GPU_OP),
	ROW("python_function", PYTHON),
	ROW("cuda_runtime", RUNTIME),
	ROW("xpu_runtime", RUNTIME),
	ROW("kernel", KERNEL),
	ROW("cpu_instant_event", INSTANT),
	ROW("user_annotation", ANNOTATION),
	ROW("gpu_memcpy", COPY),
	ROW("gpu_memset", FILL),
	ROW("cuda_driver", DRIVER),
	ROW("xpu_driver", DRIVER),
	ROW("cuda_sync", SYNC),
	ROW("xpu_sync", SYNC),
	ROW("collective_comm", COLLECTIVE),
	ROW("gpu_user_annotation", ECHO),
	ROW("cuda_profiler_range", ECHO),
	ROW("xpu_scope_profiler", ECHO),
	ROW("mtia_runtime", RUNTIME),
	ROW("mtia_ccp_events", ACCELERATOR),
	ROW("privateuse1_runtime", RUNTIME),
	ROW("privateuse1_driver", DRIVER),
	ROW("overhead", OVERHEAD),
	ROW("os_op", OS_OP),
	ROW("Trace", RECORDING),
	ROW("Operator", CPU_OP),
	ROW("Runtime", RUNTIME),
	ROW("Kernel", KERNEL),
	ROW("Memcpy", COPY),
	ROW("Memset", FILL),
};

/* Reads the `<id>_<owner>` of [CL_]Flow_H2D_ and its D2H twin. Each has one end on the host. */
static ALWAYS_INLINE enum scan_result
classify_unitrace_flow(struct text numbers, enum record_kind kind, struct trace_record *record)
{
	uint64_t owner = 0;
	const char *at;

	if ((record->kind == RECORD_FLOW_START) != (kind == RECORD_SUBMIT_FLOW))
		return SCAN_REDUNDANT;
	at = scan_decimal(numbers.at, &record->id);
	if (*at == '_')
		scan_decimal(at + 1, &owner);
	record->kind = kind;
	record->owner = (uint32_t)owner;
	return SCAN_EVENT;
}

/* cliloader's flows repeat args.id. Kineto's repeat args.correlation, and some lack an end. */
static enum scan_result classify_flow(const struct draft *draft, struct trace_record *record)
{
	struct text category = draft->category;

	text_skip(&category, TEXT("CL_"));
	if (text_skip(&category, TEXT("Flow_H2D_")))
		return classify_unitrace_flow(category, RECORD_SUBMIT_FLOW, record);
	if (text_skip(&category, TEXT("Flow_D2H_")))
		return classify_unitrace_flow(category, RECORD_WAIT_FLOW, record);
	if (text_equal(category, TEXT("Commands")) || text_equal(category, TEXT("ac2g")) ||
	    text_equal(category, TEXT("async_cpu_to_gpu")))
		return SCAN_REDUNDANT;
	record->id = hash_mix(text_hash(category), text_hash(draft->id));
	return SCAN_EVENT;
}

static enum record_kind kind_of(char phase)
{
	switch (phase) {
	case 'X':
		return RECORD_SLICE;
	case 'B':
		return RECORD_BEGIN;
	case 'E':
		return RECORD_END;
	case 'R':
	case 'i':
	case 'I':
		return RECORD_MARK;
	case 'C':
		return RECORD_COUNTER;
	case 'b':
		return RECORD_ASYNC_BEGIN;
	case 'e':
		return RECORD_ASYNC_END;
	case 's':
		return RECORD_FLOW_START;
	case 't':
		return RECORD_FLOW_STEP;
	case 'f':
		return RECORD_FLOW_END;
	case 'M':
		return RECORD_METADATA;
	default:
		return RECORD_OTHER;
	}
}

static enum record_category category_of(struct text word)
{
	for (size_t i = 0; word.length && i < ARRAY_SIZE(categories); i++)
		if (word.length == categories[i].word.length &&
		    *word.at == *categories[i].word.at && text_equal(word, categories[i].word))
			return categories[i].category;
	return word.length ? CATEGORY_OTHER : CATEGORY_NONE;
}

enum scan_result draft_classify(const struct draft *draft)
{
	struct trace_record *record = draft->record;

	record->kind = kind_of(draft->phase);
	if (record->kind < RECORD_FLOW_START || record->kind > RECORD_FLOW_END)
		record->category = category_of(draft->category);
	else if (classify_flow(draft, record) == SCAN_REDUNDANT)
		return SCAN_REDUNDANT;
	record->track_hash = draft->pid_hash * 31 + draft->tid_hash;
	return SCAN_EVENT;
}
