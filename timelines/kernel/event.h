/*
 * Kernel tracepoints, decoded: the same whether they were read as text or from a binary record.
 *
 * Each subsystem has its own kinds of event, its own struct of fields, and a handler, which
 * stream.c calls. The fields are the tracepoint's own, with nothing inferred.
 */
#pragma once

#include "timelines/builder.h"

enum kernel_subsystem {
	SUBSYSTEM_NOTICE, /* what the tool or the decoder says about the capture; it has no time */
	SUBSYSTEM_OTHER,  /* a tracepoint with no handler */
	SUBSYSTEM_LOG,
	SUBSYSTEM_I915,
	SUBSYSTEM_I915_GUC,
	SUBSYSTEM_FENCE,
	SUBSYSTEM_SCHEDULER,
	SUBSYSTEM_XE,
	SUBSYSTEM_CPU, /* from here on, none is of the GPU */
	SUBSYSTEM_DISPLAY,
	SUBSYSTEM_MARKER,
	SUBSYSTEM_COUNT,
};

/* The value of a number that the event lacks. Which fields there are varies by kernel. */
#define ABSENT UINT64_MAX

static inline uint64_t or_zero(uint64_t field)
{
	return field == ABSENT ? 0 : field;
}

enum notice_kind {
	NOTICE_LOST,
	NOTICE_DAMAGED, /* a tracepoint without the fields that its handler needs */
};

struct notice_fields {
	uint64_t lost_count; /* 0 if the tool does not say */
};

struct other_fields {
	struct text name;
};

/* A message in the kernel log, from the console tracepoint or from a saved log. */
enum log_kind {
	LOG_OTHER,
	LOG_HANG,
	LOG_CONTEXT_HUNG,
	LOG_GPU_RESET,
	LOG_ENGINE_RESET,
	LOG_QUEUE_RESET,
	LOG_RESET_FAILED,
	LOG_WEDGED,
	LOG_JOB_TIMEOUT,
	LOG_QUEUE_FAULT,
	LOG_PAGE_FAULT,
	LOG_TLB_TIMEOUT,
};

struct log_fields {
	struct text process;
	struct text engine; /* from xe, only its class */
	uint64_t device;    /* a PCI address, packed in 32 bits */
	uint64_t pid;
	uint64_t mask;
	uint64_t guc_id;
	uint64_t guc_state;
};

enum i915_kind {
	I915_QUEUE,
	I915_ADD,
	I915_SUBMIT,
	I915_EXECUTE,
	I915_IN,
	I915_OUT,
	I915_RETIRE,
	I915_WAIT_BEGIN,
	I915_WAIT_END,
	I915_SUBMIT_PROBE, /* a kprobe on __i915_request_submit: only a context and a seqno */
	I915_NOTIFY,	   /* the seqno is the engine's global number */
	I915_FREQUENCY,
};

struct i915_fields {
	uint64_t device; /* the card's number */
	uint64_t ring;
	uint64_t class;
	uint64_t instance;
	uint64_t hw_id;
	uint64_t context;
	uint64_t seqno;
	uint64_t global;
	uint64_t port;
	uint64_t completed;
	uint64_t frequency_mhz;
};

enum i915_guc_kind {
	I915_GUC_RESET,
	I915_GUC_BAN,
};

struct i915_guc_fields {
	uint64_t guc_id;
};

enum fence_kind {
	FENCE_INIT,
	FENCE_ENABLE_SIGNAL,
	FENCE_SIGNALED,
	FENCE_WAIT_START,
	FENCE_WAIT_END,
};

struct fence_fields {
	struct text driver;
	struct text timeline;
	uint64_t context; /* cut to 32 bits by the kernel */
	uint64_t seqno;
};

enum scheduler_kind {
	SCHEDULER_QUEUE,
	SCHEDULER_RUN,
	SCHEDULER_DONE,
	SCHEDULER_BLOCKED,
	SCHEDULER_DEPENDS,
};

/* Up to Linux 6.16 a job is known by its ring and id, and a fence by a pointer. */
struct scheduler_fields {
	struct text ring;
	uint64_t device; /* a PCI address, packed in 32 bits */
	uint64_t client; /* 0 for the kernel itself */
	uint64_t id;
	uint64_t fence;	  /* the job's finished fence, or else the one that it depends on */
	uint64_t context; /* of the job's finished fence, from Linux 6.17 */
	uint64_t seqno;
	uint64_t dependency_context;
	uint64_t dependency_seqno;
};

enum xe_kind {
	XE_FENCE_CREATE,
	XE_FENCE_SIGNAL,
	XE_JOB_EXEC,
	XE_JOB_RUN,
	XE_JOB_FREE,
	XE_JOB_ERROR,
	XE_JOB_TIMEOUT,
	XE_JOB_BAN,
	XE_QUEUE_CREATE,
	XE_QUEUE_START, /* follows the run of one of its jobs */
	XE_QUEUE_KILL,
	XE_QUEUE_RESET,
	XE_QUEUE_FAULT,
	XE_TLB_TIMEOUT,
};

