#include "parsers/lines.h"

#include "parsers/loader/lit.h"
#include "parsers/loader/messages.h"
#include "parsers/wrappers.h"

#define ESCAPE '\033'
#define NO_BREAK_SPACE "\xc2\xa0"
#define JENKINS_NOTE "\033[8mha:"

/* Where the terminal control sequence at @at ends: ESC, '[', parameters, a final letter. */
static char *skip_escape(char *at)
{
	/* Jenkins hides notes in its logs. The sequence that ends the hiding comes next. */
	if (!memcmp(at, JENKINS_NOTE, strlen(JENKINS_NOTE))) {
		do
			at++;
		while (*at != ESCAPE && *at != '\n');
		return at;
	}
	if (*++at != '[')
		return at;
	do
		at++;
	while (*at >= ' ' && *at < '@');
	return *at >= '@' ? at + 1 : at;
}

/*
 * Closes up each line that has the byte @sign over its control sequences, and over the no-break
 * spaces that web pages add. The gap left is filled with newlines.
 */
static void close_up_lines(char *at, char *end, char sign)
{
	while ((at = memchr(at, sign, (size_t)(end - at)))) {
		char *out = at;

		while (*at != '\n') {
			if (*at == ESCAPE) {
				at = skip_escape(at);
			} else if (!memcmp(at, NO_BREAK_SPACE, 2)) {
				at += 2;
				*out++ = ' ';
			} else {
				*out++ = *at++;
			}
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
static bool offer_line(struct chunk *chunk, struct text line, size_t *likely)
{
	/* A pattern can make the loader's lines look like any other format's. */
	if (chunk->options->log_pattern && loader_parse_line(chunk, line))
		return true;
	if (line_parsers[*likely](chunk, line))
		return true;
	for (size_t i = 0; i < line_parser_count; i++) {
		if (i != *likely && line_parsers[i](chunk, line)) {
			*likely = i;
			return true;
		}
	}
	return false;
}

static size_t parse_lines(struct chunk *chunk)
{
	char *end = chunk->bytes + chunk->length;
	struct unwrapper unwrapper;
	size_t likely = 0;

	replace_carriage_returns(chunk->bytes, end);
	close_up_lines(chunk->bytes, end, ESCAPE);
	close_up_lines(chunk->bytes, end, NO_BREAK_SPACE[0]);
	unwrapper = unwrapper_for(chunk);
	for (const char *at = chunk->bytes, *newline; at < end; at = newline + 1) {
		struct text line;

		newline = memchr(at, '\n', (size_t)(end - at) + 1);
		line = text_trim_end(text_between(at, newline));
		unwrapper.boxed = false;
		unwrapper.step = 0;
		if (may_be_wrapped(&unwrapper, line))
			line = unwrap(&unwrapper, line);
		if (line.length && lit_comes_first(chunk, line, unwrapper.boxed))
			line = lit_unwrap(chunk, line, unwrapper.boxed);
		if (line.length && !offer_line(chunk, line, &likely)) {
			lit_parse_other(chunk, line, unwrapper.boxed);
			unwrapper.state_step = unwrapper.step;
		}
	}
	unwrapper_finish(&unwrapper);
	return chunk->length;
}

static size_t cut_lines(struct text bytes)
{
	while (bytes.length && text_end(bytes)[-1] != '\n' && text_end(bytes)[-1] != '\r')
		bytes.length--;
	return bytes.length;
}

const struct format lines_format = { .cut = cut_lines, .parse = parse_lines };
