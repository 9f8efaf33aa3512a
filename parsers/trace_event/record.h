/* Scans one record of a trace-event file, whatever the order of its keys and its spacing. */
#pragma once

#include "timelines/trace_event/events.h"

/* How deep the values in a record may nest. */
#define MAX_JSON_DEPTH 256

enum scan_result {
	SCAN_EVENT,
	SCAN_REDUNDANT, /* a flow that only repeats what a slice says */
	SCAN_NO_EVENT,	/* an object without a phase */
	SCAN_ENVELOPE,	/* an object whose traceEvents array has just opened */
	SCAN_BROKEN,
	SCAN_SHORT, /* the bytes ended first */
};

/*
 * Scans the object that opens at *@at. Unless it is broken or short, *@at moves past what was read.
 * CHUNK_PADDING newlines must follow @end.
 */
enum scan_result json_scan_record(const char **at, const char *end, struct trace_record *record);
