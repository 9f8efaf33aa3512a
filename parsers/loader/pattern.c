#include "parsers/loader/pattern.h"

#include "base/sink.h"

/* spdlog's flags. Each matches @regex, or else stands for the pattern @expansion. */
static const struct flag {
	const char *letters;
	const char *regex;
	enum field field;
	const char *expansion;
} flags[] = {
	{ "Y", "\\d{4}", FIELD_YEAR },
	{ "C", "\\d\\d", FIELD_YEAR },
	{ "m", "\\d\\d", FIELD_MONTH },
	{ "d", "\\d\\d", FIELD_DAY },
	{ "HI", "\\d\\d", FIELD_HOUR },
	{ "M", "\\d\\d", FIELD_MINUTE },
	{ "S", "\\d\\d", FIELD_SECOND },
	{ "E", "\\d{1,10}", FIELD_EPOCH },
	{ "e", "\\d{3}", FIELD_FRACTION },
	{ "f", "\\d{6}", FIELD_FRACTION },
	{ "F", "\\d{9}", FIELD_FRACTION },
	{ "p", "[AP]M", FIELD_HALF_DAY },
	{ "t", "\\d{1,20}", FIELD_THREAD },
	{ "P", "\\d{1,10}", FIELD_PID },
	{ "l", "trace|debug|info|warning|warn|error|critical", FIELD_LEVEL },
	{ "L", "[TDIWEC]", FIELD_LEVEL },
	{ "n", "\\w{1,32}" },
	{ "aAbBh", "[A-Z][a-z]{2,8}" },
	{ "z", "[-+]\\d\\d:\\d\\d", FIELD_ZONE },
	{ "oiuO", "\\d{1,20}" },
	{ "^$@sg#!&", "" }, /* colour, and places in the source, which the loader never gives */
	{ "%", "%" },
	{ "TX", .expansion = "%H:%M:%S" },
	{ "R", .expansion = "%H:%M" },
	{ "r", .expansion = "%I:%M:%S %p" },
	{ "Dx", .expansion = "%m/%d/%C" },
	{ "c", .expansion = "%a %b %o %H:%M:%S %Y" },
	{ "+", .expansion = "[%Y-%m-%d %H:%M:%S.%e] [%n] [%l] %v" },
};

struct translation {
	struct log_pattern *pattern;
	struct sink regex;
	uint8_t group_count;
	bool has_message;
};

static void translate(struct translation *translation, const char *at);

/* Of two flags for one field, the later counts. */
static void put_field(struct translation *translation, const char *regex, enum field field)
{
	bool captured = field && translation->group_count < MAX_GROUPS;

	if (captured)
		translation->pattern->groups[field] = ++translation->group_count;
	sink_printf(&translation->regex, captured ? "(%s)" : "(?:%s)", regex);
}

/*
 * FileCheck squeezes runs of blanks, and the ends of lines are trimmed. One digit is as good as
 * another, as it is when prefix.c recognises a layout.
 */
static void put_literal(struct sink *regex, struct text literal)
{
	for (const char *at = literal.at; at < text_end(literal); at++) {
		if (is_blank(*at))
			sink_string(regex, "[ \\t]*+");
		else if (is_digit(*at))
			sink_string(regex, "\\d");
		else
			sink_printf(regex, "\\x%02x", (unsigned char)*at);
	}
}

static const struct flag *find_flag(char letter)
{
	for (size_t i = 0; letter && i < ARRAY_SIZE(flags); i++)
		if (strchr(flags[i].letters, letter))
			return &flags[i];
	return NULL;
}

/* From 1.30 the loader copies most flags as they are, and spdlog does so with unknown ones. */
static void put_flag(struct translation *translation, struct text token)
{
	const struct flag *flag = token.length > 1 ? find_flag(text_end(token)[-1]) : NULL;
	const char *padding = token.length > 2 ? " *+" : "";

	sink_string(&translation->regex, "(?>");
	put_literal(&translation->regex, token);
	if (flag) {
		sink_printf(&translation->regex, "|%s", padding);
		if (flag->expansion)
			translate(translation, flag->expansion);
		else if (token.length > 2 && text_end(token)[-2] == '!' &&
			 flag->field == FIELD_LEVEL)
			put_field(translation, "[a-z]+", flag->field);
		else
			put_field(translation, flag->regex, flag->field);
		sink_string(&translation->regex, padding);
	}
	sink_char(&translation->regex, ')');
}

/* '%', then an alignment, a width and a '!' that cuts to it, each optional, then a letter. */
static struct text token_at(const char *at)
{
	size_t length = 1 + (at[1] == '-' || at[1] == '=');

	length += strspn(at + length, "0123456789");
	length += at[length] == '!' && is_digit(at[length - 1]) && at[length + 1];
	return (struct text){ at, length + !!at[length] };
}

static void translate(struct translation *translation, const char *at)
{
	while (*at) {
		struct text token = *at == '%' ? token_at(at) : (struct text){ at, 1 };

		at += token.length;
		if (*token.at != '%') {
			put_literal(&translation->regex, token);
		} else if (text_end(token)[-1] != 'v' || translation->has_message) {
			put_flag(translation, token);
		} else {
			translation->has_message = true;
			sink_string(&translation->regex, "[ \\t]*+");
			if (*at)
				put_field(translation, ".*?", FIELD_MESSAGE);
		}
	}
}

int log_pattern_compile(struct log_pattern **compiled, const char *pattern, struct error *error)
{
	struct translation translation = { xcalloc(1, sizeof(**compiled)), sink_to(SINK_MEMORY) };

	memset(translation.pattern->groups, NO_GROUP, FIELD_COUNT);
	sink_string(&translation.regex, "^" LINE_NUMBER "?[ \\t]*+");
	translate(&translation, pattern);
	if (translation.pattern->groups[FIELD_MESSAGE] != NO_GROUP)
		sink_char(&translation.regex, '$');
	sink_char(&translation.regex, '\0');
	translation.pattern->grammar.source = translation.regex.bytes.at;

	if (!translation.has_message) {
		error_set(error, "--log-pattern needs %%v where the message goes, as in "
				 "'[%%H:%%M:%%S.%%e] [%%t] %%v'");
	} else if (grammar_compile(&translation.pattern->grammar, error)) {
		error_set(error, "--log-pattern cannot be used: %s", error->message);
	} else {
		*compiled = translation.pattern;
		return 0;
	}
	log_pattern_free(translation.pattern);
	return -1;
}

void log_pattern_free(struct log_pattern *pattern)
{
	if (!pattern)
		return;
	grammar_free(&pattern->grammar);
	free((char *)pattern->grammar.source);
	free(pattern);
}
