/* Each thread's states, from the scheduler's entries, and which of them bear on the GPU's work. */
#pragma once

#include "timelines/kernel/cpu.h"
#include "timelines/kernel/displays.h"

/* A thread is in one state from each of its changes until the next. */
struct change {
	uint32_t entry;
	/* NONE if its state is left out; anything else until its work has been added. */
	uint32_t work;
};

struct thread {
	VEC(struct change) changes;
	size_t cursor;	     /* among those: where the last search ended */
	uint32_t task;	     /* one with its tid that uses the GPU, if any does */
	uint32_t early_wake; /* an entry that woke it while it was still running, or NONE */
	uint32_t switches;   /* to it and from it */
	uint32_t wakes;
	uint32_t gpu_wakes; /* of those, by a request or a display */
	/* How many wake-ups lie between it and a thread that submits or waits, which has 0. */
	uint8_t hops;
	bool has_kept_states;
	bool is_worker; /* one of the kernel's, which work for everyone */
};

enum thread_state {
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_BLOCKED,
	STATE_UNKNOWN, /* it has exited, or the event that ended the state is missing */
};

struct cpu {
	VEC(uint32_t) switches;
	size_t cursor;	       /* among those: where the last search ended */
	uint32_t switch_count; /* known before they are listed */
	uint32_t track;
	keyed_vec long_waits; /* the spans in which a thread was runnable here for long, by start */
};

struct threads {
	struct capture *capture;
	struct cpu_log *log;
	VEC(struct thread) all;
	uint32_t *by_task;
	VEC(struct cpu) cpus;
	keyed_vec display_wakes; /* the entries, keyed by when the woken thread had gone to sleep */
};

void threads_init(struct threads *threads, struct capture *capture, struct cpu_log *log);

/* Finds each thread's changes. It uses nothing but the log, so it may run beside other passes. */
void threads_replay(struct threads *threads);

/* How many states those threads have that will be kept whole. */
size_t threads_least_kept(const struct threads *threads);

/* Finds the thread that committed each flip, and chooses the states to keep. */
void threads_choose(struct threads *threads, struct displays *displays);
void threads_free(struct threads *threads);

static inline struct thread *thread_of_task(const struct threads *threads, uint32_t task)
{
	return &threads->all.at[threads->by_task[task]];
}

static inline const struct cpu_entry *change_entry(const struct threads *threads,
						   const struct change *change)
{
	return &threads->log->entries.at[change->entry];
}

/* The entry that ends the state of @change, or NULL. */
static inline const struct cpu_entry *change_ending(const struct threads *threads,
						    const struct thread *thread,
						    const struct change *change)
{
	return change < vec_last(&thread->changes) ? change_entry(threads, change + 1) : NULL;
}

/* For a loop over the changes of @thread, whose entries lie far apart. */
static ALWAYS_INLINE void change_fetch_ahead(const struct threads *threads,
					     const struct thread *thread,
					     const struct change *change)
{
	if (vec_last(&thread->changes) - change >= FETCH_AHEAD)
		__builtin_prefetch(change_entry(threads, change + FETCH_AHEAD));
}

enum thread_state thread_state(const struct threads *threads, const struct thread *thread,
			       const struct change *change);

/* The last change of @thread up to @entry, or NULL. */
struct change *thread_change_at(struct thread *thread, uint32_t entry);

/* The state in which another thread ended the blocked state @change, or NULL if none did. */
struct change *thread_waker(const struct threads *threads, const struct thread *thread,
			    const struct change *change);

/* The state in which @flip was committed, or NULL. */
struct change *thread_committer(const struct threads *threads, const struct flip *flip);

/* Adds the states of the threads that take part in GPU work, and the edges of their wake-ups. */
void threads_emit(struct threads *threads, struct displays *displays, uint32_t source,
		  uint32_t first_work);
