/*
 * What went wrong on the GPU, from tracepoints and from the kernel log. One failure may have
 * several witnesses: a tracepoint, a console event, and lines in any number of saved logs. It
 * counts once.
 */
#pragma once

#include "timelines/kernel/capture.h"

/* The bit of an xe queue's guc_state that says that its owner has closed it. */
#define GUC_STATE_KILLED 0x80

enum failure_kind {
	FAILURE_HANG,
	FAILURE_GPU_RESET,
	FAILURE_ENGINE_RESET,
	FAILURE_RESET_FAILED,
	FAILURE_WEDGED,
	FAILURE_QUEUE_RESET,
	FAILURE_QUEUE_FAULT,
	FAILURE_QUEUE_BAN,
	FAILURE_QUEUE_KILL,
	FAILURE_PAGE_FAULT,
	FAILURE_TLB_TIMEOUT,
	FAILURE_JOB_TIMEOUT,
	FAILURE_JOB_ERROR,
	FAILURE_JOB_CANCELLED,
};

struct failure {
	enum failure_kind kind;
	uint32_t device;  /* a packed PCI address, or 0 */
	int64_t time_ns;  /* or NEVER */
	uint64_t witness; /* which kind of event or line told of it, and from which saved log */
	uint32_t guc_id;  /* or NONE */
	uint32_t request; /* or NONE */
	uint32_t pid;	  /* or NONE */
	name_t process;
	name_t engine;
	uint32_t error;	 /* an errno value */
	bool is_cleanup; /* the driver was only cleaning up, whichever witness tells of it */
};

struct failures {
	VEC(struct failure) unreported;
	struct map counts_by_witness;
	bool has_traced;   /* some of the unreported are from tracepoints */
	struct map counts; /* the most that any one witness has told of */
};

/* Adds a failure that @event tells of, for the caller to complete. */
struct failure *failures_add(struct failures *failures, enum failure_kind kind,
			     const struct kernel_event *event);

/* The handlers of two subsystems. @input numbers the saved log that @event is from, or is NONE. */
void failures_handle_log(struct failures *failures, struct store *store,
			 const struct kernel_event *event, uint32_t input);
void failures_handle_i915_guc(struct failures *failures, const struct kernel_event *event);

/* Turns the failures so far into findings. The requests have become works from @first_work on. */
void failures_report(struct failures *failures, const struct capture *capture, uint32_t first_work);
void failures_free(struct failures *failures);
