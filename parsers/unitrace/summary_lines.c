/* The timing summaries of unitrace, onetrace and cliloader: headings, stated times and rows. */
#include <math.h>

#include "parsers/unitrace/report_lines.h"

#define MOST_DECIMALS 9

/* The cells after the name in a timing table, and in a submission table. */
enum {
	TIMING_CALLS,
	TIMING_TIME,
	TIMING_PERCENT,
	TIMING_MAX = 5,
	TIMING_CELLS
};
enum {
	SUBMISSION_CALLS,
	SUBMISSION_TIME = 5,
	SUBMISSION_PERCENT,
	SUBMISSION_CELLS
};

static const struct {
	const char *start;
	enum report_table table;
	enum report_tool tool;
} headings[] = {
	{ "=== Device Timing Results", TABLE_DEVICE, TOOL_ONETRACE },
	{ "=== API Timing Results", TABLE_HOST, TOOL_ONETRACE },
	{ "=== Kernel Submission Results", TABLE_SUBMISSION, TOOL_ONETRACE },
	{ "=== Device Timing ", TABLE_DEVICE },
	{ "=== API Timing ", TABLE_HOST },
	{ "=== Kernel Submission ", TABLE_SUBMISSION },
	{ "=== Kernel Properties", TABLE_OTHER },
	{ "=== Device #", TABLE_OTHER },
	{ "*  Process ID : ", TABLE_CCL },
	{ "Device Performance Timing Results", TABLE_DEVICE, TOOL_CLILOADER },
	{ "Host Performance Timing Results", TABLE_HOST, TOOL_CLILOADER },
	{ "CLIntercept is shutting down", TABLE_OTHER, TOOL_CLILOADER },
};

bool scan_heading(struct text line, struct report_line *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		if (*line.at == *headings[i].start &&
		    text_skip(&line, text_of(headings[i].start))) {
			event->kind = REPORT_HEADING;
			event->stated.table = headings[i].table;
			event->tool = headings[i].tool;
			event->note = line;
			return true;
		}
	}
	return false;
}

/* Total Device Time for L0 backend (ns):   30000 */
bool scan_stated_time(struct text line, struct report_line *event)
{
	struct text what;

	if (!text_skip(&line, TEXT("Total ")) || !take_until(&line, TEXT(" (ns):"), &what))
		return false;
	event->kind = REPORT_TABLE_TIME;
	if (text_equal(what, TEXT("Execution Time")))
		event->kind = REPORT_RUN_TIME;
	else if (text_starts_with(what, TEXT("API Time")))
		event->stated.table = TABLE_HOST;
	else if (text_starts_with(what, TEXT("Device Time")))
		event->stated.table = TABLE_DEVICE;
	else if (!text_equal(what, TEXT("Time")))
		return false;
	line = text_trim(line);
	return take_number(&line, &event->stated.ns);
}

struct cell_value {
	uint64_t whole;
	struct text fraction;
	bool is_percent; /* it has a fraction, or is the nan of a share in nothing */
};

/* Takes a cell off the end of @line: a comma, padding, and a number. */
static bool take_last_cell(struct text *line, struct cell_value *cell)
{
	const char *end = text_end(*line) - text_ends_with(*line, TEXT("%")), *at = end;
	struct text digits = text_between(line->at, end);

	*cell = (struct cell_value){ .is_percent = text_ends_with(digits, TEXT("nan")) };
	if (cell->is_percent)
		at -= 3 + text_ends_with(digits, TEXT("-nan"));
	while (at > line->at && (is_digit(at[-1]) || at[-1] == '.'))
		at--;
	digits = text_between(at, end);
	*line = text_trim_end(text_between(line->at, at));
	if (!digits.length || !text_ends_with(*line, TEXT(",")))
		return false;
	line->length--;
	if (take_number(&digits, &cell->whole) && text_skip(&digits, TEXT("."))) {
		cell->is_percent = true;
		cell->fraction = digits;
	}
	return true;
}

static void set_percent(struct summary_row *row, struct cell_value cell)
{
	uint64_t fraction = 0;

	if (cell.fraction.length && cell.fraction.length <= MOST_DECIMALS) {
		row->decimals = cell.fraction.length;
		scan_decimal(cell.fraction.at, &fraction);
	}
	row->percent = (float)((double)cell.whole + (double)fraction / pow(10, row->decimals));
}

/* Takes @count cells off @name, which keeps its own commas. One must be the percentage. */
static bool take_cells(struct text *name, struct cell_value *cells, size_t count, size_t percent)
{
	struct text rest = *name;

	for (size_t i = count; i--;)
		if (!take_last_cell(&rest, &cells[i]))
			return false;
	if (!cells[percent].is_percent || cells[0].is_percent || cells[1].is_percent)
		return false;
	*name = rest;
	return true;
}

bool scan_row(struct text line, struct report_line *event)
{
	struct cell_value cells[SUBMISSION_CELLS];
	struct summary_row *row = &event->row;
	int64_t tile = 0;

	/* onetrace ends the rows of its submission table with a comma. */
	line.length -= text_ends_with(line, TEXT(","));
	if (take_cells(&line, cells, SUBMISSION_CELLS, SUBMISSION_PERCENT)) {
		*row = (struct summary_row){ cells[SUBMISSION_CALLS].whole,
					     cells[SUBMISSION_TIME].whole, .is_submission = true };
		set_percent(row, cells[SUBMISSION_PERCENT]);
	} else if (take_cells(&line, cells, TIMING_CELLS, TIMING_PERCENT)) {
		*row = (struct summary_row){ cells[TIMING_CALLS].whole, cells[TIMING_TIME].whole,
					     cells[TIMING_MAX].whole };
		set_percent(row, cells[TIMING_PERCENT]);
	} else {
		return false;
	}
	take_tag(&line, TEXT("Tile #"), TEXT(": "), &tile);
	row->is_later_tile = tile;
	row->is_quoted = unquoted(line).length != line.length;
	event->kind = REPORT_ROW;
	event->name = hashed(unquoted(line));
	return true;
}
