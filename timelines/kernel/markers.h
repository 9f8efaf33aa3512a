/* What programs wrote to trace_marker: ranges on their threads, counters and notes. */
#pragma once

#include "timelines/kernel/capture.h"

struct marker_range {
	int64_t start_ns;
	int64_t end_ns; /* or NEVER */
	name_t name;
	uint32_t task;
	uint32_t outer; /* the range that was open around it on its thread, or NONE */
	enum {
		RANGE_NESTED,
		RANGE_ASYNC, /* it may overlap others, and end on another thread */
		RANGE_NOTE,
	} kind;
};

struct marker_counter {
	name_t name;
	VEC(struct point) points;
};

struct markers {
	VEC(struct marker_range) ranges;
	VEC(struct marker_counter) counters;
	struct map innermost; /* the open range, by tid */
	struct map by_cookie;
	struct map counter_index; /* by pid and name */
};

void markers_handle(struct markers *markers, struct capture *capture,
		    const struct kernel_event *event);
void markers_emit(struct markers *markers, struct capture *capture, uint32_t source);
void markers_free(struct markers *markers);
