#include "parsers/trace_event/record.h"

#include "parsers/trace_event/strings.h"
#include "parsers/trace_event/time.h"

/* What a record says that is no part of its event. */
struct draft {
	struct trace_record *record;
	const char *name_end; /* where the name must end, whatever it holds; or NULL */
	struct text category;
	struct text id;
	char phase;
	bool is_envelope;
};

enum member {
	MEMBER_OTHER,
	MEMBER_PH,
	MEMBER_PID,
	MEMBER_TID,
	MEMBER_NAME,
	MEMBER_CAT,
	MEMBER_TS,
	MEMBER_DUR,
	MEMBER_ARGS,
	MEMBER_ID
};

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

static ALWAYS_INLINE bool take_key(const char **at, struct text quoted)
{
	if (memcmp(*at, quoted.at, quoted.length) != 0)
		return false;
	*at += quoted.length;
	return true;
}

/* The key whose opening quote is at *@at. A known one is stepped over. */
static ALWAYS_INLINE enum member known_member(const char **at)
{
	return take_key(at, TEXT("\"ph\""))	? MEMBER_PH
	       : take_key(at, TEXT("\"tid\""))	? MEMBER_TID
	       : take_key(at, TEXT("\"pid\""))	? MEMBER_PID
	       : take_key(at, TEXT("\"name\"")) ? MEMBER_NAME
	       : take_key(at, TEXT("\"cat\""))	? MEMBER_CAT
	       : take_key(at, TEXT("\"ts\""))	? MEMBER_TS
	       : take_key(at, TEXT("\"id\""))	? MEMBER_ID
	       : take_key(at, TEXT("\"dur\""))	? MEMBER_DUR
	       : take_key(at, TEXT("\"args\"")) ? MEMBER_ARGS
						: MEMBER_OTHER;
}

/* Backslashes that are no JSON escapes are unitrace's own, and stay. */
static ALWAYS_INLINE const char *scan_text(struct scan *scan, const char *at, struct text *text,
					   struct trace_record *record)
{
	bool encoded = false;

	at = scan_scalar(scan, at, text, &encoded);
	if (encoded && at && !json_decode(scan->arena, text))
		record->flags |= RECORD_NAME_IRREGULAR;
	return at;
}

/* A pid or a tid. What has passed through pandas or a spreadsheet has 7101.0 for 7101. */
static ALWAYS_INLINE const char *scan_identifier(struct scan *scan, const char *at,
						 struct text *text, struct trace_record *record)
{
	const char *after = scan_text(scan, at, text, record);

	if (after && *at != '"' && text_ends_with(*text, TEXT(".0")))
		text->length -= 2;
	return after;
}

static inline const char *scan_name(struct scan *scan, const char *at, const struct draft *draft)
{
	struct trace_record *record = draft->record;

	if (draft->name_end && at < draft->name_end) {
		record->name.text = text_between(at + 1, draft->name_end);
		record->flags |= RECORD_NAME_IRREGULAR;
		return draft->name_end + 1;
	}
	return *at == '"' ? scan_text(scan, at, &record->name.text, record)
			  : scan_past_value(scan, at);
}

/* Some tools put their times in quotes. */
static inline const char *scan_time(struct scan *scan, const char *at, struct trace_record *record,
				    bool is_duration)
{
	bool is_unsigned, quoted = *at == '"';
	const char *after = json_scan_time(
		at + quoted, is_duration ? &record->duration_ns : &record->time_ns, &is_unsigned);

	if (after) {
		record->flags |= is_duration ? RECORD_HAS_DURATION : RECORD_HAS_TIME;
		if (is_unsigned)
			record->time_flags |= is_duration ? DURATION_UNSIGNED : START_UNSIGNED;
	}
	return after && !quoted ? after : scan_past_value(scan, at);
}

static const char *scan_other(struct scan *scan, const char *at, struct draft *draft)
{
	struct text key;

	at = *at == '"' ? scan_token(scan, at, &key) : scan_fail(scan, at);
	if (!at || !(at = scan_colon(scan, at)))
		return NULL;
	draft->is_envelope = (*at == '[' && text_equal(key, TEXT("traceEvents"))) ||
			     (*at == '"' && text_equal(key, TEXT("systemTraceEvents")));
	if (text_equal(key, TEXT("bp")))
		draft->record->flags |= RECORD_BINDS_ENCLOSING;
	return draft->is_envelope ? scan_fail(scan, at) : scan_past_value(scan, at);
}

