/* Values of any shape: the members of `args` and of the envelope. */
#include <math.h>

#include "parsers/trace_event/scan.h"
#include "parsers/trace_event/strings.h"

#define LARGEST_INTEGER TEXT("9223372036854775807")

const struct record_arguments no_arguments;

/* Only brackets and strings are checked, since unitrace writes stray commas and bare nan. */
const char *scan_past_value(struct scan *scan, const char *at)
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
		if (*at == '\n' && (at >= scan->end || !memcmp(at, "\n{\"ph\"", 6)))
			return scan_fail(scan, at);
		/* Brackets and braces differ in one bit. */
		if ((*at | 0x20) == '{' && ++depth > MAX_JSON_DEPTH)
			return scan_fail(scan, at);
		depth -= (*at++ | 0x20) == '}';
	} while (at && depth);
	return at;
}

/* A whole number that is too large, a nan and a literal are all kept as text. */
static bool read_number(struct text text, struct record_argument *argument)
{
	bool negative = text_skip(&text, TEXT("-"));
	uint64_t size;
	char *end;

	if (!is_digit(*text.at))
		return false;
	if (scan_decimal(text.at, &size) == text_end(text)) {
		argument->type = ARGUMENT_INTEGER;
		argument->integer = (int64_t)(negative ? -size : size);
		return text.length <= LARGEST_INTEGER.length && size <= INT64_MAX;
	}
	argument->type = ARGUMENT_REAL;
	argument->real = strtod(text.at - negative, &end);
	return end == text_end(text) && isfinite(argument->real);
}

static const char *scan_value(struct scan *scan, const char *at, struct record_argument *argument)
{
	bool is_nested = *at == '{' || *at == '[', encoded = false;
	struct text text;
	const char *end =
		is_nested ? scan_past_value(scan, at) : scan_scalar(scan, at, &text, &encoded);

	if (!end || (!is_nested && *at != '"' && read_number(text, argument)))
		return end;
	if (is_nested)
		text = json_compact(scan->arena, text_between(at, end));
	else if (encoded)
		json_decode(scan->arena, &text);
	argument->type = ARGUMENT_TEXT;
	argument->text = hashed(text);
	return end;
}

static void keep_arguments(struct scan *scan, struct trace_record *record, struct text written,
			   struct text id)
{
	size_t size = scan->arguments.count * sizeof(*scan->arguments.at);
	struct record_arguments *kept = arena_object(scan->arena, sizeof(*kept) + size);

	*kept = (struct record_arguments){ written, id, scan->arguments.count };
	if (size)
		memcpy(kept->at, scan->arguments.at, size);
	record->arguments = kept;
}

const char *scan_property(struct scan *scan, const char *at, struct trace_record *record)
{
	scan->arguments.count = 0;
	vec_push(&scan->arguments)->key = record->name;
	at = scan_value(scan, at, scan->arguments.at);
	if (at)
		keep_arguments(scan, record, TEXT(""), TEXT(""));
	return at;
}

static const char *scan_id(struct scan *scan, const char *at, struct trace_record *record,
			   struct text *id)
{
	bool is_number = *at != '"';
	const char *stop;

	at = scan_token(scan, at, id);
	if (is_number && text_ends_with(*id, TEXT(".0")))
		id->length -= strlen(".0");
	stop = scan_decimal(id->at, &record->id);
	if (stop > id->at)
		record->flags |= RECORD_HAS_ID;
	if (stop == text_end(*id))
		id->length = 0;
	return at;
}

const char *scan_arguments(struct scan *scan, const char *at, struct trace_record *record)
{
	struct text id = TEXT(""), key;
	const char *start = at++;

	if (*start != '{')
		return scan_past_value(scan, start);
	scan->arguments.count = 0;
	while (*(at = json_skip_space(at, scan->end)) != '}') {
		bool encoded = false;

		if (*at == ',') {
			at++;
			continue;
		}
		at = *at == '"' ? scan_scalar(scan, at, &key, &encoded) : scan_fail(scan, at);
		if (!at || !(at = scan_colon(scan, at)))
			return NULL;
		if (encoded)
			json_decode(scan->arena, &key);
		if (text_equal(key, TEXT("id")) && *at != '{' && *at != '[') {
			at = scan_id(scan, at, record, &id);
		} else {
			vec_push(&scan->arguments)->key = hashed(key);
			at = scan_value(scan, at, vec_last(&scan->arguments));
		}
		if (!at)
			return NULL;
	}
	if (scan->arguments.count || id.length)
		keep_arguments(scan, record, text_between(start, at + 1), id);
	return at + 1;
}
