/* A modelled Level Zero program: the log that the loader would write for it, and the truth. */
#pragma once

#include <jansson.h>

#include "base/sink.h"

enum ze_layout {
	ZE_ENTRIES, /* loader 1.20.5 to 1.28.0: no threads, and only failures have results */
	ZE_ERRORS,  /* 1.28.2 and later, by default */
	ZE_RESULTS, /* with successes printed */
	ZE_MICROS,  /* the same with a pattern that has microseconds and the process id */
	ZE_ARROWS,  /* Unified Runtime's "ZE --->" lines */
	ZE_LAYOUT_COUNT,
};

struct ze_config {
	enum ze_layout layout;
	uint64_t seed;
	size_t threads;	 /* beside the main one */
	size_t bytes;	 /* the threads finish their work once the log is this long */
	double failures; /* the share of calls that fail, and are tried again */
	double leaks;	 /* the share of events and allocations that are never destroyed */
};

/*
 * Writes the log, and returns what happened: objects with a number for each name, under `calls`,
 * `total_ns` (by the log's clock), `errors`, `leaks` and `launches`.
 */
json_t *ze_program_run(const struct ze_config *config, struct sink *log);
