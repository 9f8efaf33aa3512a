/*
 * Puts xe's jobs into the request model. A job is added at exec, handed to the firmware at run, and
 * done when its hardware fence is signalled. Each queue is a timeline, named by that fence's
 * context.
 */
#pragma once

#include "timelines/kernel/capture.h"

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
	enum kernel_event_kind kind;
	int64_t time_ns;
	uint32_t request; /* or NONE */
	uint32_t number;  /* the error; for a queue, its guc_id */
};

struct xe {
	VEC(struct xe_fence) fences;
	VEC(struct xe_queue) queues;
	VEC(struct xe_incident) incidents;
	VEC(struct kernel_event) unclaimed; /* scheduler events, while no job event has been seen */
	struct map fences_by_pointer;
	struct map fences_by_thread;
	struct map queue_index;
	struct map engines_by_context; /* as the fences' timeline names give them */
	struct map jobs_by_thread;     /* the request last executed, until its scheduler event */
	struct map finished_contexts_by_thread; /* of the scheduler fence made last, until its job's
						   exec */
	struct map finished_seqnos_by_thread;
	struct map requests_by_job;
	struct map requests_by_finished_fence;
	uint32_t unnamed_timelines;
	bool has_jobs;
};

/* Takes an xe, gpu_scheduler or reset event, or looks at a dma_fence one. */
void xe_collect(struct xe *xe, struct capture *capture, const struct kernel_event *event);

/* Gives each job its engine, and applies what went wrong. Comes before the passes. */
void xe_settle(struct xe *xe, struct capture *capture);

/* Adds the findings. The requests have become works from @first_work on. */
void xe_report(const struct xe *xe, const struct capture *capture, uint32_t first_work);
void xe_free(struct xe *xe);

/* Between xe.c and scheduler.c. */

/*
 * Files @event as a @kind of event about a request of the timeline @context. Returns the request.
 */
uint32_t xe_file(struct capture *capture, const struct kernel_event *event,
		 enum kernel_event_kind kind, uint64_t context, uint32_t seqno);
/* The id of a new timeline whose fence context is unknown. */
uint64_t xe_unnamed_context(struct xe *xe);
void scheduler_collect(struct xe *xe, struct capture *capture, const struct kernel_event *event);
/* Notes that the job just executed in @event is @request. */
void scheduler_expect(struct xe *xe, const struct kernel_event *event, uint32_t request);
void scheduler_look_at_fence(struct xe *xe, struct capture *capture,
			     const struct kernel_event *event);
void scheduler_settle(struct xe *xe, struct capture *capture);
