#include "parsers/loader/messages.h"

#include "parsers/loader/prefix.h"
#include "parsers/rank_label.h"

#define API_NAME "ze[a-z]?[A-Z]\\w*+"

/* A line being read: @text is what is left of it. */
struct message {
	struct chunk *chunk;
	struct text text;
	uint32_t rank; /* or NONE */
	struct log_prefix prefix;
	enum call_style style;
	bool has_unread_prefix;
};

static struct loader_event *emit(const struct message *message, enum loader_event_kind kind,
				 struct text name, struct text detail)
{
	struct loader_event *event = loader_emit(message->chunk, kind, name, detail);

	event->prefix = message->prefix;
	if (message->rank != NONE) {
		event->prefix.pid = message->rank;
		event->prefix.pid_is_rank = true;
	}
	event->style = message->style;
	event->has_unread_prefix = message->has_unread_prefix;
	return event;
}

static struct loader_event *emit_call(const struct message *message, enum loader_event_kind kind,
				      struct text name, struct text detail)
{
	struct loader_event *event = emit(message, kind, name, detail);

	event->hash = text_hash(name);
	event->api = api_find(name, event->hash);
	return event;
}

static void set_arguments(struct loader_event *event, struct text arguments)
{
	event->arguments = arguments;
	event->arguments_hash = text_hash(arguments);
}