static inline const char *scan_member(struct scan *scan, const char *at, struct draft *draft)
{
	struct trace_record *record = draft->record;
	enum member member = known_member(&at);
	struct text text = { 0 };

	if (member == MEMBER_OTHER)
		return scan_other(scan, at, draft);
	at = scan_colon(scan, at);
	if (!at)
		return NULL;
	switch (member) {
	case MEMBER_PH:
		at = scan_token(scan, at, &text);
		draft->phase = text.length == 1 ? *text.at : '?';
		return at;
	case MEMBER_PID:
		return scan_identifier(scan, at, &record->pid, record);
	case MEMBER_TID:
		return scan_identifier(scan, at, &record->tid, record);
	case MEMBER_NAME:
		return scan_name(scan, at, draft);
	case MEMBER_CAT:
		return *at == '"' ? scan_token(scan, at, &draft->category)
				  : scan_past_value(scan, at);
	case MEMBER_TS:
	case MEMBER_DUR:
		return scan_time(scan, at, record, member == MEMBER_DUR);
	case MEMBER_ARGS:
		return scan_arguments(scan, at, record);
	default:
		return (*at | 0x20) == '{' ? scan_past_value(scan, at)
					   : scan_token(scan, at, &draft->id);
	}
}

static inline const char *scan_object(struct scan *scan, const char *at, struct draft *draft)
{
	do {
		at = json_skip_space(at + 1, scan->end);
		if (*at == '}')
			break;
		at = scan_member(scan, at, draft);
		if (!at)
			return NULL;
	} while (*at == ',' || *(at = json_skip_space(at, scan->end)) == ',');
	return *at == '}' ? at + 1 : scan_fail(scan, at);
}

/*
 * unitrace does not escape names. In its layout a name runs to the last `", "cat": "` of the
 * record, which ends with its line. Sets name_end, or moves the failure to the end of the bytes.
 */
static void find_name_end(struct scan *scan, const char *at, struct draft *draft)
{
	const struct text opening = TEXT("{\"ph\""), closing = TEXT("\", \"cat\": \"");

	if (memcmp(at, opening.at, opening.length) != 0)
		return;
	for (at++; *at != '\n' && memcmp(at, opening.at, opening.length) != 0; at++)
		if (!memcmp(at, closing.at, closing.length))
			draft->name_end = at;
	if (at >= scan->end && (!draft->name_end || scan->may_go_on)) {
		draft->name_end = NULL;
		scan->failure = at;
	}
}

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
	record->name = hashed(record->name.text);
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

static enum scan_result classify(const struct draft *draft, struct trace_record *record)
{
	record->kind = kind_of(draft->phase);
	if (record->kind < RECORD_FLOW_START || record->kind > RECORD_FLOW_END) {
		record->category = category_of(draft->category);
		record->name = hashed(record->name.text);
	} else if (classify_flow(draft, record) == SCAN_REDUNDANT) {
		return SCAN_REDUNDANT;
	}
	record->track_hash = text_hash(record->pid) * 31 + text_hash(record->tid);
	return SCAN_EVENT;
}

enum scan_result scan_record(struct scan *scan, const char **at, struct trace_record *record)
{
	static const struct trace_record blank = {
		.name.text.at = "", .pid.at = "", .tid.at = "", .arguments = &no_arguments
	};
	const char *name_end = NULL;

	for (;;) {
		struct draft draft = { .record = record, .name_end = name_end };
		const char *after;

		*record = blank;
		after = scan_object(scan, *at, &draft);
		if (after && draft.phase) {
			*at = after;
			return classify(&draft, record);
		}
		if (after || draft.is_envelope)
			return after ? SCAN_NO_EVENT : SCAN_ENVELOPE;
		if (!name_end && scan->failure < scan->end)
			find_name_end(scan, *at, &draft);
		if (draft.name_end == name_end)
			return scan->failure >= scan->end ? SCAN_SHORT : SCAN_BROKEN;
		name_end = draft.name_end;
	}
}
