#include "parsers/ci/lit.h"

#include "parsers/ci/aborts.h"
#include "parsers/grammar.h"
#include "parsers/loader/messages.h"

/* chunk->state: what the lines before make of the next one. */
enum {
	STATE_NONE,
	STATE_PATTERN, /* it is quoted from the check file, so is no call whatever it looks like */
	STATE_QUOTE,   /* it is quoted from the input, and probably repeated in the dump */
	STATE_DUMP,    /* it is numbered. Elsewhere a number could be a task's name or a time */
	STATE_LIST,    /* it may name a test, in one of the lists that close a run */
};

#define LOCATION "^(.{1,1000}?):(\\d{1,9}):\\d++: "

/* The numbers are the groups that fill in the event's members; 0 is none. */
struct rule {
	struct grammar grammar;
	enum loader_event_kind kind;
	uint8_t name, detail, number, size;
	uint8_t next_state;
	/* Most lines of a CI log are a build's, and only these spare them the grammar. */
	char first, last;
	const char *sign; /* anywhere in the line */
};

#define PROGRAM_PATH "(?:.*?[/\\\\]Output[/\\\\]([^/\\\\ ]{1,200}?)\\.tmp)?"

/* These begin with '#', or with '$' in older versions. */
static struct rule command_rules[] = {
	{ { "^# `-*+data was truncated" }, LIT_BOX_CUT },
	{ { "^# (?:[.`]---|command (?:output|stderr):$)" }, LIT_BOX_EDGE },
	{ { "^(?:# |\\$ \":\" \")RUN: at line " PROGRAM_PATH }, LIT_RUN_LINE, .name = 1 },
	{ { "^(?:# executed command: |\\$ \")(?=(.*))" PROGRAM_PATH },
	  LIT_COMMAND,
	  .name = 2,
	  .detail = 1 },
};

#define COUNT "(\\d{1,9}+)"

/* A test may itself run lit, so these count only outside a box. */
static struct rule test_rules[] = {
	{ { "^(PASS|FLAKYPASS|XFAIL|XPASS|FAIL|UNRESOLVED|TIMEOUT|UNSUPPORTED|SKIPPED|EXCLUDED): "
	    "(.+) \\(" COUNT " of \\d+(?:, " COUNT " of \\d+ attempts)?\\)$" },
	  LIT_TEST,
	  .name = 2,
	  .detail = 1,
	  .number = 3,
	  .size = 4,
	  .last = ')' },
	{ { "^\\*{4,}+ TEST '(.+)' FAILED \\*+$" }, LIT_TEST, .name = 1, .first = '*' },
	{ { "^\\*{20}$" }, LIT_TEST_END, .first = '*' },
	{ { "^-- Testing: " COUNT "(?: of \\d++)? tests(?:, (?:" COUNT
	    " \\w++|single process))? --$" },
	  LIT_START,
	  .number = 1,
	  .size = 2,
	  .first = '-' },
	{ { "^([A-Z][A-Za-z ]{1,30}) Tests \\(\\d++\\):$" },
	  LIT_LIST,
	  .detail = 1,
	  .next_state = STATE_LIST,
	  .last = ':' },
	{ { "^(?:Testing Time: \\d|Total Discovered Tests: \\d)" }, LIT_FINISH, .first = 'T' },
	{ { "^Passed(?: With Retry)? *+: ++" COUNT }, LIT_PASSES, .number = 1, .first = 'P' },
	{ { "^(?:Expectedly Failed|Expected Passes|Expected Failures) *+: ++" COUNT },
	  LIT_PASSES,
	  .number = 1,
	  .first = 'E' },
	{ { "^(?:Exit Code: 0|(Exit Code: -?[1-9]\\d*+))$" },
	  LIT_OUTPUT,
	  .detail = 1,
	  .first = 'E' },
	{ { "^Script:$" }, LIT_OUTPUT, .first = 'S' },
	{ { "^error: (command failed with exit status: .*)" },
	  LIT_COMPLAINT,
	  .detail = 1,
	  .first = 'e' },
	{ { "^error: (command reached timeout: .*)" }, LIT_TIMEOUT, .detail = 1, .first = 'e' },
	{ { "^Timeout: (Reached timeout of .*)" }, LIT_TIMEOUT, .detail = 1, .first = 'T' },
	{ { "^(Test has no 'RUN:' line|Test has unterminated .*)" },
	  LIT_COMPLAINT,
	  .detail = 1,
	  .first = 'T' },
	{ { "^(Exception during script execution):$" }, LIT_COMPLAINT, .detail = 1, .first = 'E' },
};

/* Compilers write in the same form, so only FileCheck's own words are taken. */
static struct rule check_rules[] = {
	{ { LOCATION
	    "error: ([-\\w{}]++: (?:(?:expected|excluded) string |is (?:not )?on the ).*)" },
	  CHECK_COMPLAINT,
	  .name = 1,
	  .number = 2,
	  .detail = 3,
	  .next_state = STATE_PATTERN,
	  .sign = ": error: " },
	{ { "^(?|(<stdin>):(\\d{1,9}):\\d++: note: |" LOCATION "note: (?:scanning from here|"
	    "possible intended match here|found here|'next' match was here|"
	    "previous match ended here|non-matching line after previous match is here)$)" },
	  CHECK_NOTE,
	  .number = 2,
	  .next_state = STATE_QUOTE,
	  .sign = ": note: " },
	{ { LOCATION "remark: [-\\w{}]++: (?:expected|excluded) string " },
	  CHECK_REMARK,
	  .next_state = STATE_PATTERN,
	  .sign = ": remark: " },
	{ { "^FileCheck error: (.*)" }, CHECK_COMPLAINT, .detail = 1, .first = 'F' },
};

