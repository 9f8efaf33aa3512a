#include "parsers/trace_event/record.h"

#include "parsers/trace_event/time.h"

/* The steps of a scan return where they got to, or NULL with the place of failure in the scan. */
struct scan {
	struct trace_record *record;
	const char *end;
	const char *failure;
	const char *name_end; /* where the name must end, whatever it holds; or NULL */
	struct text category;
	struct text argument_name;
	char phase;
	bool opens_events;
};

enum key {
	KEY_OTHER,
	KEY_PH,
	KEY_PID,
	KEY_TID,
	KEY_NAME,
	KEY_CAT,
	KEY_TS,
	KEY_DUR,
	KEY_ARGS,
	KEY_ID
};

static const char *fail(struct scan *scan, const char *at)
{
	scan->failure = at;
	return NULL;
}

/* A string without its quotes, or a number or literal as it is written. */
static ALWAYS_INLINE const char *scan_scalar(struct scan *scan, const char *at, struct text *value,
					     bool *escaped)
{
	const char *stop;

	if (*at != '"') {
		*value = text_between(at, json_bare_end(at));
		return value->length ? text_end(*value) : fail(scan, at);
	}
	stop = json_string_end(at + 1, escaped);
	*value = text_between(at + 1, stop);
	return *stop == '"' ? stop + 1 : fail(scan, stop + (*stop == '\\'));
}

static ALWAYS_INLINE const char *scan_token(struct scan *scan, const char *at, struct text *value)
{
	bool escaped;

	return scan_scalar(scan, at, value, &escaped);
}

/* Only brackets and strings are checked, since unitrace writes stray commas and bare nan. */
static const char *skip_value(struct scan *scan, const char *at)
{
	struct text ignored;
	int depth = 0;

	if (*at != '{' && *at != '[')
		return scan_token(scan, at, &ignored);
	do {
		if (*at == '"') {
			at = scan_token(scan, at, &ignored);
			continue;
		}
		/* A record that was cut short must not swallow those on the lines after it. */
		if (at >= scan->end || depth > MAX_JSON_DEPTH || !memcmp(at, "\n{\"ph\"", 6))
			return fail(scan, at);
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at++;
	} while (at && depth);
	return at;
}

static ALWAYS_INLINE bool take_key(const char **at, struct text quoted)
{
	if (memcmp(*at, quoted.at, quoted.length) != 0)
		return false;
	*at += quoted.length;
	return true;
}

/* The key whose opening quote is at *@at. A known one is stepped over. */
static ALWAYS_INLINE enum key known_key(const char **at)
{
	return take_key(at, TEXT("\"ph\""))	? KEY_PH
	       : take_key(at, TEXT("\"tid\""))	? KEY_TID
	       : take_key(at, TEXT("\"pid\""))	? KEY_PID
	       : take_key(at, TEXT("\"name\"")) ? KEY_NAME
	       : take_key(at, TEXT("\"cat\""))	? KEY_CAT
	       : take_key(at, TEXT("\"ts\""))	? KEY_TS
	       : take_key(at, TEXT("\"id\""))	? KEY_ID
	       : take_key(at, TEXT("\"dur\""))	? KEY_DUR
	       : take_key(at, TEXT("\"args\"")) ? KEY_ARGS
						: KEY_OTHER;
}

/* From the end of a key to the start of its value. */
static inline const char *skip_colon(struct scan *scan, const char *at)
{
	if (*at != ':' && *(at = json_skip_space(at, scan->end)) != ':')
		return fail(scan, at);
	return json_skip_space(at + 1, scan->end);
}

static ALWAYS_INLINE const char *scan_key(struct scan *scan, const char *at, enum key *key,
					  struct text *other)
{
	*key = known_key(&at);
	if (*key == KEY_OTHER)
		at = *at == '"' ? scan_token(scan, at, other) : fail(scan, at);
	return at ? skip_colon(scan, at) : NULL;
}

