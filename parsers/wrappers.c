#include "parsers/wrappers.h"

#include "parsers/grammar.h"
#include "parsers/loader/prefix.h"

#define CLOCK "\\d\\d:\\d\\d:\\d\\d"
#define DATE_AND_CLOCK "\\d{4}-\\d\\d-\\d\\dT" CLOCK
#define ACTIONS_STAMP_BYTES (sizeof("2026-01-05T10:20:30.1234567Z") - 1)

static struct grammar actions_stamp = { "^" DATE_AND_CLOCK "\\.\\d{7}Z(?: |$)" };
static struct grammar actions_marker = {
	"^##\\[(?:group|endgroup|error|warning|notice|debug|command|section)]"
};
static struct grammar jenkins_stamp = { "^(?:\\[" DATE_AND_CLOCK "\\.\\d{3}Z]|" CLOCK ")(?: |$)" };

/* gh puts the names of the job and the step first, so a stamp may be anywhere in its line. */
static const char *find_actions_stamp(const char *at, const struct chunk *chunk)
{
	const char *end = chunk->bytes + chunk->length;

	for (at += ACTIONS_STAMP_BYTES - 1; at < end; at++) {
		at = memchr(at, 'Z', (size_t)(end - at));
		if (!at)
			break;
		if (at[-8] == '.' && at[-17] == 'T')
			return at + 1 - ACTIONS_STAMP_BYTES;
	}
	return end;
}

struct unwrapper unwrapper_for(const struct chunk *chunk)
{
	return (struct unwrapper){ chunk, find_actions_stamp(chunk->bytes, chunk) };
}

/* Takes off everything up to the end of what @grammar matches at @at. */
static bool skip_through(struct text *line, const char *at, struct grammar *grammar)
{
	struct captures match;

	if (!grammar_match(grammar, text_between(at, text_end(*line)), &match))
		return false;
	*line = text_between(text_end(captured(&match, 0)), text_end(*line));
	return true;
}

/* A stamp that --log-pattern describes is the loader's own, whatever it looks like. */
static bool skip_stamp(const struct unwrapper *unwrapper, struct text *line, const char *at,
		       struct grammar *grammar)
{
	return !log_prefix_has_time(unwrapper->chunk->options->log_pattern, *line) &&
	       skip_through(line, at, grammar);
}

static bool skip_actions(struct unwrapper *unwrapper, struct text *line)
{
	const char *stamp = unwrapper->actions_stamp;

	if (stamp >= text_end(*line))
		return line->at[0] == '#' && line->at[1] == '#' &&
		       skip_through(line, line->at, &actions_marker);
	if (stamp >= line->at && skip_stamp(unwrapper, line, stamp, &actions_stamp))
		stamp = line->at;
	else
		stamp = text_end(*line);
	unwrapper->actions_stamp = find_actions_stamp(stamp, unwrapper->chunk);
	return true;
}

static bool skip_jenkins(const struct unwrapper *unwrapper, struct text *line)
{
	return (line->at[2] == ':' || (line->at[0] == '[' && line->at[11] == 'T')) &&
	       skip_stamp(unwrapper, line, line->at, &jenkins_stamp);
}

static bool skip_box(struct unwrapper *unwrapper, struct text *line)
{
	size_t indent = short_indent(line->at);
	struct text rest = { line->at + indent, line->length - indent };

	if (indent > MAX_COPY_INDENT || indent >= line->length || !text_skip(&rest, TEXT("# |")) ||
	    (rest.length && !text_skip(&rest, TEXT(" "))))
		return false;
	*line = rest;
	unwrapper->boxed = true;
	return true;
}

/* Logs that were joined, or written in pages, have byte order marks inside. */
static bool skip_byte_order_mark(struct text *line)
{
	return text_skip(line, TEXT("\xef\xbb\xbf"));
}

struct text unwrap(struct unwrapper *unwrapper, struct text line)
{
	while (line.length && (skip_byte_order_mark(&line) || skip_box(unwrapper, &line) ||
			       skip_jenkins(unwrapper, &line) || skip_actions(unwrapper, &line)))
		continue;
	return line;
}
