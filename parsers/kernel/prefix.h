/* What perf, trace-cmd and tracefs print before an event's name: a task, a CPU, flags, a time. */
#pragma once

#include "timelines/kernel/event.h"

struct timestamp {
	const char *start;
	int64_t ns;
	bool is_counter; /* a bare number, from a clock that does not count nanoseconds */
};

/* Reads the timestamp that ends at @colon, in the line that starts at @line. */
bool prefix_read_time(const char *line, const char *colon, struct timestamp *time);

/* A chunk has few tasks, so most of its prefixes were read before. They are found by their hashes.
 */
struct prefix_memo {
	struct known_prefix {
		uint64_t hash;
		struct kernel_task task;
		uint16_t cpu;
	} known[128];
};

/* Reads the task and the CPU from @prefix, which is all that stands before the timestamp. */
void prefix_read_task(struct kernel_event *event, struct text prefix, bool from_perf,
		      struct prefix_memo *memo);