struct xe_fields {
	uint64_t device; /* a PCI address, packed in 32 bits */
	uint64_t gt;
	uint64_t guc_id;
	uint64_t class;
	uint64_t mask; /* of the instances that a queue may use */
	uint64_t width;
	uint64_t guc_state;
	uint64_t flags;
	uint64_t context;
	uint64_t fence; /* a pointer */
	uint64_t seqno;
	uint64_t lrc_seqno;
	uint64_t error; /* an errno value, without its sign */
};

enum cpu_kind {
	CPU_SWITCH,
	CPU_WAKING,
	CPU_WAKEUP, /* follows the waking, if that is recorded too */
};

/* The bits of a task's state, as from Linux 4.14. It has none of the low 8 if it is runnable. */
#define TASK_IS_ASLEEP 0x01
#define TASK_IS_UNINTERRUPTIBLE 0x02
#define TASK_HAS_EXITED 0x30

struct cpu_fields {
	struct text name; /* of the task that is switched to, or woken */
	struct text previous_name;
	uint64_t tid;
	uint64_t previous_tid;
	uint64_t previous_state;
};

enum display_kind {
	DISPLAY_VBLANK,
	DISPLAY_QUEUED,	   /* a program asks to be told of a vblank */
	DISPLAY_DELIVERED, /* it is told of that, or of a flip */
	DISPLAY_PIPE_UPDATE,
	DISPLAY_KIND_COUNT,
};

struct display_fields {
	uint64_t crtc;	    /* or the pipe, from 0 */
	uint64_t pipe_name; /* a letter, in place of that */
	uint64_t sequence;  /* of a pipe update, the hardware's own count */
	uint64_t file;	    /* a pointer */
};

enum marker_kind {
	MARKER_NOTE,
	MARKER_BEGIN, /* these two nest on a thread */
	MARKER_END,
	MARKER_START, /* these two, and the next two, are paired by their cookie */
	MARKER_FINISH,
	MARKER_BEGIN_CONTEXT,
	MARKER_END_CONTEXT,
	MARKER_DURATION,
	MARKER_COUNTER,
};

/* All of these are read from the one text that a program wrote. */
struct marker_fields {
	struct text name;
	uint64_t pid; /* or 0 */
	uint64_t tid; /* if it is not the writer's */
	uint64_t cookie;
	int64_t offset_ns;
	int64_t duration_ns; /* negative if it ends at the event */
	double value;
};

/* A struct's texts come before its numbers, so that @texts reaches them all. */
union kernel_fields {
	struct text texts[2];
	struct notice_fields notice;
	struct other_fields other;
	struct log_fields log;
	struct i915_fields i915;
	struct i915_guc_fields i915_guc;
	struct fence_fields fence;
	struct scheduler_fields scheduler;
	struct xe_fields xe;
	struct cpu_fields cpu;
	struct display_fields display;
	struct marker_fields marker;
};

/* The thread that was on the CPU, which for an interrupt is a bystander. */
struct kernel_task {
	struct text name; /* empty if unknown */
	uint32_t tid;	  /* or NONE */
	uint32_t pid;	  /* or NONE */
};

#define NO_CPU UINT16_MAX
/* Decoders refuse later times, which leaves the passes room to add to one. */
#define LATEST_EVENT_NS ((INT64_C(1) << 62) - 1)

/* Where an event was traced, which only layouts with flags tell. */
enum kernel_context {
	CONTEXT_UNKNOWN,
	CONTEXT_TASK,
	CONTEXT_INTERRUPT,
};

struct kernel_event {
	int64_t time_ns; /* from 0 to 2^62 */
	/* Not read for SUBSYSTEM_NOTICE, nor for SUBSYSTEM_OTHER; nor are @cpu and @context. */
	struct kernel_task task;
	uint16_t cpu; /* or NO_CPU */
	uint8_t subsystem;
	uint8_t kind;		   /* from the subsystem's enum */
	uint8_t text_count;	   /* how many texts its fields begin with */
	uint8_t field_count;	   /* how many numbers it has */
	uint8_t context : 2;	   /* enum kernel_context */
	bool has_old_name : 1;	   /* i915_gem_request_*, whose rings are numbered differently */
	bool has_counter_time : 1; /* the time had no unit */
	bool has_prefix : 1;	   /* something stands before its time */
	bool opens_input : 1;	   /* the input begins with its time, whose front may be missing */
	bool ends_input : 1;	   /* no newline follows it, so its end may be missing */
	bool is_untimed : 1;	   /* a notice, or a saved log's line, on another clock */
	union kernel_fields fields;
};

extern const struct builder kernel_builder;
