/* The lines that unitrace and onetrace print: device timelines, call logs and timing summaries. */
#include "parsers/parser.h"
#include "parsers/unitrace/fields.h"
#include "timelines/unitrace/events.h"

line_parser_fn parse_report_line;

/* A timing table has this many numbers after the name, and a submission table one more. */
#define FEWEST_CELLS 6

static const struct {
	const char *title;
	enum report_table table;
} headings[] = {
	{ "Device Timing ", TABLE_DEVICE },
	{ "API Timing ", TABLE_HOST },
	{ "Kernel Submission ", TABLE_SUBMISSION },
	{ "Kernel Properties", TABLE_OTHER },
	{ "Device #", TABLE_OTHER },
};

static struct text unquoted(struct text name)
{
	if (name.length < 2 || *name.at != '"' || text_end(name)[-1] != '"')
		return name;
	return (struct text){ name.at + 1, name.length - 2 };
}

static bool scan_times(struct text line, uint64_t *times)
{
	return take_number(&line, &times[TIME_APPEND]) &&
	       (text_skip(&line, TEXT(" (append)")) || text_skip(&line, TEXT(" (queued)"))) &&
	       take_field(&line, TEXT(" "), &times[TIME_SUBMIT]) &&
	       take_field(&line, TEXT(" (submit) "), &times[TIME_START]) &&
	       take_field(&line, TEXT(" (start) "), &times[TIME_END]) &&
	       text_skip(&line, TEXT(" (end)"));
}

/* Thread 5000 Device 94371840 : "name" [ns] 1 (append) 2 (submit) 3 (start) 4 (end) */
static bool scan_command(struct text line, struct report_line *event)
{
	struct text name;

	if (!take_tag(&line, TEXT("Thread "), TEXT(" Device "), &event->tid) || !is_digit(*line.at))
		return false;
	event->device = (struct text){ line.at, strcspn(line.at, " \n") };
	line = text_between(text_end(event->device), text_end(line));
	if (!text_skip(&line, TEXT(" :")))
		return false;
	if (take_until_last(&line, TEXT(" [ns] "), 1, &name) && scan_times(line, event->values)) {
		event->kind = REPORT_COMMAND;
		event->name = hashed(unquoted(text_trim(name)));
	}
	return true;
}

/* onetrace puts <command.execution> after a name, which may itself end in a template's bracket. */
static struct text split_id(struct text name, struct text *id)
{
	const char *open = memrchr(name.at, '<', name.length);

	if (!open || !is_digit(open[1]) || text_end(name)[-1] != '>' ||
	    open + 1 + strspn(open + 1, "0123456789.") != text_end(name) - 1)
		return name;
	*id = text_between(open + 1, text_end(name) - 1);
	return text_between(name.at, open);
}

/* <PID:5000> Device Timeline (queue: 0x5a20000): name<3.1> [ns] = 1 (append) ... */
static bool scan_onetrace_command(struct text line, struct report_line *event)
{
	struct text name;

	take_tag(&line, TEXT("<PID:"), TEXT("> "), &event->pid);
	event->from_onetrace = true;
	if (!text_skip(&line, TEXT("Device Timeline (queue: ")))
		return false;
	if (take_until(&line, TEXT("): "), &event->device) &&
	    take_until_last(&line, TEXT(" [ns] = "), 1, &name) && scan_times(line, event->values)) {
		event->kind = REPORT_COMMAND;
		event->name = hashed(split_id(name, &event->note));
	}
	return true;
}

static struct text take_word(struct text *line)
{
	struct text word = { line->at, 0 };

	while (word.length < line->length && word.at[word.length] != ':' &&
	       word.at[word.length] != ' ')
		word.length++;
	*line = text_between(text_end(word), text_end(*line));
	return word;
}

/*
 * >>>> [1000] <PID:5000> <TID:5000> zeInit: flags = 0
 * <<<< [3000] <PID:5000> <TID:5000> zeInit [1900 ns] -> ZE_RESULT_SUCCESS(0x0)
 */
