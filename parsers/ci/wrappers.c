/*
 * Takes off what CI systems put in front of a program's lines, in any order and number: the stamps
 * and markers of GitHub Actions, the columns of `gh run view --log`, Jenkins's stamps, lit's boxes.
 */
#include "parsers/ci/lit.h"
#include "parsers/ci/stamps.h"
#include "parsers/grammar.h"
#include "parsers/loader/messages.h"
#include "parsers/loader/prefix.h"

#define ACTIONS_STAMP_BYTES (sizeof("2026-01-05T10:20:30.1234567Z") - 1)
#define BYTE_ORDER_MARK TEXT("\xef\xbb\xbf")
/* Between chunks, the upper half of a state that is not 0 has its step. */
#define STEP_SHIFT 32

/* The lines of one chunk. */
struct unwrapper {
	struct chunk *chunk;
	const char *actions_stamp; /* the next likely one, or the end of the chunk */
	bool has_pattern;	   /* --log-pattern was given */
	bool boxed;		   /* the latest line was inside one of lit's boxes */
	bool has_told_of_clock;

	/* A step is the hash of gh's columns, or 0 if there are none. */
	uint32_t step;	     /* of the latest line */
	uint32_t state_step; /* the one in which chunk->state holds */
	struct text columns; /* the latest seen */
	uint32_t columns_step;
};

static struct grammar actions_stamp = { "^" ACTIONS_STAMP };
static struct grammar actions_marker = {
	"^##\\[(?:group|endgroup|error|warning|notice|debug|command|section)]"
};
static struct grammar jenkins_stamp = { "^" JENKINS_STAMP };
/* Two names, after any line number from grep or cat. What has a time in it is something else. */
static struct grammar gh_columns = {
	"^(?:[ \\t]*+\\d++[-:\\t]|[^ \\t:]++:\\d++:)?+[ \\t]*+(?!.*\\d:\\d\\d)(\\S++[ \\t]++\\S.*)"
};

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

static void *begin(struct chunk *chunk)
{
	struct unwrapper *unwrapper = arena_object(&chunk->arena, sizeof(*unwrapper));

	*unwrapper =
		(struct unwrapper){ chunk, find_actions_stamp(chunk->bytes, chunk),
				    .has_pattern = chunk->options->log_pattern,
				    .state_step = chunk->state >> STEP_SHIFT, .columns = TEXT("") };
	chunk->state = (uint32_t)chunk->state;
	return unwrapper;
}

static void end(void *state)
{
	const struct unwrapper *unwrapper = state;

	if (unwrapper->chunk->state)
		unwrapper->chunk->state |= (uint64_t)unwrapper->state_step << STEP_SHIFT;
}

static uint32_t step_of(struct text columns)
{
	struct captures match;

	if (text_ends_with(columns, BYTE_ORDER_MARK))
		columns.length -= BYTE_ORDER_MARK.length;
	if (!grammar_match(&gh_columns, text_trim_end(columns), &match))
		return 0;
	return (uint32_t)text_hash(captured(&match, 1)) | 1;
}

/* Only the builder knows the step before this chunk, so it is told of the first one too. */
static void note_columns(struct unwrapper *unwrapper, struct text columns)
{
	if (!columns.length)
		return;
	if (!text_equal(columns, unwrapper->columns)) {
		unwrapper->columns = columns;
		unwrapper->columns_step = step_of(columns);
		if (unwrapper->columns_step)
			loader_emit(unwrapper->chunk, CI_COLUMNS, TEXT(""), TEXT(""))->hash =
				unwrapper->columns_step;
	}
	unwrapper->step = unwrapper->columns_step;
	if (unwrapper->step && unwrapper->state_step && unwrapper->step != unwrapper->state_step)
		unwrapper->chunk->state = 0;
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
	return !log_prefix_has_time(unwrapper->chunk, *line) && skip_through(line, at, grammar);
}

static bool skip_marker(struct unwrapper *unwrapper, struct text *line)
{
	if (!unwrapper->boxed && text_starts_with(*line, TEXT("##[group]Run "))) {
		loader_emit(unwrapper->chunk, CI_STEP, TEXT(""), TEXT(""));
		unwrapper->chunk->state = 0;
	}
	return skip_through(line, line->at, &actions_marker);
}

static bool skip_actions(struct unwrapper *unwrapper, struct text *line)
{
	const char *stamp = unwrapper->actions_stamp, *start = line->at;

	if (stamp >= text_end(*line))
		return line->at[0] == '#' && line->at[1] == '#' && skip_marker(unwrapper, line);
	if (stamp >= start && skip_stamp(unwrapper, line, stamp, &actions_stamp)) {
		if (!unwrapper->boxed)
			note_columns(unwrapper, text_between(start, stamp));
		stamp = line->at;
	} else {
		stamp = text_end(*line);
	}
	unwrapper->actions_stamp = find_actions_stamp(stamp, unwrapper->chunk);
	return true;
}

/* The loader's %T is the same text as Jenkins's short stamp. Only --log-pattern can tell which. */
static bool skip_jenkins(struct unwrapper *unwrapper, struct text *line)
{
	bool is_short = line->at[2] == ':';

	if (!(is_short || (line->at[0] == '[' && line->at[11] == 'T')) ||
	    !skip_stamp(unwrapper, line, line->at, &jenkins_stamp))
		return false;
	if (is_short && !unwrapper->has_told_of_clock && !unwrapper->has_pattern) {
		unwrapper->has_told_of_clock = true;
		loader_emit(unwrapper->chunk, CI_CLOCK, TEXT(""), TEXT(""));
	}
	return true;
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
	return text_skip(line, BYTE_ORDER_MARK);
}

/* Out of line, so that the lines that need none of it save no registers. */
static __attribute__((noinline)) struct text take_off_layers(struct unwrapper *unwrapper,
							     struct text line)
{
	struct chunk *chunk = unwrapper->chunk;

	while (line.length && (skip_byte_order_mark(&line) || skip_box(unwrapper, &line) ||
			       skip_jenkins(unwrapper, &line) || skip_actions(unwrapper, &line)))
		continue;
	if (line.length && lit_comes_first(chunk, line, unwrapper->boxed))
		line = lit_unwrap(chunk, line, unwrapper->boxed);
	/* A pattern can make the loader's lines look like any other format's. */
	if (line.length && unwrapper->has_pattern && loader_parse_line(chunk, line))
		return TEXT("");
	return line;
}

static struct text unwrap(void *state, struct text line)
{
	struct unwrapper *unwrapper = state;

	unwrapper->boxed = false;
	unwrapper->step = 0;
	if (unwrapper->actions_stamp < text_end(line) ||
	    lit_comes_first(unwrapper->chunk, line, false) || line.at[2] == ':' ||
	    line.at[11] == 'T' || line.at[0] == '\xef' || unwrapper->has_pattern)
		return take_off_layers(unwrapper, line);
	return line;
}

static void take_other(void *state, struct text line)
{
	struct unwrapper *unwrapper = state;

	lit_parse_other(unwrapper->chunk, line, unwrapper->boxed);
	unwrapper->state_step = unwrapper->step;
}

const struct wrapper ci_wrapper = { begin, unwrap, take_other, end };
