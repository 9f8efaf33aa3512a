/* Scans one record of a trace-event file, whatever the order of its keys and its spacing. */
#pragma once

#include "parsers/trace_event/scan.h"

enum scan_result {
	SCAN_EVENT,
	SCAN_REDUNDANT, /* a flow that only repeats what a slice says */
	SCAN_NO_EVENT,	/* an object without a phase */
	SCAN_ENVELOPE,	/* an object with traceEvents or systemTraceEvents */
	SCAN_BROKEN,
	SCAN_SHORT, /* the bytes ended first */
};

/* Scans the object that opens at *@at. If it is a record, *@at moves past it. */
enum scan_result scan_record(struct scan *scan, const char **at, struct trace_record *record);