static void set_id(struct trace_record *record, struct text id)
{
	const char *stop = scan_decimal(id.at, &record->id);

	if (stop > id.at)
		record->flags |= RECORD_HAS_ID;
	if (stop != text_end(id)) {
		record->flags |= RECORD_ARGUMENT_IS_ID;
		record->argument = id;
	}
}

static const char *scan_arguments(struct scan *scan, const char *start)
{
	struct trace_record *record = scan->record;
	const char *at = start + 1;
	struct text name = { 0 }, value;
	bool has_more = false;
	enum key key;

	if (*start != '{')
		return skip_value(scan, start);
	while (*(at = json_skip_space(at, scan->end)) != '}') {
		if (*at == ',') {
			at++;
			continue;
		}
		at = scan_key(scan, at, &key, &value);
		if (!at)
			return NULL;
		has_more |= key != KEY_ID;
		if (key == KEY_NAME && *at == '"')
			at = scan_token(scan, at, &name);
		else if (key != KEY_ID || *at == '{' || *at == '[')
			at = skip_value(scan, at);
		else if ((at = scan_token(scan, at, &value)))
			set_id(record, value);
		if (!at)
			return NULL;
	}
	scan->argument_name = name;
	if (has_more && !(record->flags & RECORD_ARGUMENT_IS_ID))
		record->argument = text_between(start, at + 1);
	return at + 1;
}

static inline const char *scan_name(struct scan *scan, const char *at)
{
	struct trace_record *record = scan->record;
	bool escaped = false;

	if (scan->name_end && at < scan->name_end) {
		record->name.text = text_between(at + 1, scan->name_end);
		record->flags |= RECORD_NAME_UNESCAPED;
		return scan->name_end + 1;
	}
	if (*at != '"')
		return skip_value(scan, at);
	at = scan_scalar(scan, at, &record->name.text, &escaped);
	record->flags |= escaped ? RECORD_NAME_ESCAPED : 0;
	return at;
}

/* Some tools put their times in quotes. */
static inline const char *scan_time(struct scan *scan, const char *at, bool is_duration)
{
	struct trace_record *record = scan->record;
	bool is_unsigned, quoted = *at == '"';
	const char *after = json_scan_time(
		at + quoted, is_duration ? &record->duration_ns : &record->time_ns, &is_unsigned);

	if (after) {
		record->flags |= is_duration ? RECORD_HAS_DURATION : RECORD_HAS_TIME;
		if (is_unsigned)
			record->time_flags |= is_duration ? DURATION_UNSIGNED : START_UNSIGNED;
	}
	return after && !quoted ? after : skip_value(scan, at);
}

static inline const char *scan_member(struct scan *scan, const char *at)
{
	struct text text = { 0 };
	enum key key;

	at = scan_key(scan, at, &key, &text);
	if (!at)
		return NULL;
	switch (key) {
	case KEY_PH:
		at = scan_token(scan, at, &text);
		scan->phase = text.length == 1 ? *text.at : '?';
		return at;
	case KEY_PID:
		return scan_token(scan, at, &scan->record->pid);
	case KEY_TID:
		return scan_token(scan, at, &scan->record->tid);
	case KEY_NAME:
		return scan_name(scan, at);
	case KEY_CAT:
		return *at == '"' ? scan_token(scan, at, &scan->category) : skip_value(scan, at);
	case KEY_TS:
	case KEY_DUR:
		return scan_time(scan, at, key == KEY_DUR);
	case KEY_ARGS:
		return scan_arguments(scan, at);
	default:
		scan->opens_events = *at == '[' && text_equal(text, TEXT("traceEvents"));
		if (scan->opens_events)
			return fail(scan, at + 1);
		return *at == '{' || *at == '[' ? skip_value(scan, at)
						: scan_token(scan, at, &text);
	}
}