static struct text take_word(struct text *text)
{
	static const bool is_word[256] = {
		['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
		['_'] = true,	      ['-'] = true,
	};
	const char *start = text->at, *at = start;

	while (is_word[(unsigned char)*at])
		at++;
	/* A pattern may put more of a word straight after the message. */
	at = at < text_end(*text) ? at : text_end(*text);
	*text = text_between(at, text_end(*text));
	return text_between(start, at);
}

static bool is_api_name(struct text name)
{
	return text_skip(&name, TEXT("ze")) && name.length > 1 &&
	       (is_capital(name.at[0]) || (name.at[0] >= 'a' && is_capital(name.at[1])));
}

/* "zeFoo(hBar, desc)", "ERROR (X) in zeFoo(hBar=0x1, ...)" or the older "Error (X) in zeFoo". */
static bool parse_api_line(const struct message *message)
{
	struct text rest = message->text, result = TEXT(""), name;
	enum loader_event_kind kind = LOADER_ENTRY;
	bool is_old = text_starts_with(rest, TEXT("Error ("));
	struct loader_event *event;

	if (text_skip(&rest, TEXT("SUCCESS (ZE_RESULT_SUCCESS) in "))) {
		kind = LOADER_SUCCESS;
	} else if (text_skip(&rest, TEXT("ERROR (")) || text_skip(&rest, TEXT("Error ("))) {
		kind = LOADER_FAILURE;
		result = take_word(&rest);
		if (!result.length || !text_skip(&rest, TEXT(") in ")))
			return false;
	} else if (message->prefix.level && message->prefix.level != 't') {
		/* Applications have loggers that look the same, but the loader's level is fixed. */
		return false;
	}
	name = take_word(&rest);
	if (!is_api_name(name) || !(text_skip(&rest, TEXT("(")) || is_old))
		return false;
	event = emit_call(message, kind, name, result);
	event->is_cut =
		!is_old && !text_ends_with(rest, TEXT(")")) && !memchr(rest.at, ')', rest.length);
	if (kind != LOADER_ENTRY)
		set_arguments(event, rest);
	return true;
}

/* Each of these is given the match of its row in the table below. */
typedef void read_fn(struct message *message, const struct captures *match);

static void read_version(struct message *message, const struct captures *match)
{
	emit(message, LOADER_VERSION, captured(match, 1), TEXT(""));
}

static void read_load_failure(struct message *message, const struct captures *match)
{
	emit(message, LOADER_LOAD_FAILED, captured(match, 1), captured(match, 2));
}

static void read_no_drivers(struct message *message, const struct captures *match)
{
	(void)match;
	emit(message, LOADER_NO_DRIVERS, TEXT(""), TEXT(""));
}

static void read_balance(struct message *message, const struct captures *match)
{
	enum {
		CREATOR = 1,
		CREATED,
		DESTROYER,
		SIGN,
		LEAK
	};
	struct loader_event *event =
		emit(message, LOADER_BALANCE, captured(match, CREATOR), captured(match, DESTROYER));

	event->size = captured_number(match, CREATED);
	event->number = (int64_t)captured_number(match, LEAK);
	if (captured(match, SIGN).length)
		event->number = -event->number;
}

static void read_arrow_call(struct message *message, const struct captures *match)
{
	message->style = STYLE_ARROW;
	emit_call(message, LOADER_ENTRY, captured(match, 1), TEXT(""));
}

static void read_arrow_failure(struct message *message, const struct captures *match)
{
	message->style = STYLE_ARROW;
	emit_call(message, LOADER_FAILURE, captured(match, 2), captured(match, 1));
}

static void read_inner_failure(struct message *message, const struct captures *match)
{
	emit(message, LOADER_INNER_FAILURE, captured(match, 1), captured(match, 2));
}

static void read_ur_entry(struct message *message, const struct captures *match)
{
	message->style = STYLE_UR;
	emit_call(message, LOADER_ENTRY, captured(match, 1), TEXT(""));
}

static struct loader_event *emit_result(const struct message *message, struct text name,
					struct text result)
{
	if (text_ends_with(result, TEXT("_RESULT_SUCCESS")))
		return emit_call(message, LOADER_SUCCESS, name, TEXT(""));
	return emit_call(message, LOADER_FAILURE, name, result);
}

static void read_ur_result(struct message *message, const struct captures *match)
{
	struct text arguments = captured(match, 2);

	message->style = STYLE_UR;
	text_skip(&arguments, TEXT("("));
	set_arguments(emit_result(message, captured(match, 1), captured(match, 3)), arguments);
}

/* sycl-trace prints a call's name, its arguments and its result on lines of their own. */
static void read_sycl_heading(struct message *message, const struct captures *match)
{
	(void)match;
	emit(message, LOADER_HEADING, TEXT(""), TEXT(""));
}

static void read_sycl_entry(struct message *message, const struct captures *match)
{
	struct text name = captured(match, 2);

	message->style = *name.at == 'u' ? STYLE_UR : STYLE_SYCL_TRACE;
	emit_call(message, captured(match, 1).length ? LOADER_ENTRY : LOADER_HEADED_ENTRY, name,
		  TEXT(""));
}

static void read_sycl_arguments(struct message *message, const struct captures *match)
{
	message->style = STYLE_UR;
	set_arguments(emit(message, LOADER_ARGUMENTS, TEXT(""), TEXT("")), captured(match, 1));
}

static void read_sycl_result(struct message *message, const struct captures *match)
{
	struct text result = captured(match, 1);

	message->style = text_starts_with(result, TEXT("UR_")) ? STYLE_UR : STYLE_SYCL_TRACE;
	emit_result(message, TEXT(""), result);
}

/* What comes before the message is not understood, so its fields cannot be trusted either. */
static void read_unprefixed(struct message *message, const struct captures *match)
{
	struct text found = captured(match, 0);

	message->has_unread_prefix = found.at != message->text.at;
	message->text = found;
	message->style = STYLE_UNPREFIXED;
	message->prefix = NO_PREFIX;
	parse_api_line(message);
}

#define LIBRARY "(\\S.{0,1000}?)"
/* A Level Zero call inside one of Unified Runtime has a star. */
#define SYCL_INDENT "^ *+(?:\\* *+)?"
#define UR_NAME "(ur[A-Z]\\w{0,200}?)(?:\\b|(?=(?:ZE|UR) --->))"

/* The other lines, tried in this order. A line without a row's @sign cannot match it. */
static struct other_line {
	const char *sign;
	struct grammar grammar;
	read_fn *read;
	bool goes_on; /* the rest of the line may match a later row */
} other_lines[] = {
	{ "> ur", { "(?<!UR )---> " UR_NAME }, read_ur_entry, true },
	{ "ZE ---> ", { "ZE ---> (?:\\w++(?:->|\\.)){0,8}(\\w++)\\(" }, read_arrow_call },
	{ "---> ",
	  { SYCL_INDENT "(?:\\) )?---> ((?:UR|ZE)_RESULT_\\w++|UNKNOWN ERROR)(?: \\(.*)?$" },
	  read_sycl_result },
	{ "(",
	  { SYCL_INDENT "(\\[(?:UR|L0)] )?(" API_NAME "|ur[A-Z]\\w*+)\\($" },
	  read_sycl_entry },
	{ ":TID ", { SYCL_INDENT "\\[(?:UR|L0):TID .*]$" }, read_sycl_heading },
	{ " = ", { "^[} ]*+(\\.\\w++ = .*\\))$" }, read_sycl_arguments },
	{ "> UR_",
	  { "^(?:.{0,200}?<--- (ur[A-Z]\\w*+)\\(|(?!.{0,200}(?:CHECK|// |<--- )))"
	    "(.*\\))?[ \\t]*+-> (UR_RESULT_\\w++);?$" },
	  read_ur_result },
	{ "(UR_RESULT_ERROR",
	  { "^.{0,200}?UR <--- (.{1,200})\\((UR_RESULT_ERROR\\w++)\\)$" },
	  read_inner_failure },
	{ "= ",
	  { "^(?:[ \\t]*+\\d++:)?[ \\t]*+(?=.)(?:(" API_NAME ") ++= (\\d{1,18}+) *+)?"
	    "(?:(?(1)\\||(?!))|\\\\---> ++(" API_NAME ") ++= \\d++"
	    "(?: ++---> LEAK = (-)?(\\d{1,18}+))?)$" },
	  read_balance },
	{ "Loader Version ", { "\\bLoader Version (\\d++\\.\\d++\\.\\d++)" }, read_version },
	{ "Load Library of ",
	  { "^.{0,200}?Load Library of " LIBRARY " failed with ?(.*)" },
	  read_load_failure },
	{ "Discovered", { "\\b0 Drivers Discovered" }, read_no_drivers },
	{ "Error (", { "^[ \\t]*+Error \\((ZE_RESULT_\\w++)\\) in (\\w++)$" }, read_arrow_failure },
	{ "ze",
	  { "^(?!.{0,200}(?:CHECK|// |calling |---> |<--- )).{0,200}?\\K\\b(?:"
	    "(?:SUCCESS|ERROR|Error) \\(\\w++\\) in " API_NAME ".*|" API_NAME "\\([\\w, ]*+\\)$)" },
	  read_unprefixed },
};

static bool parse_other_line(struct message *message)
{
	bool taken = false;

	for (size_t i = 0; i < ARRAY_SIZE(other_lines); i++) {
		struct other_line *row = &other_lines[i];
		struct captures match;

		if (!find_sign(message->text, text_of(row->sign)) ||
		    !grammar_match(&row->grammar, message->text, &match))
			continue;
		row->read(message, &match);
		if (!row->goes_on)
			return true;
		taken = true;
		message->text =
			text_between(text_end(captured(&match, 0)), text_end(message->text));
	}
	return taken;
}

/* The start of an API message, or of the default prefix, and nothing more. */
static bool parse_broken_line(struct message *message, struct text line)
{
	static struct grammar grammar = {
		"^\\[\\d{4}-[-\\d :.]*+(?:] ?(?:\\[(?:ze_loader|thread-id: \\d++)] ?)?"
		"(?:\\[[-\\w: ]*+|\\[trace] ?(?:z\\w*+|(?:S[UCES]*+|E[ROro]*+)(?: \\(.*)?)?)?)?$"
	};
	struct captures match;

	if (*line.at != '[' || !grammar_match(&grammar, line, &match))
		return false;
	emit(message, LOADER_BROKEN, TEXT(""), TEXT(""))->is_cut = true;
	return true;
}

/* Where the default prefix next begins, or the end. Other writers can land on the same line. */
static const char *find_stamp(struct text text)
{
	const char *at = text.at, *end = text_end(text);

	for (; (at = memchr(at, '[', (size_t)(end - at))); at++)
		if (end - at > 12 && at[11] == ' ' && at[5] == '-' && at[8] == '-' &&
		    is_digit(at[1]))
			return at;
	return end;
}

static bool has_api_name(struct text line)
{
	for (const char *at; (at = find_sign(line, TEXT("ze")));) {
		if (is_api_name(text_between(at, text_end(line))))
			return true;
		line = text_between(at + 1, text_end(line));
	}
	return false;
}

static bool may_be_sycl_trace(struct text line)
{
	switch (text_end(line)[-1]) {
	case '(':
		return true;
	case ']':
		return find_sign(line, TEXT(":TID "));
	case ')':
		if (memchr(line.at, '.', min_size(line.length, 4)))
			return true;
	}
	return find_sign(line, TEXT("> UR_")) || find_sign(line, TEXT("> ZE_")) ||
	       text_ends_with(line, TEXT("> UNKNOWN ERROR"));
}

/* Most of a CI log is the output of builds, which must not reach the grammars. */
static bool may_be_ours(struct text line)
{
	return (line.at[0] == '[' && line.at[5] == '-') || has_api_name(line) ||
	       find_sign(line, TEXT("Load")) || find_sign(line, TEXT("> ur")) ||
	       text_ends_with(line, TEXT(" Discovered")) ||
	       ((text_end(line)[-1] == ';' || text_end(line)[-1] == ')') &&
		find_sign(line, TEXT("UR_RESULT_"))) ||
	       may_be_sycl_trace(line);
}

/*
 * Takes a launcher's label off @line, and returns its rank or NONE. A bare number before one of the
 * loader's own messages stays, since it may be part of the loader's pattern.
 */
static uint32_t take_rank(struct text *line)
{
	struct rank_label label = rank_label_of(*line);

	if (!label.form || !label.rest.length ||
	    (label.form != LABEL_TAG && !may_be_sycl_trace(label.rest) &&
	     !find_sign(label.rest, TEXT("---"))))
		return NONE;
	*line = label.rest;
	return label.form == LABEL_COLON || label.rank >= NONE ? NONE : (uint32_t)label.rank;
}

bool loader_parse_line(struct chunk *chunk, struct text line)
{
	uint32_t rank = take_rank(&line);
	bool taken = false;
	struct text bare;

	if (text_starts_with(line, TEXT("# ")) || !may_be_ours(line))
		return false;
	bare = text_trim(line);
	/* These brackets would pass for a logger's name. */
	if (text_starts_with(bare, TEXT("[UR")) || text_starts_with(bare, TEXT("[L0")) ||
	    *bare.at == '*')
		if (parse_other_line(&(struct message){ chunk, line, rank, NO_PREFIX }))
			return true;
	while (line.length) {
		struct message message = { chunk, line, rank };
		bool has_prefix = log_prefix_take(chunk, &message.text, &message.prefix);
		const char *from = message.text.at + (message.text.at == line.at);
		const char *next = find_stamp(text_between(from, text_end(line)));

		if (next < text_end(message.text))
			message.text = text_trim_end(text_between(message.text.at, next));
		taken |= (has_prefix && parse_api_line(&message)) ||
			 parse_broken_line(&message, text_between(line.at, next)) ||
			 parse_other_line(&message);
		line = text_between(next, text_end(line));
	}
	return taken;
}
