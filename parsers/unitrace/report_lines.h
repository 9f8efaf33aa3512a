/* A scanner for each kind of line in the text of unitrace, onetrace and cliloader. */
#pragma once

#include "parsers/fields.h"
#include "timelines/unitrace/events.h"

/* Returns whether @line is of its kind. It leaves @event REPORT_DAMAGED if it cannot read it. */
typedef bool report_scan_fn(struct text line, struct report_line *event);

report_scan_fn scan_command, scan_onetrace_command, scan_call;
report_scan_fn scan_heading, scan_stated_time, scan_row;

static inline struct text unquoted(struct text name)
{
	if (name.length < 2 || *name.at != '"' || text_end(name)[-1] != '"')
		return name;
	return (struct text){ name.at + 1, name.length - 2 };
}
