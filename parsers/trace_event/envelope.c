/* The members around traceEvents. They come in any order, and any of them may be huge. */
#include "parsers/trace_event/strings.h"
#include "parsers/trace_event/walk.h"

static const char *const properties[] = {
	"schemaVersion", "baseTimeNanoseconds", "distributedInfo", "deviceProperties", "host_name",
};

static bool is_property(struct text key)
{
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		if (text_equal(key, text_of(properties[i])))
			return true;
	return false;
}

/* Returns where the walk goes on after the string at @at, or NULL if a scan failed. */
static const char *read_member(struct walk *walk, const char *at)
{
	struct trace_record record = { .kind = RECORD_PROPERTY };
	struct scan *scan = &walk->scan;
	struct text key;

	at = scan_token(scan, at, &key);
	if (!at || !(at = scan_colon(scan, at)))
		return NULL;
	if (at >= scan->end)
		return scan_fail(scan, at);
	if (*at == '[' && text_equal(key, TEXT("traceEvents"))) {
		walk->place = PLACE_ARRAY;
		return at + 1;
	}
	if (*at == '"' && text_equal(key, TEXT("systemTraceEvents"))) {
		walk_note(walk, RECORD_SYSTEM_TRACE);
		walk->place = PLACE_SYSTEM;
		return at + 1;
	}
	if (walk->depth > 1 || !is_property(key))
		return at;
	record.name = hashed(key);
	at = scan_property(scan, at, &record);
	/* A number at the very end may lack digits. */
	if (at && at >= scan->end)
		return scan_fail(scan, at);
	if (at)
		walk_emit(walk, &record);
	return at;
}

void envelope_step(struct walk *walk)
{
	const char *at = walk->at;

	if (*at == '"') {
		at = read_member(walk, at);
		walk->stalled = !at && walk->scan.failure >= walk->scan.end;
		if (!walk->stalled)
			walk->at = at ? at : walk->scan.failure;
		return;
	}
	if (*at == '\n' && at + 2 >= walk->scan.end && !walk->chunk->last) {
		walk->stalled = true;
		return;
	}
	walk->at++;
	walk->depth += *at == '{' && walk->depth < MAX_JSON_DEPTH;
	walk->depth -= *at == '}';
	/* An envelope indents its values, so a brace at the margin follows one that was cut. */
	if (!walk->depth || (*at == '\n' && at[1] == '{' && walk->depth == 1 && at[2] == '"'))
		walk->place = PLACE_TEXT;
}

void envelope_step_system(struct walk *walk)
{
	const char *end = walk->scan.end;
	bool encoded, is_irregular;
	const char *stop = json_string_end(walk->at, &encoded);
	bool is_short = stop + (*stop == '\\') >= end;
	struct text contents = text_between(walk->at, stop);
	char *text, *decoded_end;

	if (is_short) {
		contents.length = 0;
		for (const char *at = walk->at; at < stop; at += *at == '\\' ? 2 : 1)
			if (*at == '\\' && at[1] == 'n')
				contents = text_between(walk->at, at + 2);
	}
	text = arena_bytes(walk->scan.arena, contents.length + CHUNK_PADDING);
	decoded_end = json_decode_to(text, contents, &is_irregular);
	walk_parse_lines(walk, walk->at, text, (size_t)(decoded_end - text));
	if (!is_short && *stop != '"')
		walk_note(walk, RECORD_DAMAGED);
	walk->stalled = is_short;
	walk->at = contents.at + contents.length + !is_short;
	walk->place = is_short ? PLACE_SYSTEM : PLACE_ENVELOPE;
}
