/*
 * Trace-event JSON in a CI log, where a record of several lines has stamps inside it. The stamps of
 * JSON's lines are made white space. Any other line keeps its own, for the parsers of lines.
 */
#include "parsers/ci/stamps.h"
#include "parsers/grammar.h"
#include "parsers/lines.h"

/* gh puts the names of the job and the step before the stamp. */
#define STAMPS "(*ANYCRLF)(?m)^(?:[^\"\\r\\n]{0,500}?" ACTIONS_STAMP "|" JENKINS_STAMP ")"
#define LONE_VALUE "(?:\\[]?|-?\\d[-+.\\deE]*+|true|false|null)?,?$"

static struct grammar stamp_before_key = { STAMPS "[ \\t]*+\"[^\"\\r\\n]++\": ?" };
static struct grammar stamp_before_json = { STAMPS "(?=[ \\t]*+(?:[]{}\",]|" LONE_VALUE "))" };

extern const struct format trace_json_format;

static bool recognise(struct text head)
{
	struct captures match;

	return trace_json_format.recognise(head) && grammar_match(&stamp_before_key, head, &match);
}

static size_t cut(struct text bytes)
{
	return lines_format.cut(bytes);
}

static size_t parse(struct chunk *chunk)
{
	char *at = chunk->bytes, *end = at + chunk->length;
	struct captures match;

	while (grammar_match(&stamp_before_json, text_between(at, end), &match)) {
		struct text stamp = captured(&match, 0);

		at += stamp.at - at;
		at = (char *)memset(at, ' ', stamp.length) + stamp.length;
		at += strcspn(at, "\r\n");
	}
	return trace_json_format.parse(chunk);
}

const struct format stamped_json_format = { .recognise = recognise, .cut = cut, .parse = parse };
