/* Hands each line that unitrace, onetrace or cliloader may have printed to its scanner. */
#include "parsers/unitrace/report_lines.h"

#include "parsers/parser.h"
#include "parsers/rank_label.h"

line_parser_fn parse_report_line;

static bool offer(struct chunk *chunk, struct text line, report_scan_fn *scan)
{
	struct report_line event = { .kind = REPORT_DAMAGED, .pid = UNKNOWN, .tid = UNKNOWN };

	if (!scan(line, &event))
		return false;
	*(struct report_line *)chunk_emit(chunk, &report_builder) = event;
	return true;
}

static report_scan_fn *scanner_for(struct text line)
{
	switch (*line.at) {
	case 'T':
		return line.at[1] == 'h' ? scan_command : scan_stated_time;
	case 'D':
		return text_starts_with(line, TEXT("Device T")) ? scan_onetrace_command
								: scan_heading;
	case '<':
		return line.at[1] == '<' ? scan_call : scan_onetrace_command;
	case '>':
		return scan_call;
	case '=':
	case '*':
	case 'C':
	case 'H':
		return scan_heading;
	default:
		return NULL;
	}
}

/* The last cell of a row is a padded number; few other lines end like that. */
static bool may_be_row(struct text line)
{
	const char *end = text_end(line) - text_ends_with(line, TEXT(",")), *at = end;

	while (at > line.at && (is_digit(at[-1]) || at[-1] == '.'))
		at--;
	return at < end && at - line.at > 2 &&
	       (at[-1] == ',' || (at[-1] == ' ' && (at[-2] == ' ' || at[-2] == ',')));
}

static bool offer_from(struct chunk *chunk, struct text line, struct text start,
		       report_scan_fn *scan)
{
	const char *at = memchr(line.at, *start.at, line.length) ? text_find(line, start) : NULL;

	return at && offer(chunk, text_between(at, text_end(line)), scan);
}

/* A program that prints without a newline, as progress bars do, leaves its text before ours. */
static bool offer_tail(struct chunk *chunk, struct text line)
{
	if (text_ends_with(line, TEXT(" (end)")))
		return offer_from(chunk, line, TEXT("Thread "), scan_command) ||
		       offer_from(chunk, line, TEXT("Device Timeline ("), scan_onetrace_command);
	return offer_from(chunk, line, TEXT("<<<< "), scan_call) ||
	       offer_from(chunk, line, TEXT(">>>> "), scan_call);
}

bool parse_report_line(struct chunk *chunk, struct text line)
{
	report_scan_fn *scan;

	while (line.length > 8 && !memcmp(line.at, "        ", 8))
		line = text_between(line.at + 8, text_end(line));
	line = rank_label_of(line).rest;
	scan = scanner_for(line);
	return (scan && offer(chunk, line, scan)) ||
	       (may_be_row(line) && offer(chunk, line, scan_row)) || offer_tail(chunk, line);
}
