/*
 * Trace-event JSON: finds the records, in an envelope or a bare array, and finds them again after
 * damage. Lines that are no part of the JSON go to the parsers of lines.
 */
#include "parsers/lines.h"
#include "parsers/trace_event/starts.h"
#include "parsers/trace_event/walk.h"

/* Outside the array, an object that is longer is taken for an envelope and not waited for. */
#define LOOKAHEAD_BYTES (64 << 10)

/* Between chunks, the place and the depth are in bits of the state that lines leave alone. */
#define PLACE_SHIFT 16
#define DEPTH_SHIFT 20
#define OWN_STATE UINT64_C(0xffff0000)

/* Newlines are counted in the bytes of a vector, which these keep from overflowing. */
#define COUNTED_IN_A_STEP 256
#define MOST_STEPS 15

static uint32_t count_lines(const char *at, const char *end)
{
	uint32_t count = 0;

	while (end - at >= COUNTED_IN_A_STEP) {
		byte_vector sums = { 0 };

		for (int steps = 0; steps < MOST_STEPS && end - at >= COUNTED_IN_A_STEP; steps++) {
#pragma GCC unroll 16
			for (size_t i = 0; i < COUNTED_IN_A_STEP; i += sizeof(sums))
				sums -= (byte_vector)(load_vector(at + i) == '\n');
			at += COUNTED_IN_A_STEP;
		}
		for (size_t i = 0; i < sizeof(sums); i++)
			count += sums[i];
	}
	for (; at < end; at++)
		count += *at == '\n';
	return count;
}

void walk_parse_lines(struct walk *walk, const char *place, char *bytes, size_t length)
{
	struct chunk *chunk = walk->chunk, part;

	chunk->lines_passed += count_lines(walk->counted, place);
	walk->counted = place;
	part = *chunk;
	memset(bytes + length, '\n', CHUNK_PADDING);
	part.bytes = bytes;
	part.length = length;
	part.first = false;
	part.state = walk->lines_state;
	lines_format.parse(&part);
	walk->lines_state = part.state;
	chunk->events = part.events;
	chunk->runs = part.runs;
	chunk->arena = part.arena;
	chunk->memos = part.memos;
}

/* The parsers of lines rewrite their bytes, and these may yet be parsed again as JSON. */
static void flush_lines(struct walk *walk)
{
	struct text lines = walk->lines;

	walk->lines.length = 0;
	if (lines.length)
		walk_parse_lines(walk, lines.at,
				 memcpy(arena_bytes(walk->scan.arena, lines.length + CHUNK_PADDING),
					lines.at, lines.length),
				 lines.length);
}

inline void walk_emit(struct walk *walk, const struct trace_record *record)
{
	if (walk->lines.length)
		flush_lines(walk);
	*(struct trace_record *)chunk_emit(walk->chunk, &trace_builder) = *record;
}

static void move_to(struct walk *walk, const char *at, enum place place)
{
	walk->at = at;
	walk->place = place;
}

/* Passes the rest of a line, which ends at @newline. */
static void pass_line(struct walk *walk, const char *newline, enum place place)
{
	const char *after = newline + (newline < walk->scan.end);

	if (walk->lines.length && text_end(walk->lines) != walk->at)
		flush_lines(walk);
	walk->lines = text_between(walk->lines.length ? walk->lines.at : walk->at, after);
	move_to(walk, after, place);
}

/* What follows `@key:` if that stands at @at, or NULL. */
static const char *after_key(const char *at, const char *end, struct text key)
{
	if (!text_starts_with(text_between(at, end), key))
		return NULL;
	at = json_skip_space(at + key.length, end);
	return *at == ':' ? json_skip_space(at + 1, end) : NULL;
}

static void enter_envelope(struct walk *walk, const char *at)
{
	walk_note(walk, RECORD_DOCUMENT);
	walk->depth = 1;
	move_to(walk, at, PLACE_ENVELOPE);
}

/* Scans the object at @at, and moves on if it is an event or an envelope. */
static enum scan_result try_record(struct walk *walk, const char *at)
{
	struct trace_record record;
	enum scan_result result = scan_record(&walk->scan, &at, &record);

	if (result == SCAN_EVENT)
		walk_emit(walk, &record);
	if (result == SCAN_EVENT || result == SCAN_REDUNDANT)
		move_to(walk, at, PLACE_ARRAY);
	else if (result == SCAN_ENVELOPE)
		enter_envelope(walk, at + 1);
	return result;
}

