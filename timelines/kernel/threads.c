/*
 * A thread that submits to the GPU, or waits for it or for a frame, is kept whole. Of any other,
 * only the states are kept that led up to its waking a kept one or committing a frame.
 */
#include "timelines/kernel/threads.h"

#include "base/search.h"

#define FAR_HOPS UINT8_MAX
#define SIMULTANEOUS_ENTRIES 64
#define WAKES_PER_GPU_WAKE 8
#define LEAST_GPU_WAKES 4
/* How many threads, and how long, the cause of a wake-up is followed back through. */
#define MOST_WAKERS 4
#define LONGEST_LOOKBACK_NS (250 * NS_PER_MS)
/* A thread that passes work on runs for no longer than this, and through no more states. */
#define HANDOVER_NS NS_PER_MS
#define HANDOVER_STATES 32
/* A waker may find a thread about to sleep, and be traced this long before it does. */
#define EARLY_WAKE_NS (20 * NS_PER_US)

static enum thread_state state_after(const struct threads *threads, const struct thread *thread,
				     const struct cpu_entry *entry)
{
	if (entry->task != NONE && thread_of_task(threads, entry->task) == thread)
		return entry_is_switch(entry) ? STATE_RUNNING : STATE_RUNNABLE;
	if (entry->kind == SWITCH_PREEMPT)
		return STATE_RUNNABLE;
	return entry->kind == SWITCH_EXIT ? STATE_UNKNOWN : STATE_BLOCKED;
}

enum thread_state thread_state(const struct threads *threads, const struct thread *thread,
			       const struct change *change)
{
	enum thread_state state = state_after(threads, thread, change_entry(threads, change));
	const struct cpu_entry *ending = change_ending(threads, thread, change);
	bool leaves_cpu = ending && entry_is_switch(ending) &&
			  state_after(threads, thread, ending) != STATE_RUNNING;

	return !ending || leaves_cpu == (state == STATE_RUNNING) ? state : STATE_UNKNOWN;
}

struct change *thread_change_at(struct thread *thread, uint32_t entry)
{
	thread->cursor = search_near(i, thread->changes.count, thread->cursor,
				     thread->changes.at[i].entry <= entry);
	return thread->cursor ? &thread->changes.at[thread->cursor - 1] : NULL;
}

static struct change *running_at(const struct threads *threads, uint32_t task, uint32_t entry)
{
	struct thread *thread = thread_of_task(threads, task);
	struct change *change = thread_change_at(thread, entry);

	return change && thread_state(threads, thread, change) == STATE_RUNNING ? change : NULL;
}

/* Whether @thread, which is running at @time_ns in the state @change, soon goes to sleep. */
static bool hands_over(const struct threads *threads, const struct thread *thread,
		       const struct change *change, int64_t time_ns)
{
	int64_t running_ns = 0;

	for (int i = 0; i < HANDOVER_STATES && running_ns < HANDOVER_NS; i++, change++) {
		const struct cpu_entry *ending = change_ending(threads, thread, change);
		enum thread_state state = thread_state(threads, thread, change);

		if (state == STATE_BLOCKED || state == STATE_UNKNOWN)
			return true;
		if (!ending)
			break;
		running_ns += state == STATE_RUNNING ? ending->time_ns - time_ns : 0;
		time_ns = ending->time_ns;
	}
	return false;
}

/*
 * Without flags, a timer's wake-up looks like one by whichever task it interrupted. So the waker
 * must be near the GPU's threads, which a compiler in the background is not. And as a timer fires
 * on the CPU where its thread went to sleep, a waker there must behave as one that passes work on.
 */
struct change *thread_waker(const struct threads *threads, const struct thread *thread,
			    const struct change *change)
{
	const struct cpu_entry *wake = change_ending(threads, thread, change);
	const struct thread *waker;
	struct change *running;

	if (!wake || (wake->kind != WAKE_BY_TASK && wake->kind != WAKE_BY_TASK_OR_INTERRUPT))
		return NULL;
	waker = thread_of_task(threads, wake->other);
	running = running_at(threads, wake->other, change[1].entry);
	if (!running || wake->kind == WAKE_BY_TASK)
		return running;
	if (waker->hops > 2)
		return NULL;
	return thread->is_worker || wake->cpu != change_entry(threads, change)->cpu ||
			       hands_over(threads, waker, running, wake->time_ns)
		       ? running
		       : NULL;
}

struct change *thread_committer(const struct threads *threads, const struct flip *flip)
{
	size_t entry;
	struct change *running;