static struct loader_event *emit(struct chunk *chunk, enum loader_event_kind kind)
{
	return loader_emit(chunk, kind, TEXT(""), TEXT(""));
}

static bool apply(struct chunk *chunk, struct text line, struct rule *rules, size_t count)
{
	for (const struct rule *end = rules + count; rules < end; rules++) {
		struct loader_event *event;
		struct captures match;

		if ((rules->first && rules->first != *line.at) ||
		    (rules->last && rules->last != text_end(line)[-1]) ||
		    (rules->sign && !find_sign(line, text_of(rules->sign))) ||
		    !grammar_match(&rules->grammar, line, &match))
			continue;
		event = emit(chunk, rules->kind);
		if (rules->name)
			event->name = captured(&match, rules->name);
		if (rules->detail)
			event->detail = captured(&match, rules->detail);
		if (rules->number)
			event->number = (int64_t)captured_number(&match, rules->number);
		if (rules->size)
			event->size = captured_number(&match, rules->size);
		chunk->state = rules->next_state;
		return true;
	}
	return false;
}

#define APPLY(chunk, line, rules) apply(chunk, line, rules, ARRAY_SIZE(rules))

/* Takes the "  148: " off a line of the dump. */
static bool take_line_number(struct text *line, uint64_t *number)
{
	struct text rest = text_trim(*line);
	const char *colon = scan_decimal(rest.at, number);

	if (colon == rest.at || colon - rest.at > 9 || *colon != ':')
		return false;
	rest = text_between(colon + 1, text_end(rest));
	if (rest.length && !text_skip(&rest, TEXT(" ")))
		return false;
	*line = rest;
	return true;
}

/* A numbered line, an annotation of the line above, or a dot that stands for omitted lines. */
static struct text unwrap_dump_line(struct chunk *chunk, struct text line)
{
	static struct grammar annotation = { "^[a-z]++:(?:imp)?\\d++(?:'\\d++)?(?: |$)" };
	struct text rest;
	struct captures match;
	const char *error;
	uint64_t number;

	if (take_line_number(&line, &number)) {
		emit(chunk, CHECK_DUMP_LINE)->number = (int64_t)number;
		return line;
	}
	rest = text_trim(line);
	if (text_equal(rest, TEXT("."))) {
		emit(chunk, CHECK_DUMP_GAP);
	} else if (text_equal(rest, TEXT(">>>>>>"))) {
		emit(chunk, CHECK_DUMP_END);
		chunk->state = STATE_NONE;
	} else if (!grammar_match(&annotation, rest, &match)) {
		return line;
	} else if ((error = text_find(rest, TEXT(" error: ")))) {
		emit(chunk, CHECK_DUMP_ERROR)->detail =
			text_between(error + strlen(" error: "), text_end(rest));
	}
	return TEXT("");
}

struct text lit_unwrap(struct chunk *chunk, struct text line, bool boxed)
{
	struct text trimmed = text_trim(line), remark = trimmed;
	uint64_t number;

	if (!boxed && text_skip(&remark, TEXT("# ")) &&
	    (APPLY(chunk, trimmed, command_rules) ||
	     (*remark.at == 'e' && APPLY(chunk, remark, test_rules))))
		return TEXT("");
	switch (chunk->state) {
	case STATE_PATTERN:
		emit(chunk, CHECK_PATTERN)->detail = trimmed;
		break;
	case STATE_QUOTE:
		/* Only the loader's builder can tell later whether the dump has this line too. */
		if (!loader_parse_line(chunk, line))
			aborts_parse_line(chunk, line);
		emit(chunk, CHECK_QUOTE_END);
		break;
	case STATE_DUMP:
		return unwrap_dump_line(chunk, line);
	case STATE_LIST:
		if (!text_find(trimmed, TEXT(" :: ")) || text_ends_with(trimmed, TEXT(")"))) {
			chunk->state = STATE_NONE;
			return line;
		}
		emit(chunk, LIT_LISTED)->name = trimmed;
		return TEXT("");
	default:
		/* An excerpt of a dump may lack the heading. */
		if (boxed && is_blank(*line.at))
			take_line_number(&line, &number);
		return line;
	}
	chunk->state = STATE_NONE;
	return TEXT("");
}

/* Whether @line may begin "path:12:", where the path may begin "D:". */
static bool may_have_location(struct text line)
{
	const char *colon = line.length > 2 ? memchr(line.at + 2, ':', line.length - 2) : NULL;

	return colon && is_digit(colon[1]);
}

void lit_parse_other(struct chunk *chunk, struct text line, bool boxed)
{
	size_t indent = short_indent(line.at);

	if (aborts_parse_line(chunk, line) || indent > MAX_COPY_INDENT)
		return;
	line = text_between(line.at + indent, text_end(line));
	if (text_equal(line, TEXT("<<<<<<"))) {
		chunk->state = STATE_DUMP;
		return;
	}
	if ((may_have_location(line) || text_starts_with(line, TEXT("FileCheck error"))) &&
	    APPLY(chunk, line, check_rules))
		return;
	if (boxed)
		return;
	if (*line.at == '$')
		APPLY(chunk, line, command_rules);
	else
		APPLY(chunk, line, test_rules);
}
