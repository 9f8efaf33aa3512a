/*
 * What the handlers of xe and of gpu_scheduler share, since both log every job. No field joins
 * their events: a job's finished fence is the last that its thread makes before xe_sched_job_exec,
 * and the same thread queues it with the scheduler right after.
 */
#pragma once

#include "timelines/kernel/collect.h"

struct jobs {
	struct map executed_by_thread; /* the request, until its scheduler event */
	/* The scheduler fence that each thread made last, until its exec. */
	struct map finished_contexts_by_thread;
	struct map finished_seqnos_by_thread;
	struct map requests_by_finished_fence; /* by its pointer, or by its context and seqno */
	uint32_t unnamed_timelines;
	bool has_xe_events;
};

/* Files @sighting under its request, on the queue with @guc_id. Returns the request. */
uint32_t jobs_file(struct capture *capture, const struct sighting *sighting, uint32_t guc_id);

/* The id of a new timeline whose fence context is unknown. */
uint64_t jobs_unnamed_context(struct jobs *jobs);

/* Notes that @thread has just executed the job that is @request. */
void jobs_note_exec(struct jobs *jobs, uint32_t thread, uint32_t request);

/* The request that @thread has just executed, once; or NONE. */
uint32_t jobs_take_executed(struct jobs *jobs, uint32_t thread);

/* Takes a dma_fence event. Clients wait on a job's finished fence, which is the scheduler's. */
void jobs_handle_fence(struct jobs *jobs, struct capture *capture,
		       const struct kernel_event *event);
void jobs_release(struct jobs *jobs);