	if (flip->task == NONE)
		return NULL;
	entry = vec_lower_bound(&threads->log->entries, time_ns, flip->commit_ns);
	running = entry ? running_at(threads, flip->task, entry - 1) : NULL;
	/* With times in microseconds, it may have got the CPU at that very time. */
	for (size_t end = min_size(entry + SIMULTANEOUS_ENTRIES, threads->log->entries.count);
	     !running && entry < end && threads->log->entries.at[entry].time_ns == flip->commit_ns;
	     entry++)
		running = running_at(threads, flip->task, entry);
	return running;
}

void threads_init(struct threads *threads, struct capture *capture, struct cpu_log *log)
{
	struct map by_tid = { 0 };

	*threads = (struct threads){ capture, log };
	threads->by_task = xcalloc(capture->tasks.count, sizeof(*threads->by_task));
	for (uint32_t i = 0; i < capture->tasks.count; i++) {
		const struct task *task = &capture->tasks.at[i];
		struct text name = names_text(&capture->store->names, task->name);
		uint32_t *index = map_put(&by_tid, task->tid);
		struct thread *thread;

		if (*index == NONE) {
			*index = threads->all.count;
			*vec_push(&threads->all) =
				(struct thread){ .task = i, .early_wake = NONE, .hops = FAR_HOPS };
		}
		threads->by_task[i] = *index;
		thread = &threads->all.at[*index];
		thread->is_worker |= text_starts_with(name, TEXT("kworker/")) ||
				     text_starts_with(name, TEXT("ksoftirqd/"));
		if (task->uses_gpu) {
			thread->task = i;
			thread->hops = 0;
		}
	}
	map_free(&by_tid);
}

/* Counts each thread's entries and each CPU's, and makes room for them. */
static void count_entries(struct threads *threads)
{
	vec_for_each(entry, &threads->log->entries) {
		if (!entry_is_switch(entry)) {
			struct thread *thread = thread_of_task(threads, entry->task);

			thread->wakes++;
			thread->gpu_wakes += entry->kind >= WAKE_BY_REQUEST;
			continue;
		}
		if (entry->task != NONE)
			thread_of_task(threads, entry->task)->switches++;
		if (entry->other != NONE)
			thread_of_task(threads, entry->other)->switches++;
		if (entry->cpu == NO_CPU)
			continue;
		while (threads->cpus.count <= entry->cpu)
			*vec_push(&threads->cpus) = (struct cpu){ 0 };
		threads->cpus.at[entry->cpu].switch_count++;
	}
	vec_for_each(thread, &threads->all)
		vec_reserve(&thread->changes, (size_t)thread->wakes + thread->switches);
	vec_for_each(cpu, &threads->cpus)
		vec_reserve(&cpu->switches, cpu->switch_count);
}

/* Any thread's timer may now and then fire just after a signal, so it takes a habit. */
static void find_waiters(struct threads *threads)
{
	vec_for_each(thread, &threads->all)
		if (!thread->is_worker && thread->gpu_wakes > thread->wakes / WAKES_PER_GPU_WAKE &&
		    thread->gpu_wakes >= min_size(thread->wakes, LEAST_GPU_WAKES))
			thread->hops = 0;
}

/* The first thread that a flip wakes is the one that committed it, and then waited for that. */
static void note_commit(struct displays *displays, const struct cpu_entry *wake, int64_t asleep_ns)
{
	uint32_t index = displays->events.at[wake->other].flip;
	struct flip *flip = index == NONE ? NULL : &displays->flips.at[index];

	if (flip && flip->task == NONE && asleep_ns > flip->previous_ns &&
	    asleep_ns <= flip->shown_ns) {
		flip->task = wake->task;
		flip->commit_ns = asleep_ns;
	}
}

static void replay_wake(struct threads *threads, uint32_t index)
{
	const struct cpu_entry *entry = &threads->log->entries.at[index];
	struct thread *thread = thread_of_task(threads, entry->task);
	const struct cpu_entry *last =
		thread->changes.count ? change_entry(threads, vec_last(&thread->changes)) : NULL;
	enum thread_state state = last ? state_after(threads, thread, last) : STATE_UNKNOWN;

	if (entry->kind == WAKE_BY_TASK || entry->kind == WAKE_BY_TASK_OR_INTERRUPT) {
		const struct thread *waker = thread_of_task(threads, entry->other);
		bool may_be_timer = entry->kind == WAKE_BY_TASK_OR_INTERRUPT && last &&
				    last->cpu == entry->cpu && !thread->is_worker;

		if (!may_be_timer && !waker->is_worker && waker->hops < thread->hops)
			thread->hops = waker->hops + 1;
	}
	if (state == STATE_RUNNING)
		thread->early_wake = index;
	if (state == STATE_RUNNING || state == STATE_RUNNABLE)
		return;
	if (last && entry->kind == WAKE_BY_DISPLAY)
		keyed_add(&threads->display_wakes, last->time_ns, index);
	*vec_push(&thread->changes) = (struct change){ index, NONE };
}