static void begin_damage(struct walk *walk, const char *at)
{
	walk_note(walk, RECORD_DAMAGED);
	move_to(walk, at + 1, PLACE_DAMAGE);
}

/* Whether the walk must wait to see @at. In the last chunk it sees the padding instead. */
static bool stalls_for(struct walk *walk, const char *at)
{
	walk->stalled = at >= walk->scan.end && !walk->chunk->last;
	return walk->stalled;
}

/* More members may follow the array. So may records: unitrace's --stop closes it early. */
static void close_array(struct walk *walk, const char *bracket, bool after_comma)
{
	const char *next = json_skip_space(bracket + 1, walk->scan.end);

	if (stalls_for(walk, next))
		return;
	if (after_comma)
		walk_note(walk, RECORD_STRAY_COMMA);
	walk->depth = 1;
	if (*next == ',' || *next == '}')
		move_to(walk, next, PLACE_ENVELOPE);
	else
		move_to(walk, bracket + 1, PLACE_TEXT);
}

/* Tries the object at @at, which nothing but its own contents shows to be part of a trace. */
static bool seek_at_brace(struct walk *walk, const char *at)
{
	bool is_record = after_key(at + 1, walk->scan.end, TEXT("\"ph\""));
	enum scan_result result = try_record(walk, at);
	bool is_long = result == SCAN_SHORT && walk->scan.end - at >= LOOKAHEAD_BYTES;

	if (result == SCAN_EVENT || result == SCAN_REDUNDANT || result == SCAN_ENVELOPE)
		return true;
	if (result == SCAN_SHORT && (is_record || (!is_long && !walk->chunk->last)))
		walk->stalled = true;
	else if (is_record)
		begin_damage(walk, at);
	else if (is_long && walk->place == PLACE_TEXT)
		enter_envelope(walk, at + 1);
	else
		return false;
	return true;
}

/* A bracket with no partner in its line, and at most punctuation after it, closes the array. */
static bool seek_at_closing(struct walk *walk, const char *at, const char *start)
{
	const char *after = at + 1 + strspn(at + 1, " \t\r,}");

	if (stalls_for(walk, after))
		return true;
	if (at != start && (walk->place != PLACE_ARRAY || *after != '\n'))
		return false;
	close_array(walk, at, false);
	return true;
}

/* A bracket that a record follows opens a bare array. */
static bool seek_at_opening(struct walk *walk, const char *at)
{
	const char *first = json_skip_space(at + 1, walk->scan.end), *after = first;
	struct trace_record record;
	enum scan_result result =
		*first == '{' ? scan_record(&walk->scan, &after, &record) : SCAN_BROKEN;

	if (stalls_for(walk, result == SCAN_SHORT ? walk->scan.end : first))
		return true;
	if (result != SCAN_EVENT && result != SCAN_REDUNDANT)
		return false;
	walk_note(walk, RECORD_DOCUMENT);
	move_to(walk, first, PLACE_ARRAY);
	return true;
}

/* In the array, a quote with JSON's punctuation after it shows the remains of a record. */
static bool seek_at_quote(struct walk *walk, const char *at)
{
	if (stalls_for(walk, at + CHUNK_PADDING))
		return true;
	if (after_key(at, walk->scan.end, TEXT("\"traceEvents\"")) ||
	    after_key(at, walk->scan.end, TEXT("\"systemTraceEvents\"")))
		enter_envelope(walk, at);
	else if (walk->place == PLACE_ARRAY && (at[1] == ':' || at[1] == ',' || at[1] == '}'))
		begin_damage(walk, at);
	else
		return false;
	return true;
}

/* Goes through the rest of a line. Text before its JSON, such as a CI stamp, is dropped. */
static void step_in_line(struct walk *walk)
{
	const char *start = walk->at, *at = start;

	for (size_t brackets = 0; *at != '\n'; at++) {
		bool may_open = at == start || walk->place == PLACE_TEXT;
		bool may_close = !brackets && walk->place != PLACE_TEXT;

		if ((*at == '{' && seek_at_brace(walk, at)) ||
		    (*at == '"' && seek_at_quote(walk, at)) ||
		    (*at == '[' && may_open && seek_at_opening(walk, at)) ||
		    (*at == ']' && may_close && seek_at_closing(walk, at, start)))
			return;
		brackets += *at == '[';
		brackets -= *at == ']' && brackets;
	}
	if (!stalls_for(walk, at))
		pass_line(walk, at, walk->place);
}

