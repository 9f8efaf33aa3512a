#include "parsers/kernel/marker.h"

#include <math.h>

#include "base/units.h"

/* No range or offset is longer than a day, and so no sum of times overflows. */
#define LONGEST_NS 86400e9

/* The decimal number that @text starts with, which is taken off; or NAN. */
static double take_number(struct text *text)
{
	struct text rest = *text;
	double value = 0, scale = text_skip(&rest, TEXT("-")) ? -1 : 1;
	bool is_fraction = false;

	if (!rest.length || !is_digit(*rest.at))
		return NAN;
	for (; rest.length && (is_digit(*rest.at) || (*rest.at == '.' && !is_fraction));
	     rest.at++, rest.length--) {
		scale *= is_fraction ? 10 : 1;
		if (*rest.at == '.')
			is_fraction = true;
		else
			value = value * 10 + (*rest.at - '0');
	}
	*text = rest;
	return value / scale;
}

/* Takes the value off "name|value". A track or a category may follow the value. */
static struct text take_value(struct text *name)
{
	const char *bar = memchr(name->at, '|', name->length), *end = text_end(*name);

	if (!bar)
		return TEXT("");
	*name = text_between(name->at, bar);
	return text_between(bar + 1, end);
}

/* "B|pid|name", "E|pid", "C|pid|name|value", "S|pid|name|cookie", "F|...", "I|pid|name" */
static bool read_atrace(struct kernel_event *event, struct text text)
{
	static const char letters[] = "IBECSF";
	static const enum marker_kind kinds[] = { MARKER_NOTE,	  MARKER_BEGIN, MARKER_END,
						  MARKER_COUNTER, MARKER_START, MARKER_FINISH };
	struct marker_fields *fields = &event->fields.marker;
	const char *letter = *text.at ? strchr(letters, *text.at) : NULL;
	struct text value;

	if (text_equal(text, TEXT("E")) || text_starts_with(text, TEXT("E|"))) {
		event->kind = MARKER_END;
		return true;
	}
	text = text_between(text.at + 1, text_end(text));
	if (!letter || !text_skip(&text, TEXT("|")) || !text.length || !is_digit(*text.at))
		return false;
	text = text_between(scan_decimal(text.at, &fields->pid), text_end(text));
	if (!text_skip(&text, TEXT("|")))
		return false;
	event->kind = kinds[letter - letters];
	fields->name = text;
	if (event->kind == MARKER_NOTE || event->kind == MARKER_BEGIN)
		return true;
	value = take_value(&fields->name);
	if (event->kind == MARKER_COUNTER)
		fields->value = take_number(&value);
	else
		fields->cookie = text_hash(text);
	return event->kind != MARKER_COUNTER || isfinite(fields->value);
}

/* The number of the word "@key<number>" in @text, or NAN. The name ends before the first such. */
static double take_option(struct marker_fields *fields, struct text text, struct text key)
{
	const char *at = text_find(text, key);
	struct text rest;
	double value;

	if (!at || (at > text.at && !is_blank(at[-1]) && at[-1] != '('))
		return NAN;
	rest = text_between(at + key.length, text_end(text));
	value = take_number(&rest);
	if (!(fabs(value) < LONGEST_NS))
		return NAN;
	at -= at > text.at && at[-1] == '(';
	if (at < text_end(fields->name))
		fields->name = text_trim_end(text_between(text.at, at));
	return value;
}

/* "name (begin_ctx=1)", "(end_ctx=1)", "name (duration=-1.5)", "name (lduration=9 offset=-9)" */
static void read_gpuvis(struct kernel_event *event, struct text text)
{
	struct marker_fields *fields = &event->fields.marker;
	double begin = take_option(fields, text, TEXT("begin_ctx="));
	double end = take_option(fields, text, TEXT("end_ctx="));
	double duration_ns = take_option(fields, text, TEXT("lduration="));
	double offset_ns = take_option(fields, text, TEXT("offset="));
	double tid = take_option(fields, text, TEXT("tid="));

	if (isnan(duration_ns))
		duration_ns = take_option(fields, text, TEXT("duration=")) * NS_PER_MS;
	if (!isnan(offset_ns))
		fields->offset_ns = llround(offset_ns);
	if (tid > 0 && tid < NONE)
		fields->tid = (uint64_t)tid;
	if (fabs(duration_ns) < LONGEST_NS) {
		event->kind = MARKER_DURATION;
		fields->duration_ns = llround(duration_ns);
	} else if (!isnan(begin) || !isnan(end)) {
		event->kind = isnan(begin) ? MARKER_END_CONTEXT : MARKER_BEGIN_CONTEXT;
		fields->cookie = (uint64_t)llround(isnan(begin) ? end : begin);
	}
}

void marker_read(struct kernel_event *event, struct text text)
{
	const struct marker_fields note = { text, .tid = ABSENT };

	event->fields.marker = note;
	if (text.length && read_atrace(event, text))
		return;
	event->kind = MARKER_NOTE;
	event->fields.marker = note;
	if (memchr(text.at, '=', text.length))
		read_gpuvis(event, text);
}
