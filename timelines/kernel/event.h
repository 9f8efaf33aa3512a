/* Kernel tracepoints, as the parser hands them to the builder. */
#pragma once

#include "timelines/builder.h"

enum kernel_event_kind {
	/* About one i915 request */
	KERNEL_QUEUE,
	KERNEL_ADD,
	KERNEL_SUBMIT,
	KERNEL_EXECUTE,
	KERNEL_IN,
	KERNEL_OUT,
	KERNEL_RETIRE,
	KERNEL_WAIT_BEGIN,
	KERNEL_WAIT_END,
	KERNEL_MENTION, /* tells only that it exists */

	KERNEL_NOTIFY,	  /* FIELD_SEQNO is the engine's global number */
	KERNEL_FREQUENCY, /* FIELD_AMOUNT is in MHz */

	/* About any driver's fence */
	KERNEL_FENCE_INIT, /* a task with a name is the fence's owner */
	KERNEL_FENCE_LISTEN,
	KERNEL_FENCE_SIGNAL,
	KERNEL_FENCE_WAIT_BEGIN,
	KERNEL_FENCE_WAIT_END,

	/* xe */
	KERNEL_XE_FENCE_CREATE,
	KERNEL_XE_FENCE_SIGNAL,
	KERNEL_XE_EXEC,
	KERNEL_XE_RUN,
	KERNEL_XE_FREE,
	KERNEL_XE_ERROR, /* FIELD_AMOUNT is the errno value */
	KERNEL_XE_TIMEOUT,
	KERNEL_XE_BAN,
	KERNEL_XE_QUEUE_CREATE,
	KERNEL_XE_QUEUE_START, /* follows the run of one of its jobs */

	/* Either driver's GuC queues */
	KERNEL_QUEUE_RESET,
	KERNEL_QUEUE_BAN,

	/* gpu_scheduler. In the last two, the fence, context and seqno are the dependency's. */
	KERNEL_SCHEDULER_QUEUE,
	KERNEL_SCHEDULER_RUN,
	KERNEL_SCHEDULER_DONE,
	KERNEL_SCHEDULER_BLOCKED,
	KERNEL_SCHEDULER_DEPENDS,

	/* About the capture; these have no time */
	KERNEL_LOST,	/* FIELD_AMOUNT events; 0 if the number is unknown */
	KERNEL_DAMAGED, /* one of the above, without the fields that it needs */
	KERNEL_EVENT_KIND_COUNT,
};

/* As i915 numbers them. */
enum engine_class {
	CLASS_RENDER,
	CLASS_COPY,
	CLASS_VIDEO,
	CLASS_ENHANCE,
	CLASS_COMPUTE,
	CLASS_OTHER,
};

extern const char *const engine_class_names[CLASS_OTHER + 1];

enum kernel_field {
	FIELD_CONTEXT,
	FIELD_SEQNO,
	FIELD_DEVICE, /* the card's number, or its PCI address in 32 bits */
	FIELD_RING,
	FIELD_CLASS,
	FIELD_INSTANCE,
	FIELD_GLOBAL,
	FIELD_PORT,
	FIELD_COMPLETED,
	FIELD_HW_ID,
	FIELD_AMOUNT,
	FIELD_FENCE,
	FIELD_LRC_SEQNO,
	FIELD_GT,
	FIELD_GUC_ID,
	FIELD_MASK, /* of the instances that a queue may use */
	FIELD_COUNT,
};

#define FIELD_BIT(name) (1U << FIELD_##name)

enum kernel_event_flag {
	KERNEL_OLD_NAME = 1 << 0,     /* i915_gem_request_*, whose rings are numbered differently */
	KERNEL_COUNTER_TIME = 1 << 1, /* the time had no unit */
	KERNEL_OPENS_INPUT =
		1 << 2,		    /* the input begins with its time, whose front may be missing */
	KERNEL_ENDS_INPUT = 1 << 3, /* no newline follows it, so its end may be missing */
	KERNEL_HAS_PREFIX = 1 << 4, /* something stands before its time */
	KERNEL_SCHEDULER_FENCE = 1 << 5, /* a dma_fence event about one of gpu_scheduler's own */
};

/* The thread that was on the CPU. It is read only for events where that is the client. */
struct kernel_task {
	struct text name; /* empty if unknown */
	uint32_t tid;	  /* or NONE */
	uint32_t pid;	  /* or NONE */
};

struct kernel_event {
	int64_t time_ns;  /* from 0 to 2^62 */
	uint64_t context; /* all of FIELD_CONTEXT */
	uint64_t fence;	  /* all of FIELD_FENCE */
	uint64_t job;	  /* what the scheduler knows a job by */
	struct kernel_task task;
	uint32_t fields[FIELD_COUNT]; /* 0 where absent */
	uint16_t present;	      /* a FIELD_BIT for each field in the line */
	uint8_t kind;
	uint8_t flags;
};

extern const struct builder kernel_builder;
