#include "parsers/trace_event/record.h"

#include "parsers/trace_event/starts.h"
#include "parsers/trace_event/strings.h"
#include "parsers/trace_event/time.h"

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
						 struct text *text, uint64_t *hash,
						 struct trace_record *record)
{
	const char *after = scan_text(scan, at, text, record);

	if (after && *at != '"' && text_ends_with(*text, TEXT(".0")))
		text->length -= 2;
	*hash = text_hash(*text);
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

/* Like json_scan_time(), but quicker for a flow, which repeats the time of the record before. */
static inline const char *read_time(struct scan *scan, const char *at, struct known_time *known)
{
	const char *after;

	if (starts_as_earlier(text_between(at, scan->end), known->written))
		return at + known->written.length - 1;
	after = json_scan_time(at, &known->ns, &known->is_unsigned);
	if (after)
		known->written = text_between(at, after + 1);
	return after;
}

/* Some tools put their times in quotes. */
static inline const char *scan_time(struct scan *scan, const char *at, struct trace_record *record,
				    bool is_duration)
{
	struct known_time *time = &scan->last_times[is_duration];
	bool quoted = *at == '"';
	const char *after = read_time(scan, at + quoted, time);

	if (after) {
		*(is_duration ? &record->duration_ns : &record->time_ns) = time->ns;
		record->flags |= is_duration ? RECORD_HAS_DURATION : RECORD_HAS_TIME;
		if (time->is_unsigned)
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
		return scan_identifier(scan, at, &record->pid, &draft->pid_hash, record);
	case MEMBER_TID:
		return scan_identifier(scan, at, &record->tid, &draft->tid_hash, record);
	case MEMBER_NAME:
		at = scan_name(scan, at, draft);
		record->name = hashed(record->name.text);
		return at;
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

/* Scans the members that follow the brace or comma at @at. */
static inline const char *scan_members(struct scan *scan, const char *at, struct draft *draft,
				       struct start_lookup start)
{
	for (;;) {
		at = json_skip_space(at + 1, scan->end);
		if (*at == '}')
			break;
		at = scan_member(scan, at, draft);
		if (!at)
			return NULL;
		if (*at != ',' && *(at = json_skip_space(at, scan->end)) != ',')
			break;
		start_learn(start, at, draft);
	}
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

enum scan_result scan_record(struct scan *scan, const char **at, struct trace_record *record)
{
	struct start_lookup start = scan->starts ? start_look_up(scan, *at) : start_unknown(*at);
	const char *name_end = NULL;

	for (;; start = start_unknown(*at)) {
		struct draft draft = start.from->draft;
		const char *after;

		*record = start.from->record;
		draft.record = record;
		draft.name_end = name_end;
		after = scan_members(scan, start.resume, &draft, start);
		if (after && draft.phase) {
			*at = after;
			return draft_classify(&draft);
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
