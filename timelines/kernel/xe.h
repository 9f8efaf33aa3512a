/*
 * The handler of xe's events. A job is added at exec, handed to the firmware at run, and done when
 * its hardware fence is signalled. Each queue is a timeline, named by that fence's context.
 */
#pragma once

#include "timelines/kernel/failures.h"
#include "timelines/kernel/jobs.h"

/* A hardware fence, by its pointer or by the thread that made it. Both are soon reused. */
struct xe_fence {
	uint64_t context;
	uint32_t seqno;
	uint32_t request; /* or NONE */
	uint32_t width;	  /* how many its thread made in a row for one job; 0 if it is unknown */
};

/* What has a guc_id at the moment. */
struct xe_queue {
	uint32_t timeline; /* of its latest job, or NONE */
	uint32_t other;	   /* another timeline that has used its guc_id, or NONE */
	uint32_t engine;   /* or NONE */
	uint32_t width;	   /* or 0 */
	int64_t killed_ns; /* or NEVER */
};

/* When the driver ended a job that the hardware had not. */
struct xe_ending {
	int64_t time_ns;
	uint32_t request;
	enum {
		ENDING_TIMEOUT,
		ENDING_ERROR,
		ENDING_LONG_RUNNING,
	} kind;
};

struct xe {
	VEC(struct xe_fence) fences;
	VEC(struct xe_queue) queues;
	VEC(struct xe_ending) endings;
	struct map fences_by_pointer;
	struct map fences_by_thread;
	struct map queue_index;
	struct map engines_by_context; /* class and instance, as the fences' timeline names give
					  them */
	struct map gts_by_timeline;
	struct map widths_by_timeline; /* of those whose jobs each take several engines at once */
	bool has_events;
	bool has_queue_events;
	bool doubts_engines; /* for want of queue events */
};

void xe_handle(struct xe *xe, struct jobs *jobs, struct failures *failures, struct capture *capture,
	       const struct kernel_event *event);

/* Takes a dma_fence event. A hardware fence's timeline is named after an engine, such as "vcs0". */
void xe_handle_fence(struct xe *xe, const struct kernel_event *event);

/* Ends the jobs that failed, and gives each job its engines. Comes before the passes. */
void xe_settle(struct xe *xe, struct jobs *jobs, struct capture *capture);

/* Says which events the capture should have had. */
void xe_report(const struct xe *xe, const struct jobs *jobs, const struct capture *capture);
void xe_free(struct xe *xe);