static void replay_switch(struct threads *threads, uint32_t index)
{
	struct cpu_entry *entries = threads->log->entries.at, *entry = &entries[index];
	struct thread *thread;

	if (entry->cpu != NO_CPU)
		*vec_push(&threads->cpus.at[entry->cpu].switches) = index;
	if (entry->other != NONE)
		*vec_push(&thread_of_task(threads, entry->other)->changes) =
			(struct change){ index, NONE };
	if (entry->task == NONE)
		return;
	thread = thread_of_task(threads, entry->task);
	if (thread->early_wake != NONE) {
		struct cpu_entry *last = &entries[vec_last(&thread->changes)->entry];

		/* Nothing has woken it since it left, so the early wake-up was for that sleep. */
		if (state_after(threads, thread, last) == STATE_BLOCKED &&
		    last->time_ns - entries[thread->early_wake].time_ns < EARLY_WAKE_NS)
			last->kind = SWITCH_PREEMPT;
		thread->early_wake = NONE;
	}
	*vec_push(&thread->changes) = (struct change){ index, NONE };
}

static void keep(struct thread *thread, struct change *change)
{
	change->work = 0;
	thread->has_kept_states = true;
}

/* Keeps the states of @task from @change back to @from_ns or a sleep, and its wakers' states. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_WAKERS */
static void keep_states_before(struct threads *threads, uint32_t task, struct change *change,
			       int64_t from_ns, int depth)
{
	struct thread *thread = thread_of_task(threads, task);

	for (; thread->hops && change->work == NONE; change--) {
		const struct cpu_entry *entry = change_entry(threads, change);

		if (thread_state(threads, thread, change) == STATE_BLOCKED) {
			const struct cpu_entry *wake = change_ending(threads, thread, change);
			struct change *waker = thread_waker(threads, thread, change);

			if (waker && depth < MOST_WAKERS)
				keep_states_before(threads, wake->other, waker,
						   max_i64(from_ns, entry->time_ns), depth + 1);
			else if (entry->kind != SWITCH_STALL && wake->kind < WAKE_BY_REQUEST)
				return;
			/* What a worker did before it was given this task is another's business. */
			if (thread->is_worker && entry->kind != SWITCH_STALL)
				from_ns = NEVER;
		}
		keep(thread, change);
		if (entry->time_ns <= from_ns || change == thread->changes.at)
			return;
	}
}

static void keep_whole(struct threads *threads, struct thread *thread)
{
	vec_for_each(change, &thread->changes) {
		const struct cpu_entry *wake = change_ending(threads, thread, change);
		struct change *waker = thread_waker(threads, thread, change);

		change_fetch_ahead(threads, thread, change);
		keep(thread, change);
		if (waker)
			keep_states_before(threads, wake->other, waker,
					   max_i64(change_entry(threads, change)->time_ns,
						   wake->time_ns - LONGEST_LOOKBACK_NS),
					   1);
	}
}

void threads_replay(struct threads *threads)
{
	struct cpu_log *log = threads->log;

	cpu_settle(log);
	count_entries(threads);
	find_waiters(threads);
	for (uint32_t i = 0; i < log->entries.count; i++) {
		if (entry_is_switch(&log->entries.at[i]))
			replay_switch(threads, i);
		else
			replay_wake(threads, i);
	}
}

size_t threads_least_kept(const struct threads *threads)
{
	size_t count = 0;

	vec_for_each(thread, &threads->all)
		count += thread->hops ? 0 : thread->changes.count;
	return count;
}

void threads_choose(struct threads *threads, struct displays *displays)
{
	vec_for_each(wake, &threads->display_wakes)
		note_commit(displays, &threads->log->entries.at[wake->index], wake->key);
	vec_for_each(flip, &displays->flips) {
		struct change *commit = thread_committer(threads, flip);

		if (commit)
			keep_states_before(
				threads, flip->task, commit,
				max_i64(flip->previous_ns, flip->commit_ns - LONGEST_LOOKBACK_NS),
				1);
	}
	vec_for_each(thread, &threads->all)
		if (!thread->hops)
			keep_whole(threads, thread);
}

void threads_free(struct threads *threads)
{
	vec_for_each(thread, &threads->all)
		vec_free(&thread->changes);
	vec_free(&threads->all);
	free(threads->by_task);
	vec_for_each(cpu, &threads->cpus) {
		vec_free(&cpu->switches);
		vec_free(&cpu->long_waits);
	}
	vec_free(&threads->cpus);
	vec_free(&threads->display_wakes);
}
