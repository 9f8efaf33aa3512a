/*
 * Puts xe's jobs into the request model. A job is added at exec, handed to the firmware at run, and
 * done when its hardware fence is signalled. Each queue is a timeline, named by that fence's
 * context.
 */
#pragma once

#include "timelines/kernel/jobs.h"

/* A hardware fence, by its pointer or by the thread that made it. Both are soon reused. */
struct xe_fence {
	uint64_t context;
	uint32_t seqno;
	uint32_t request; /* or NONE */
	bool has_context;
};

struct xe_queue {
	uint32_t timeline; /* of its latest job, or NONE */
	uint32_t other;	   /* another timeline that has used its guc_id, or NONE */
	uint32_t engine;   /* or NONE */
};

/* A job that failed, or a queue that was reset. */
struct xe_incident {
	enum xe_kind kind;
	int64_t time_ns;
	uint32_t request; /* or NONE */
	uint32_t number;  /* the error; for a queue, its guc_id */
};

struct xe {
	VEC(struct xe_fence) fences;
	VEC(struct xe_queue) queues;
	VEC(struct xe_incident) incidents;
	struct map fences_by_pointer;
	struct map fences_by_thread;
	struct map queue_index;
	struct map engines_by_context; /* as the fences' timeline names give them */
};

void xe_handle(struct xe *xe, struct jobs *jobs, struct capture *capture,
	       const struct kernel_event *event);

/* Takes a dma_fence event. A hardware fence's timeline is named after an engine, such as "vcs0". */
void xe_handle_fence(struct xe *xe, const struct kernel_event *event);
void xe_handle_i915_guc(struct xe *xe, const struct kernel_event *event);

/* Gives each job its engine, and applies what went wrong. Comes before the passes. */
void xe_settle(struct xe *xe, struct capture *capture);

/* Adds the findings. The requests have become works from @first_work on. */
void xe_report(const struct xe *xe, const struct capture *capture, uint32_t first_work);
void xe_free(struct xe *xe);
