/*
 * The handler of gpu_scheduler's events. They log xe's jobs a second time, and tell what those
 * depend on. Only a capture that has no xe job events gets its requests from here.
 */
#pragma once

#include "timelines/kernel/jobs.h"

struct scheduler {
	VEC(struct kernel_event) unclaimed; /* its events, while xe has logged no job */
	struct map requests_by_job;
	int64_t invalidation_count;
	struct map unnamed_by_ring; /* the low half of a timeline's id, inverted */
};

void scheduler_handle(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture,
		      const struct kernel_event *event);

/* Makes requests of the jobs, if xe has logged none. */
void scheduler_settle(struct scheduler *scheduler, struct jobs *jobs, struct capture *capture);
void scheduler_free(struct scheduler *scheduler);
