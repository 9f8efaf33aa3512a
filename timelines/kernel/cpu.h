/*
 * The CPU scheduler's events. Which threads matter is known only when the capture ends, so until
 * then each switch and wake-up is kept in a few bytes. threads.h makes spans of them.
 */
#pragma once

#include "timelines/kernel/capture.h"

enum cpu_step_kind {
	/* Switches, by what becomes of the task that leaves */
	STEP_PREEMPT,
	STEP_SLEEP,
	STEP_STALL, /* an uninterruptible sleep */
	STEP_EXIT,
	/* Wake-ups, by what did the waking */
	STEP_WAKE, /* an interrupt of which nothing more is known */
	STEP_WAKE_BY_TASK,
	STEP_WAKE_BY_TASK_OR_INTERRUPT, /* the layout has no flags */
	STEP_WAKE_BY_REQUEST,
	STEP_WAKE_BY_DISPLAY,
};

/* Tasks are those of the capture, or NONE for the idle task. */
struct cpu_step {
	int64_t time_ns;
	uint32_t task;	/* that is switched to, or woken */
	uint32_t other; /* the task that leaves; or the task, request or display event that woke */
	uint16_t cpu;
	uint8_t kind; /* enum cpu_step_kind */
} __attribute__((packed, aligned(4)));

static inline bool step_is_switch(const struct cpu_step *step)
{
	return step->kind < STEP_WAKE;
}

/* A signal or a delivery on a CPU, to which the wake-ups right after it are due. */
struct waking {
	int64_t time_ns;
	uint32_t subject;
	enum cpu_step_kind kind; /* STEP_PREEMPT if there is none */
};

struct cpu_log {
	VEC(struct cpu_step) steps;
	VEC(struct waking) wakings; /* by CPU */
	struct map tasks;	    /* by tid: under its latest name */
	bool is_unordered;
};

void cpu_handle(struct cpu_log *log, struct capture *capture, const struct kernel_event *event);

/* Notes any other @event, once it has been handled. It is the display event @delivered, or NONE. */
void cpu_watch(struct cpu_log *log, const struct capture *capture, const struct kernel_event *event,
	       uint32_t delivered);

/* Puts the steps in time order. */
void cpu_settle(struct cpu_log *log);
void cpu_free(struct cpu_log *log);
