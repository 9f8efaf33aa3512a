/* Finds which of the tracepoints that gtline reads the running kernel has. */
#pragma once

#include "base/error.h"
#include "base/sink.h"

struct tracefs_events {
	struct sink list; /* as perf's -e takes them, ending in NUL */
	size_t count;
	bool lacks_low_level; /* i915 is there, but not the events that show when requests run */
};

/* Fills in @events, or says what stands in the way. The caller frees the list in either case. */
int tracefs_find_events(struct tracefs_events *events, struct error *error);
