#include "parsers/lines.h"

#define ESCAPE '\033'
#define NO_BREAK_SPACE "\xc2\xa0"
#define JENKINS_NOTE "\033[8mha:"

static bool ends_line(char c)
{
	return c == '\n' || c == '\r';
}

/* Where the terminal control sequence at @at ends: ESC, '[', parameters, a final letter. */
static char *skip_escape(char *at)
{
	/* Jenkins hides notes in its logs. The sequence that ends the hiding comes next. */
	if (!memcmp(at, JENKINS_NOTE, strlen(JENKINS_NOTE))) {
		do
			at++;
		while (*at != ESCAPE && !ends_line(*at));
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
 * spaces that web pages add. The gap left is filled with blanks.
 */
static void close_up_lines(char *at, char *end, char sign)
{
	while ((at = memchr(at, sign, (size_t)(end - at)))) {
		char *out = at;

		while (!ends_line(*at)) {
			if (*at == ESCAPE) {
				at = skip_escape(at);
			} else if (!memcmp(at, NO_BREAK_SPACE, 2)) {
				at += 2;
				*out++ = ' ';
			} else {
				*out++ = *at++;
			}
		}
		memset(out, ' ', (size_t)(at - out));
	}
}

/* @likely is the parser that took the last line. It goes first, since lines come in runs. */
static bool offer_line(struct chunk *chunk, struct text line, size_t *likely)
{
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

/* The next carriage return, or else a place beyond @end that no line reaches. */
static char *find_carriage_return(char *at, char *end)
{
	char *found = memchr(at, '\r', (size_t)(end - at));

	return found ? found : end + 1;
}

/* A lone CR ends a line too, but lines are numbered by their LFs, as grep and sed number them. */
static size_t parse_lines(struct chunk *chunk)
{
	char *at = chunk->bytes, *end = at + chunk->length;
	char *carriage_return = find_carriage_return(at, end);
	const struct wrapper wrapper = *line_wrapper;
	size_t likely = 0;
	void *wrapping;

	close_up_lines(at, end, ESCAPE);
	close_up_lines(at, end, NO_BREAK_SPACE[0]);
	wrapping = wrapper.begin(chunk);
	while (at < end) {
		char *stop = memchr(at, '\n', (size_t)(carriage_return - at));
		struct text line;

		/* Parsers count on a newline after the line. */
		if (!stop)
			*(stop = carriage_return) = '\n';
		/* A log has a hole of NULs where it was truncated, or where its machine crashed. */
		while (!*at)
			at++;
		line = text_trim_end(text_between(at, stop));
		if (line.length)
			line = wrapper.unwrap(wrapping, line);
		if (line.length && !offer_line(chunk, line, &likely))
			wrapper.take_other(wrapping, line);
		at = stop + 1;
		if (stop == carriage_return) {
			*stop = '\r';
			carriage_return = find_carriage_return(at, end);
		} else {
			chunk->lines_passed += stop < end;
		}
	}
	wrapper.end(wrapping);
	return chunk->length;
}

static size_t cut_lines(struct text bytes)
{
	while (bytes.length && !ends_line(text_end(bytes)[-1]))
		bytes.length--;
	return bytes.length;
}

const struct format lines_format = { .cut = cut_lines, .parse = parse_lines };