static void step_in_array(struct walk *walk)
{
	const char *at = json_skip_space(walk->at, walk->scan.end);
	bool after_comma = *at == ',';

	while (*at == ',')
		at = json_skip_space(at + 1, walk->scan.end);
	if (at >= walk->scan.end) {
		walk->stalled = true;
	} else if (*at == '{') {
		enum scan_result result = try_record(walk, at);

		if (result == SCAN_BROKEN || result == SCAN_NO_EVENT)
			begin_damage(walk, at);
		walk->stalled = result == SCAN_SHORT;
	} else if (*at == ']') {
		close_array(walk, at, after_comma);
	} else {
		const char *newline = memrchr(walk->at, '\n', (size_t)(at - walk->at));

		walk->at = newline ? newline + 1 : walk->at;
		step_in_line(walk);
	}
}

static void note_ending(struct walk *walk)
{
	if (walk->place == PLACE_SYSTEM ||
	    (walk->place != PLACE_ENVELOPE &&
	     memchr(walk->at, '{', (size_t)(walk->scan.end - walk->at))))
		walk_note(walk, RECORD_CUT);
	else if (walk->place == PLACE_ARRAY || walk->place == PLACE_ENVELOPE)
		walk_note(walk, RECORD_UNCLOSED);
}

static size_t parse_trace_json(struct chunk *chunk)
{
	uint32_t state = chunk->state & OWN_STATE;
	struct known_starts starts = { 0 };
	struct walk walk = {
		.chunk = chunk,
		.scan = { .end = chunk->bytes + chunk->length,
			  .may_go_on = !chunk->last,
			  .arena = &chunk->arena,
			  .starts = &starts },
		.at = chunk->bytes,
		.counted = chunk->bytes,
		.place = chunk->first ? PLACE_TEXT : state % (1 << DEPTH_SHIFT) >> PLACE_SHIFT,
		.depth = state >> DEPTH_SHIFT,
		.lines_state = chunk->state & ~OWN_STATE,
	};

	while (walk.at < walk.scan.end && !walk.stalled) {
		if (walk.place == PLACE_ARRAY)
			step_in_array(&walk);
		else if (walk.place == PLACE_ENVELOPE)
			envelope_step(&walk);
		else if (walk.place == PLACE_SYSTEM)
			envelope_step_system(&walk);
		else
			step_in_line(&walk);
	}
	flush_lines(&walk);
	chunk->lines_passed += count_lines(walk.counted, walk.at);
	vec_free(&walk.scan.arguments);
	chunk->state = walk.lines_state | walk.place << PLACE_SHIFT;
	if (walk.place == PLACE_ENVELOPE || walk.place == PLACE_SYSTEM)
		chunk->state |= walk.depth << DEPTH_SHIFT;
	if (!chunk->last)
		return (size_t)(walk.at - chunk->bytes);
	note_ending(&walk);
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

/* Kineto's list of devices or of ranks can fill the head, and so can an ftrace log. */
static bool recognise_trace_json(struct text head)
{
	return has_key(head, TEXT("\"traceEvents\""), '[') || has_key(head, TEXT("\"ph\""), '"') ||
	       has_key(head, TEXT("\"systemTraceEvents\""), '"') ||
	       (has_key(head, TEXT("\"schemaVersion\""), '1') &&
		has_key(head, TEXT("\"deviceProperties\""), '['));
}

const struct format trace_json_format = {
	.recognise = recognise_trace_json,
	.cut = cut_trace_json,
	.parse = parse_trace_json,
};

/* For a trace that begins too far down a log for its format to be recognised. */
line_parser_fn trace_event_parse_line;

bool trace_event_parse_line(struct chunk *chunk, struct text line)
{
	struct scan scan = { .end = text_end(line), .arena = &chunk->arena };
	struct trace_record record = { .kind = RECORD_UNREAD };
	const char *at = json_skip_space(line.at + (*line.at == '{'), scan.end);
	enum scan_result result = SCAN_EVENT;

	if (*at != '"')
		return false;
	if (*line.at == '{' && after_key(at, scan.end, TEXT("\"ph\""))) {
		result = scan_record(&scan, &line.at, &record);
		vec_free(&scan.arguments);
	} else if (!after_key(at, scan.end, TEXT("\"traceEvents\"")) &&
		   !after_key(at, scan.end, TEXT("\"schemaVersion\""))) {
		return false;
	}
	if (result != SCAN_EVENT)
		record = (struct trace_record){ .kind = RECORD_DAMAGED };
	if (result != SCAN_REDUNDANT)
		*(struct trace_record *)chunk_emit(chunk, &trace_builder) = record;
	return true;
}
