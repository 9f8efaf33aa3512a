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

struct prefix {
	struct kernel_task task;
	uint16_t cpu;
	uint8_t context; /* enum kernel_context */
};

/* Reads @prefix, which is all that stands before the timestamp. */
struct prefix prefix_read(struct text prefix, bool from_perf);
