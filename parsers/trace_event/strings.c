/* jansson would refuse a whole ftrace log over one task name that is not UTF-8. */
#include "parsers/trace_event/strings.h"

#include "parsers/trace_event/tokens.h"

#define NO_BREAK_SPACE 0xa0
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_MASK 0xfc00

static bool take_code_unit(struct text *text, uint64_t *unit)
{
	char digits[5] = "";

	if (text->length < 6 || !text_starts_with(*text, TEXT("\\u")))
		return false;
	memcpy(digits, text->at + 2, 4);
	if (scan_hex(digits, unit) != digits + 4)
		return false;
	*text = text_between(text->at + 6, text_end(*text));
	return true;
}

static bool take_code_point(struct text *text, uint64_t *point)
{
	struct text rest;
	uint64_t low;

	if (!take_code_unit(text, point))
		return false;
	rest = *text;
	if ((*point & SURROGATE_MASK) == HIGH_SURROGATES && take_code_unit(&rest, &low) &&
	    (low & SURROGATE_MASK) == LOW_SURROGATES) {
		*point = 0x10000 + ((*point - HIGH_SURROGATES) << 10) + low - LOW_SURROGATES;
		*text = rest;
	}
	return true;
}

static char *put_utf8(char *out, uint64_t point)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*out++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return out;
}

char *json_decode_to(char *out, struct text contents, bool *is_irregular)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";

	while (contents.length) {
		const char *letter;
		uint64_t point;

		if (text_skip(&contents, TEXT("\xc2\xa0"))) {
			*out++ = ' ';
		} else if (*contents.at != '\\') {
			*out++ = *contents.at++;
			contents.length--;
		} else if (contents.length > 1 && contents.at[1] &&
			   (letter = strchr(letters, contents.at[1]))) {
			*out++ = meanings[letter - letters];
			contents = text_between(contents.at + 2, text_end(contents));
		} else if (take_code_point(&contents, &point)) {
			out = put_utf8(out, point == NO_BREAK_SPACE ? ' ' : point);
		} else {
			*is_irregular = true;
			*out++ = *contents.at++;
			contents.length--;
		}
	}
	return out;
}

bool json_decode(struct arena *arena, struct text *contents)
{
	char *start = arena_bytes(arena, contents->length + 1);
	bool is_irregular = false;
	char *end = json_decode_to(start, *contents, &is_irregular);

	if (is_irregular)
		return false;
	*end = '\0';
	*contents = text_between(start, end);
	return true;
}

struct text json_compact(struct arena *arena, struct text value)
{
	char *start = arena_bytes(arena, value.length), *out = start;

	for (const char *at = value.at; at < text_end(value);) {
		bool encoded;

		if (*at == '"') {
			const char *end = json_string_end(at + 1, &encoded) + 1;

			out = mempcpy(out, at, (size_t)(end - at));
			at = end;
		} else {
			*out = *at;
			out += !json_is_space(*at++);
		}
	}
	return text_between(start, out);
}
