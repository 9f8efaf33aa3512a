/* Finds which of the tracepoints that gtline reads the running kernel has. */
#pragma once

#include "base/error.h"
#include "base/sink.h"

struct tracefs_events {
	const char *root; /* where tracefs is mounted */
	struct sink list;
	size_t count;
	bool lacks_low_level; /* i915 is there, but not the events that show when requests run */
	bool has_xe;
};

/* Fills in @events, or says what stands in the way. The caller frees the list in either case. */
int tracefs_find_events(struct tracefs_events *events, struct error *error);

/* @name is SUBSYSTEM:EVENT. */
void tracefs_add_event(struct tracefs_events *events, const char *name);

/* The events as perf's -e takes them. */
const char *tracefs_event_list(struct tracefs_events *events);
