/*
 * A task's name is up to 15 bytes of anything, and columns vary between versions. So everything
 * here is read from the right.
 */
#include "parsers/kernel/prefix.h"

#define LONGEST_TASK_NAME 15

/* Takes the last word off @text, with the blanks before it. */
static struct text take_last_word(struct text *text)
{
	const char *end = text_end(*text), *start = end;

	while (start > text->at && !is_blank(start[-1]))
		start--;
	*text = text_trim_end(text_between(text->at, start));
	return text_between(start, end);
}

static struct text last_word(struct text text)
{
	return take_last_word(&text);
}

/* Takes the digits off the end of @text. Returns their value, or NONE if there are none. */
static uint32_t take_last_number(struct text *text)
{
	const char *end = text_end(*text);
	uint64_t value;

	*text = text_between(text->at, scan_back(text->at, end, &value));
	return text_end(*text) == end ? NONE : (uint32_t)value;
}

static bool take_last_char(struct text *text, char c)
{
	bool found = text->length && text_end(*text)[-1] == c;

	text->length -= found;
	return found;
}

bool prefix_take_seconds(struct text *lead, int64_t *ns)
{
	const char *point;
	uint64_t seconds;

	*ns = 0;
	if (!take_last_char(lead, '.'))
		return true;
	point = text_end(*lead);
	*lead = text_between(lead->at, scan_back(lead->at, point, &seconds));
	return digits_are_time(text_between(text_end(*lead), point), seconds, NS_PER_S, ns);
}

static bool is_number(struct text word)
{
	return take_last_number(&word) != NONE && !word.length;
}

/* The number in "[003]", or NONE. */
static uint32_t bracketed_cpu(struct text word)
{
	uint32_t cpu = take_last_char(&word, ']') ? take_last_number(&word) : NONE;

	return text_equal(word, TEXT("[")) ? cpu : NONE;
}

/* Takes off "[003]" and any flags after it, or a latency format's "3d.s1.". Returns the CPU. */
static uint32_t take_cpu(struct text *prefix, bool from_perf)
{
	struct text rest = *prefix, word = take_last_word(&rest), before;
	uint32_t cpu = bracketed_cpu(word);
	uint64_t number;

	if (cpu != NONE || !word.length) {
		*prefix = rest;
		return cpu;
	}
	before = last_word(rest);
	if (!is_digit(*word.at) && (cpu = bracketed_cpu(before)) != NONE) {
		take_last_word(&rest);
		*prefix = rest;
		return cpu;
	}
	/* perf's one-letter mode */
	if (from_perf && word.length == 1 && (*word.at == 'K' || *word.at == 'U')) {
		*prefix = rest;
		return NONE;
	}
	/* The column of perf -L's CPU is narrower than any thread id's. */
	if (from_perf ? is_number(word) && is_number(before) && prefix->length - rest.length == 4
		      : is_digit(*word.at) && word.length > 4 &&
				!memchr(word.at, '-', word.length) && !is_number(word)) {
		*prefix = rest;
		scan_decimal(word.at, &number);
		return (uint32_t)number;
	}
	return NONE;
}

/* Takes off record-tgid's "(   4101)" or "(-------)". */
static uint32_t take_tgid(struct text *prefix)
{
	struct text rest = *prefix;
	uint32_t tgid;

	if (!take_last_char(&rest, ')'))
		return NONE;
	tgid = take_last_number(&rest);
	while (take_last_char(&rest, ' ') || take_last_char(&rest, '-'))
		;
	if (!take_last_char(&rest, '('))
		return NONE;
	*prefix = text_trim_end(rest);
	return tgid;
}

/* Takes off perf's " 4107" or " 4101/4107", or the others' "-4107". */
static void take_ids(struct text *prefix, bool from_perf, struct kernel_task *task)
{
	struct text rest = *prefix;
	uint32_t tid = take_last_number(&rest), pid = task->pid;

	if (tid == NONE)
		return;
	if (from_perf && take_last_char(&rest, '/'))
		pid = take_last_number(&rest);
	if (rest.length && !take_last_char(&rest, ' ') &&
	    (from_perf || !take_last_char(&rest, '-')))
		return;
	*prefix = text_trim_end(rest);
	task->tid = tid;
	task->pid = pid;
}

static struct kernel_task read_task(struct text prefix, bool from_perf)
{
	struct kernel_task task = { .tid = NONE, .pid = NONE };
	const char *instance_end;

	if (!from_perf)
		task.pid = take_tgid(&prefix);
	take_ids(&prefix, from_perf, &task);
	/* trace-cmd puts the name of a buffer instance in front. */
	if (prefix.length > LONGEST_TASK_NAME && (instance_end = text_find(prefix, TEXT(": "))))
		prefix = text_trim(text_between(instance_end + 1, text_end(prefix)));

	task.name = prefix;
	if (text_equal(prefix, TEXT("<...>")) || text_starts_with(prefix, TEXT(":-1")) ||
	    (text_skip(&prefix, TEXT(":")) && is_number(prefix)))
		task.name.length = 0;
	return task;
}

/* The third flag, as in "d.h2." or "3d.h2.", marks a hard or soft interrupt, or an NMI. */
static enum kernel_context read_context(struct text flags)
{
	while (flags.length && is_digit(*flags.at))
		flags = text_between(flags.at + 1, text_end(flags));
	if (flags.length < 4 || !strchr(".dDbX", *flags.at))
		return CONTEXT_UNKNOWN;
	if (flags.at[2] == '.')
		return CONTEXT_TASK;
	return strchr("hHszZ", flags.at[2]) ? CONTEXT_INTERRUPT : CONTEXT_UNKNOWN;
}

struct prefix prefix_read(struct text prefix, bool from_perf)
{
	struct text rest = text_trim(prefix);
	enum kernel_context context = from_perf ? CONTEXT_UNKNOWN : read_context(last_word(rest));
	uint32_t cpu = take_cpu(&rest, from_perf);

	return (struct prefix){ read_task(rest, from_perf), cpu,
				cpu == NONE ? CONTEXT_UNKNOWN : context };
}