static bool scan_call(struct text line, struct report_line *event)
{
	bool is_entry = text_skip(&line, TEXT(">>>> ["));
	struct text outputs;

	if ((!is_entry && !text_skip(&line, TEXT("<<<< ["))) ||
	    !take_number(&line, &event->values[CALL_TIME]) || !text_skip(&line, TEXT("] ")))
		return false;
	take_tag(&line, TEXT("<PID:"), TEXT("> "), &event->pid);
	take_tag(&line, TEXT("<TID:"), TEXT("> "), &event->tid);
	event->name = hashed(take_word(&line));
	if (is_entry && text_skip(&line, TEXT(":"))) {
		event->kind = REPORT_ENTRY;
	} else if (!is_entry && take_field(&line, TEXT(" ["), &event->values[CALL_DURATION]) &&
		   text_skip(&line, TEXT(" ns]"))) {
		event->kind = REPORT_EXIT;
		/* A result is followed by its number, so one without a bracket was cut. */
		if (take_until_last(&line, TEXT("-> "), 1, &outputs) &&
		    take_until(&line, TEXT("("), &event->note))
			event->note = text_trim(event->note);
	}
	return true;
}

static bool scan_heading(struct text line, struct report_line *event)
{
	if (!text_skip(&line, TEXT("=== ")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		if (text_starts_with(line, text_of(headings[i].title))) {
			event->kind = REPORT_HEADING;
			event->values[0] = headings[i].table;
			return true;
		}
	}
	return false;
}

static bool scan_run_time(struct text line, struct report_line *event)
{
	if (!text_skip(&line, TEXT("Total Execution Time (ns):")))
		return false;
	line = text_trim(line);
	event->kind = REPORT_RUN_TIME;
	return take_number(&line, event->values);
}

/* Takes a cell off the end of @line: a comma, padding, and a number or a percentage's nan. */
static bool take_last_cell(struct text *line, uint64_t *value)
{
	const char *at = text_end(*line);
	struct text cell;

	if (text_ends_with(*line, TEXT("nan")))
		at -= 3 + text_ends_with(*line, TEXT("-nan"));
	while (at > line->at && (is_digit(at[-1]) || at[-1] == '.'))
		at--;
	cell = text_between(at, text_end(*line));
	*line = text_trim_end(text_between(line->at, at));
	if (!cell.length || !text_ends_with(*line, TEXT(",")))
		return false;
	line->length--;
	take_number(&cell, value);
	return true;
}

/* A name may hold commas, so cells are taken from the right. */
static bool scan_row(struct text line, struct report_line *event)
{
	uint64_t cells[ROW_CELLS] = { 0 };
	size_t count = 0;

	for (struct text rest = line;
	     count < ROW_CELLS && take_last_cell(&rest, &cells[ROW_CELLS - 1 - count]); count++)
		line = rest;
	if (count < FEWEST_CELLS)
		return false;
	event->kind = REPORT_ROW;
	event->name = hashed(unquoted(line));
	event->value_count = count;
	memcpy(event->values, cells + ROW_CELLS - count, count * sizeof(*cells));
	return true;
}

/* The last cell of a row is padded to at least twelve columns; few other lines end like that. */
static bool may_be_row(struct text line)
{
	const char *at = text_end(line);

	while (at > line.at && (is_digit(at[-1]) || at[-1] == '.'))
		at--;
	return at < text_end(line) && at - line.at > 2 &&
	       (at[-1] == ',' || (at[-1] == ' ' && (at[-2] == ' ' || at[-2] == ',')));
}

typedef bool scan_fn(struct text line, struct report_line *event);

static bool offer(struct chunk *chunk, struct text line, scan_fn *scan)
{
	struct report_line event = { .kind = REPORT_DAMAGED, .pid = UNKNOWN, .tid = UNKNOWN };

	if (!scan(line, &event))
		return false;
	*(struct report_line *)chunk_emit(chunk, &report_builder) = event;
	return true;
}

static scan_fn *scanner_for(struct text line)
{
	switch (*line.at) {
	case 'T':
		return line.at[1] == 'h' ? scan_command : scan_run_time;
	case 'D':
		return scan_onetrace_command;
	case '<':
		return line.at[1] == '<' ? scan_call : scan_onetrace_command;
	case '>':
		return scan_call;
	case '=':
		return scan_heading;
	default:
		return NULL;
	}
}

/* A program that prints without a newline, as progress bars do, leaves its text before ours. */
static bool offer_tail(struct chunk *chunk, struct text line)
{
	const char *start =
		text_ends_with(line, TEXT(" (end)")) ? text_find(line, TEXT("Thread ")) : NULL;

	return start && offer(chunk, text_between(start, text_end(line)), scan_command);
}

bool parse_report_line(struct chunk *chunk, struct text line)
{
	scan_fn *scan;

	while (line.length > 8 && !memcmp(line.at, "        ", 8))
		line = text_between(line.at + 8, text_end(line));
	line = text_trim(line);
	scan = scanner_for(line);
	return (scan && offer(chunk, line, scan)) ||
	       (may_be_row(line) && offer(chunk, line, scan_row)) || offer_tail(chunk, line);
}
