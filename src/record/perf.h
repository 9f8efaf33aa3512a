/* Runs perf record, and passes on the signals that ask to stop. */
#pragma once

#include <signal.h>

#include "src/options.h"

/*
 * From here until perf_release_signals(), Ctrl-C and the like end only perf and the command, so
 * that gtline lives to undo its changes to the kernel and to report. Sets the mask to restore.
 */
void perf_hold_signals(sigset_t *before);
void perf_release_signals(const sigset_t *before);

/* Records @events to @capture while the operands run. Returns perf's status, or -1. */
int perf_record(const struct options *options, const char *events, const char *capture,
		struct error *error);
