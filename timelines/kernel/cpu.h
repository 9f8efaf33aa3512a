/*
 * The CPU scheduler's events. Which threads matter is known only when the capture ends, so until
 * then each switch and wake-up is kept in a few bytes. threads.h makes spans of them.
 */
#pragma once

#include "timelines/kernel/capture.h"

enum cpu_entry_kind {
	/* Switches, by what becomes of the task that leaves */
	SWITCH_PREEMPT,
	SWITCH_SLEEP,
	SWITCH_STALL, /* an uninterruptible sleep */
	SWITCH_EXIT,
	/* Wake-ups, by what did the waking */
	WAKE_BY_INTERRUPT, /* an interrupt of which nothing more is known */
	WAKE_BY_TASK,
	WAKE_BY_TASK_OR_INTERRUPT, /* the layout has no flags */
	WAKE_BY_REQUEST,
	WAKE_BY_DISPLAY,
};

/* Tasks are those of the capture, or NONE for the idle task. */
struct cpu_entry {
	int64_t time_ns;
	uint32_t task;	/* that is switched to, or woken */
	uint32_t other; /* the task that leaves; or the task, request or display event that woke */
	uint16_t cpu;
	uint8_t kind; /* enum cpu_entry_kind */
} __attribute__((packed, aligned(4)));

static inline bool entry_is_switch(const struct cpu_entry *entry)
{
	return entry->kind < WAKE_BY_INTERRUPT;
}

/* A signal or a delivery on a CPU, to which the wake-ups right after it are due. */
struct waking {
	int64_t time_ns;
	uint32_t subject;
	enum cpu_entry_kind kind; /* SWITCH_PREEMPT if there is none */
};

struct cpu_log {
	VEC(struct cpu_entry) entries;
	VEC(struct waking) wakings; /* by CPU */
	struct map tasks;	    /* by tid: under its latest name */
	bool is_unordered;
};

void cpu_handle(struct cpu_log *log, struct capture *capture, const struct kernel_event *event);

/* Notes any other @event, once it has been handled. It is the display event @delivered, or NONE. */
void cpu_watch(struct cpu_log *log, const struct capture *capture, const struct kernel_event *event,
	       uint32_t delivered);

/* Puts the entries in time order. */
void cpu_settle(struct cpu_log *log);
void cpu_free(struct cpu_log *log);
