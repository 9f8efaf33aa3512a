/*
 * The submit probe: a kprobe that shows when each i915 request goes to the hardware, which no
 * tracepoint of a stock kernel does.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* As perf's -e takes it. */
#define PROBE_EVENT "gtline:i915_submit"

struct probe {
	char *list_path; /* tracefs's kprobe_events; NULL unless this run added the probe */
	pid_t remover;	 /* a process that removes the probe if this one is killed; or -1 */
};

/* Sees to it that the kernel has the probe, or says why not. Call it before starting threads. */
int probe_add(struct probe *probe, const char *tracefs, struct error *error);

/* Removes the probe if this run added it. One that is still in use goes when that use ends. */
int probe_remove(struct probe *probe, struct error *error);
