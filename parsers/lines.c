#include "parsers/lines.h"

#define ESCAPE '\033'

/* Where the terminal control sequence at @at ends: ESC, '[', parameters, a final letter. */
static char *skip_escape(char *at)
{
	if (*++at != '[')
		return at;
	do
		at++;
	while (*at >= ' ' && *at < '@');
	return *at >= '@' ? at + 1 : at;
}

/* Closes up each line over its control sequences, and fills the gap left with newlines. */
static void remove_escapes(char *at, char *end)
{
	while ((at = memchr(at, ESCAPE, (size_t)(end - at)))) {
		char *out = at;

		while (*at != '\n') {
			if (*at == ESCAPE)
				at = skip_escape(at);
			else
				*out++ = *at++;
		}
		memset(out, '\n', (size_t)(at - out));
	}
}

/* CR LF, CR CR LF and a lone CR all end a line. The blank lines that this makes are skipped. */
static void replace_carriage_returns(char *at, char *end)
{
	while ((at = memchr(at, '\r', (size_t)(end - at))))
		*at = '\n';
}

/* @likely is the parser that took the last line. It goes first, since lines come in runs. */
static void offer_line(struct chunk *chunk, struct text line, size_t *likely)
{
	if (line_parsers[*likely](chunk, line))
		return;
	for (size_t i = 0; i < line_parser_count; i++) {
		if (i != *likely && line_parsers[i](chunk, line)) {
			*likely = i;
			return;
		}
	}
}

static size_t parse_lines(struct chunk *chunk)
{
	char *end = chunk->bytes + chunk->length;
	size_t likely = 0;

	replace_carriage_returns(chunk->bytes, end);
	remove_escapes(chunk->bytes, end);
	for (const char *at = chunk->bytes, *newline; at < end; at = newline + 1) {
		struct text line;

		newline = memchr(at, '\n', (size_t)(end - at) + 1);
		line = text_trim_end(text_between(at, newline));
		/* Logs that were joined, or written in pages, have byte order marks inside. */
		text_skip(&line, TEXT("\xef\xbb\xbf"));
		if (line.length)
			offer_line(chunk, line, &likely);
	}
	return chunk->length;
}

static size_t cut_lines(struct text bytes)
{
	while (bytes.length && text_end(bytes)[-1] != '\n' && text_end(bytes)[-1] != '\r')
		bytes.length--;
	return bytes.length;
}

const struct format lines_format = { .cut = cut_lines, .parse = parse_lines };
