#include "src/pipeline.h"

#include <pthread.h>
#include <time.h>

#include "base/alloc.h"
#include "base/parallel.h"
#include "base/units.h"

#define LONGEST_SPIN_NS (100 * NS_PER_US)

enum slot_state {
	SLOT_FREE,
	SLOT_TAKEN,
	SLOT_PARSED
};

struct pipeline {
	const struct stages *stages;
	void *data;
	size_t slot_count;

	pthread_mutex_t lock; /* over the rest */
	pthread_cond_t changed;
	size_t changes;
	enum slot_state *states;
	uint32_t *ring; /* chunk n is in slot ring[n % slot_count] */
	size_t filled;
	size_t merged;
	bool is_filling;
	bool is_merging;
	bool may_spin; /* the last wait was short, and no thread has begun to spin since */
	bool all_filled;
	bool failed;
	struct error *error;
};

/* Runs @stage without the lock, while @is_busy keeps other threads from the same stage. */
static int run_exclusively(struct pipeline *pipeline, uint32_t slot, bool *is_busy,
			   int (*stage)(void *, size_t, struct error *))
{
	struct error error;
	int status;

	*is_busy = true;
	pthread_mutex_unlock(&pipeline->lock);
	status = stage(pipeline->data, slot, &error);
	pthread_mutex_lock(&pipeline->lock);
	*is_busy = false;
	if (status < 0 && !pipeline->failed) {
		pipeline->failed = true;
		*pipeline->error = error;
	}
	__atomic_add_fetch(&pipeline->changes, 1, __ATOMIC_RELAXED);
	pthread_cond_broadcast(&pipeline->changed);
	return status;
}

static void fill_and_parse(struct pipeline *pipeline, uint32_t slot)
{
	int status;

	pipeline->ring[pipeline->filled++ % pipeline->slot_count] = slot;
	pipeline->states[slot] = SLOT_TAKEN;
	status = run_exclusively(pipeline, slot, &pipeline->is_filling, pipeline->stages->fill);
	if (pipeline->failed)
		return;
	pipeline->all_filled = status;
	pthread_mutex_unlock(&pipeline->lock);
	pipeline->stages->parse(pipeline->data, slot);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->states[slot] = SLOT_PARSED;
}

/* A slot of @thread for another chunk, or NONE. */
static uint32_t spare_slot(const struct pipeline *pipeline, size_t thread)
{
	for (size_t i = 0; !pipeline->all_filled && i < SLOTS_PER_THREAD; i++)
		if (pipeline->states[thread * SLOTS_PER_THREAD + i] == SLOT_FREE)
			return thread * SLOTS_PER_THREAD + i;
	return NONE;
}

/* The slot that is to be merged next, if that can be done now; or NONE. */
static uint32_t due_slot(const struct pipeline *pipeline)
{
	uint32_t oldest = pipeline->ring[pipeline->merged % pipeline->slot_count];

	if (pipeline->is_merging || pipeline->merged == pipeline->filled)
		return NONE;
	return pipeline->states[oldest] == SLOT_PARSED ? oldest : NONE;
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Waking a thread can take as long as the stage that it waited for, so short waits are spun. */
static void wait_for_change(struct pipeline *pipeline)
{
	int64_t until_ns = now_ns() + LONGEST_SPIN_NS;
	size_t seen = pipeline->changes;

	if (pipeline->may_spin) {
		pipeline->may_spin = false;
		pthread_mutex_unlock(&pipeline->lock);
		while (__atomic_load_n(&pipeline->changes, __ATOMIC_RELAXED) == seen &&
		       now_ns() < until_ns)
			continue;
		pthread_mutex_lock(&pipeline->lock);
	}
	if (pipeline->changes == seen)
		pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	pipeline->may_spin = now_ns() < until_ns;
}

/*
 * Every thread does whatever is due. A chunk is in the cache of the core that parsed it, so a
 * thread merges another's only when it has no slot left to parse in.
 */
static void work(size_t thread, void *data)
{
	struct pipeline *pipeline = data;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->failed) {
		uint32_t due = due_slot(pipeline), spare = spare_slot(pipeline, thread);

		if (due != NONE && (spare == NONE || due / SLOTS_PER_THREAD == thread)) {
			run_exclusively(pipeline, due, &pipeline->is_merging,
					pipeline->stages->merge);
			pipeline->states[due] = SLOT_FREE;
			pipeline->merged++;
		} else if (pipeline->all_filled) {
			break;
		} else if (spare != NONE && !pipeline->is_filling) {
			fill_and_parse(pipeline, spare);
		} else {
			wait_for_change(pipeline);
		}
	}
	pthread_mutex_unlock(&pipeline->lock);
}

int pipeline_run(const struct stages *stages, void *data, size_t threads, struct error *error)
{
	size_t slot_count = threads * SLOTS_PER_THREAD;
	struct pipeline pipeline = {
		stages,
		data,
		slot_count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.states = xcalloc(slot_count, sizeof(*pipeline.states)),
		.ring = xcalloc(slot_count, sizeof(*pipeline.ring)),
		.error = error,
	};

	parallel_for(threads, threads, work, &pipeline);
	free(pipeline.states);
	free(pipeline.ring);
	return pipeline.failed ? -1 : 0;
}
