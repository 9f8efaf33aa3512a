/*
 * Trace-event JSON: finds the records, in an envelope or a bare array, and finds them again after
 * damage. Whatever stands between records without being JSON, such as a CI timestamp, is passed by.
 */
#include "parsers/parser.h"
#include "parsers/trace_event/record.h"
#include "parsers/trace_event/tokens.h"

/* How much text may stand above a dump. A log that quotes one further down is still a log. */
#define TITLE_BYTES 4096
/* Outside the array, an object that is longer is taken for an envelope and not waited for. */
#define LOOKAHEAD_BYTES (64 << 10)

enum place {
	PLACE_ARRAY,	/* between records */
	PLACE_DAMAGE,	/* in the remains of a record */
	PLACE_OUTSIDE,	/* before or after the array */
	PLACE_ENVELOPE, /* outside it, among other keys, whose objects are no events */
};

struct walk {
	struct chunk *chunk;
	const char *at; /* all before this has been dealt with */
	const char *end;
	enum place place;
	bool stalled; /* the next step needs bytes that are not here */
};

static void emit_note(struct walk *walk, enum record_kind kind)
{
	*(struct trace_record *)chunk_emit(walk->chunk, &trace_builder) =
		(struct trace_record){ .kind = kind };
}

/* What follows `@key:` if that stands at @at, or NULL. */
static const char *after_key(const char *at, const char *end, struct text key)
{
	if (!text_starts_with(text_between(at, end), key))
		return NULL;
	at = json_skip_space(at + key.length, end);
	return *at == ':' ? json_skip_space(at + 1, end) : NULL;
}

/* Scans the object at @at, and moves past it if it is an event or opens the array. */
static enum scan_result try_record(struct walk *walk, const char *at)
{
	struct trace_record record;
	enum scan_result result = json_scan_record(&at, walk->end, &record);

	if (result == SCAN_EVENT)
		*(struct trace_record *)chunk_emit(walk->chunk, &trace_builder) = record;
	if (result == SCAN_EVENT || result == SCAN_REDUNDANT || result == SCAN_ENVELOPE) {
		walk->at = at;
		walk->place = PLACE_ARRAY;
	}
	return result;
}

static void begin_damage(struct walk *walk, const char *at)
{
	emit_note(walk, RECORD_DAMAGED);
	walk->at = at + 1;
	walk->place = PLACE_DAMAGE;
}

/* Text that is no record runs to a brace or the end of its line. Quotes show that it was one. */
static void pass_text(struct walk *walk, const char *start)
{
	const char *at = start;

	while (*at != '{' && *at != '\n' && *at != '"')
		at++;
	if (at >= walk->end && !walk->chunk->last) {
		walk->stalled = true;
	} else if (*at == '"') {
		begin_damage(walk, at);
	} else {
		walk->at = at;
		if (*at == '\n' && memchr(start, ']', (size_t)(at - start)))
			walk->place = PLACE_OUTSIDE;
	}
}

static void step_in_array(struct walk *walk)
{
	const char *at = walk->at;
	bool after_comma = false;

	for (; at < walk->end && (*at == ',' || (unsigned char)*at <= ' '); at++)
		after_comma |= *at == ',';
	if (at >= walk->end) {
		walk->stalled = true;
	} else if (*at == '{') {
		enum scan_result result = try_record(walk, at);

		if (result == SCAN_BROKEN || result == SCAN_NO_EVENT)
			begin_damage(walk, at);
		walk->stalled = result == SCAN_SHORT;
	} else if (*at == ']') {
		if (after_comma)
			emit_note(walk, RECORD_STRAY_COMMA);
		walk->at = at + 1;
		walk->place = PLACE_OUTSIDE;
	} else {
		pass_text(walk, at);
	}
}

static bool may_wait(const struct walk *walk, const char *at)
{
	return !walk->chunk->last && walk->end - at < LOOKAHEAD_BYTES;
}

/* Tries the object at @at, which nothing but its own contents shows to be a record. */
static void seek_at_brace(struct walk *walk, const char *at)
{
	bool is_record = after_key(at + 1, walk->end, TEXT("\"ph\""));
	enum scan_result result = try_record(walk, at);

	if (result == SCAN_SHORT && (is_record || may_wait(walk, at))) {
		walk->stalled = true;
	} else if (walk->place != PLACE_ARRAY) {
		walk->at = at + 1;
		if (is_record)
			begin_damage(walk, at);
	}
}

static void seek_at_quote(struct walk *walk, const char *at)
{
	const char *value = after_key(at, walk->end, TEXT("\"traceEvents\""));

	walk->at = at + 1;
	if (value && *value == '[') {
		walk->at = value + 1;
		walk->place = PLACE_ARRAY;
	} else if (walk->place == PLACE_OUTSIDE && after_key(at, walk->end, TEXT("\""))) {
		walk->place = PLACE_ENVELOPE;
	}
}

static void step_seeking(struct walk *walk)
{
	const char *at = walk->at;

	if (walk->end - at < CHUNK_PADDING && !walk->chunk->last)
		walk->stalled = true;
	else if (*at == '{' && walk->place != PLACE_ENVELOPE)
		seek_at_brace(walk, at);
	else if (*at == '"')
		seek_at_quote(walk, at);
	else
		walk->at++;
	/* An envelope indents its values, so what is at the margin is no longer in one. */
	if (*at == '\n' && !walk->stalled && at[1] == (walk->place == PLACE_DAMAGE ? ']' : '{'))
		walk->place = PLACE_OUTSIDE;
}

static size_t parse_trace_json(struct chunk *chunk)
{
	struct walk walk = { chunk, chunk->bytes, chunk->bytes + chunk->length,
			     chunk->first ? PLACE_OUTSIDE : (enum place)chunk->state };

	while (walk.at < walk.end && !walk.stalled) {
		if (walk.place == PLACE_ARRAY)
			step_in_array(&walk);
		else
			step_seeking(&walk);
	}
	chunk->state = walk.place;
	if (!chunk->last)
		return (size_t)(walk.at - chunk->bytes);
	if (memchr(walk.at, '{', (size_t)(walk.end - walk.at)))
		emit_note(&walk, RECORD_CUT);
	else if (walk.place == PLACE_ARRAY)
		emit_note(&walk, RECORD_UNCLOSED);
	return chunk->length;
}

/* A closing brace and a comma end a record, unless a key follows them. */
static size_t cut_trace_json(struct text bytes)
{
	char next = '"', after_next = '"';

	for (size_t length = bytes.length; length; length--) {
		char c = bytes.at[length - 1];

		if (c == '}' && next == ',' && after_next != '"')
			return length;
		if ((unsigned char)c > ' ') {
			after_next = next;
			next = c;
		}
	}
	return bytes.length;
}

static bool has_key(struct text text, struct text key, char value_start)
{
	const char *end = text_end(text);

	for (const char *at; (at = text_find(text, key)); text = text_between(at + 1, end)) {
		const char *value = after_key(at, end, key);

		if (value && *value == value_start)
			return true;
	}
	return false;
}

static bool recognise_trace_json(struct text head)
{
	const char *first = head.at + strspn(head.at, "[ \t\r\n");

	if (*first != '{')
		head.length = min_size(head.length, TITLE_BYTES);
	return has_key(head, TEXT("\"traceEvents\""), '[') || has_key(head, TEXT("\"ph\""), '"');
}

const struct format trace_json_format = {
	.recognise = recognise_trace_json,
	.cut = cut_trace_json,
	.parse = parse_trace_json,
};