static inline const char *scan_object(struct scan *scan, const char *at)
{
	do {
		at = json_skip_space(at + 1, scan->end);
		if (*at == '}')
			break;
		at = scan_member(scan, at);
		if (!at)
			return NULL;
	} while (*at == ',' || *(at = json_skip_space(at, scan->end)) == ',');
	return *at == '}' ? at + 1 : fail(scan, at);
}

/*
 * unitrace does not escape names. In its layout a name runs to the last `", "cat": "` of the
 * record, which ends with its line. Sets name_end, or moves the failure to the end of the bytes.
 */
static void find_name_end(struct scan *scan, const char *at)
{
	const struct text opening = TEXT("{\"ph\""), closing = TEXT("\", \"cat\": \"");

	if (memcmp(at, opening.at, opening.length) != 0)
		return;
	for (at++; *at != '\n' && memcmp(at, opening.at, opening.length) != 0; at++)
		if (!memcmp(at, closing.at, closing.length))
			scan->name_end = at;
	if (at >= scan->end && !scan->name_end)
		scan->failure = at;
}

/* Reads [CL_]Flow_H2D_<id>_<owner> and its D2H twin. Each has one end on the host. */
static enum scan_result classify_flow(const struct scan *scan, struct trace_record *record)
{
	struct text category = scan->category;
	uint64_t owner = 0;
	const char *at;

	if (text_equal(category, TEXT("Commands")))
		return SCAN_REDUNDANT;
	text_skip(&category, TEXT("CL_"));
	if (text_skip(&category, TEXT("Flow_H2D_")))
		record->kind = RECORD_SUBMIT_FLOW;
	else if (text_skip(&category, TEXT("Flow_D2H_")))
		record->kind = RECORD_WAIT_FLOW;
	else
		return SCAN_EVENT;
	if ((scan->phase == 's') != (record->kind == RECORD_SUBMIT_FLOW))
		return SCAN_REDUNDANT;
	at = scan_decimal(category.at, &record->id);
	if (*at == '_')
		scan_decimal(at + 1, &owner);
	record->owner = (uint32_t)owner;
	record->name.text.length = 0;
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
	case 'M':
		return RECORD_METADATA;
	default:
		return RECORD_OTHER;
	}
}

static enum scan_result classify(const struct scan *scan, struct trace_record *record)
{
	if (!scan->phase)
		return SCAN_NO_EVENT;
	record->kind = kind_of(scan->phase);
	if ((scan->phase == 's' || scan->phase == 't' || scan->phase == 'f') &&
	    classify_flow(scan, record) == SCAN_REDUNDANT)
		return SCAN_REDUNDANT;
	if (record->kind == RECORD_METADATA)
		record->argument = scan->argument_name;
	if (scan->category.length)
		record->category = text_equal(scan->category, TEXT("gpu_op"))	? CATEGORY_DEVICE
				   : text_equal(scan->category, TEXT("cpu_op")) ? CATEGORY_HOST
										: CATEGORY_OTHER;
	if (record->name.text.length)
		record->name.hash = text_hash(record->name.text);
	record->track_hash = text_hash(record->pid) * 31 + text_hash(record->tid);
	return SCAN_EVENT;
}

enum scan_result json_scan_record(const char **at, const char *end, struct trace_record *record)
{
	static const struct trace_record blank = { .name.text.at = "", .pid.at = "", .tid.at = "" };
	const char *name_end = NULL;

	for (;;) {
		struct scan scan = { .record = record, .end = end, .name_end = name_end };
		const char *after;

		*record = blank;
		after = scan_object(&scan, *at);
		if (after || scan.opens_events) {
			*at = after ? after : scan.failure;
			return after ? classify(&scan, record) : SCAN_ENVELOPE;
		}
		if (!name_end && scan.failure < end)
			find_name_end(&scan, *at);
		if (scan.name_end == name_end)
			return scan.failure >= end ? SCAN_SHORT : SCAN_BROKEN;
		name_end = scan.name_end;
	}
}
