/* Why time passes on a critical path. Users script against the names. */
#pragma once

enum cause {
	CAUSE_FAILURE,
	CAUSE_CPU_HELD,
	CAUSE_CPU_WORK,
	CAUSE_ENGINE_HELD,
	CAUSE_GPU_WORK,
	CAUSE_LOW_FREQUENCY,
	CAUSE_SERIALISED,
	CAUSE_STRAGGLER,
	CAUSE_COMMUNICATION,
	CAUSE_LAUNCH_BOUND,
	CAUSE_SYNC,
	CAUSE_TRANSFER,
	CAUSE_UNKNOWN,
	CAUSE_COUNT,
};

/* The subject of CAUSE_UNKNOWN before a program's first work and after its last. */
#define SUBJECT_OUTSIDE_WORK "time outside the recorded work"

static inline const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSE_COUNT] = {
		"failure",	 "cpu-held",   "cpu-work",  "engine-held",   "gpu-work",
		"low-frequency", "serialised", "straggler", "communication", "launch-bound",
		"sync",		 "transfer",   "unknown",
	};

	return names[cause];
}
