/*
 * What a perf.data says about its records. A file has this before and after them; what perf wrote
 * to a pipe has it in records of its own.
 */
#pragma once

#include "parsers/binary/sequence.h"
#include "parsers/perf/events.h"

#define PERF_MAGIC "PERFILE2"
#define PERF_PIPE_HEADER_BYTES 16

/* Reads the header, and in a file all that it points to. Sets @records to where those lie. */
int perf_read_header(struct sequence *sequence, struct perf_events *events, struct cursor *records,
		     struct error *error);

/* Reads the descriptions of the tracepoints, and gives each event its own. */
void perf_read_tracing_data(struct sequence *sequence, struct perf_events *events,
			    struct cursor *cursor);

/* Reads one of the optional parts, if it is of use. */
int perf_read_feature(struct sequence *sequence, struct perf_events *events, uint64_t feature,
		      struct cursor *cursor, struct error *error);
