/* Turns the states that threads.c kept into spans, and their wake-ups into edges. */
#include "base/search.h"
#include "store/recorded.h"
#include "timelines/kernel/lanes.h"
#include "timelines/kernel/polls.h"
#include "timelines/kernel/threads.h"

/* How many looks at a CPU decide who held it. */
#define HOLDER_SAMPLES 32
/* An idle CPU takes no longer than this to wake. */
#define LONGEST_WAKE_NS NS_PER_MS

#define for_each_kept_change(thread, change, threads)            \
	vec_for_each(thread, &(threads)->all)                    \
		if ((thread)->has_kept_states)                   \
			vec_for_each(change, &(thread)->changes) \
				if ((change)->work != NONE)

struct emitter {
	struct threads *threads;
	struct map leaders; /* a task of each process's first thread, by pid */
	uint32_t source;
};

static void find_leaders(struct emitter *emitter)
{
	const struct capture *capture = emitter->threads->capture;

	vec_for_each(task, &capture->tasks)
		if (task->pid != NONE && task->pid == task->tid)
			*map_put(&emitter->leaders, task->pid) = task - capture->tasks.at;
}

static void add_cpu_tracks(struct emitter *emitter)
{
	struct capture *capture = emitter->threads->capture;

	vec_for_each(cpu, &emitter->threads->cpus)
		if (cpu->switches.count)
			cpu->track = lanes_track(
				capture,
				track_named(TRACK_CPU, emitter->source, NONE,
					    names_printf(&capture->store->names, "cpu%td",
							 cpu - emitter->threads->cpus.at)));
}

/* The name of @task's process if the layout gives pids, or else @task's own; 0 if idle. */
static name_t process_name(const struct emitter *emitter, uint32_t task)
{
	const struct task *tasks = emitter->threads->capture->tasks.at;
	uint32_t leader = task == NONE ? NONE : map_get(&emitter->leaders, tasks[task].pid);

	return task == NONE ? 0 : tasks[leader == NONE ? task : leader].name;
}

/* The first of @cpu's switches that comes after @time_ns; their count if none does. */
static size_t switch_after(const struct cpu_entry *entries, struct cpu *cpu, int64_t time_ns)
{
	cpu->cursor = search_near(i, cpu->switches.count, cpu->cursor,
				  entries[cpu->switches.at[i]].time_ns <= time_ns);
	return cpu->cursor;
}

/* The process that had @cpu for most of @stretch; 0 if it was mostly idle. */
static name_t holder_of(const struct emitter *emitter, struct cpu *cpu, struct extent stretch)
{
	const struct cpu_entry *entries = emitter->threads->log->entries.at;
	int64_t stride_ns = extent_length_ns(stretch) / HOLDER_SAMPLES + 1;
	struct keyed held[HOLDER_SAMPLES + 1] = { 0 }, *most = held;
	size_t count = 0;

	for (int64_t now_ns = stretch.start_ns, next_ns; now_ns < stretch.end_ns;
	     now_ns = next_ns) {
		size_t after = switch_after(entries, cpu, now_ns), i = 0;
		bool is_last = after == cpu->switches.count;
		const struct cpu_entry *entry = &entries[cpu->switches.at[after - is_last]];
		/* A task is named as it leaves, which is after any exec. */
		name_t name = process_name(emitter, is_last ? entry->task : entry->other);

		next_ns = min_i64(max_i64(is_last ? NEVER : entry->time_ns, now_ns + stride_ns),
				  stretch.end_ns);
		while (i < count && held[i].index != name)
			i++;
		count += i == count;
		held[i] = (struct keyed){ held[i].key + next_ns - now_ns, name };
		if (held[i].key > most->key)
			most = &held[i];
	}
	return most->index;
}

/* The poller needs microseconds, so a CPU that it seems to hold for longer was standing still. */
static bool is_busy(const struct emitter *emitter, name_t holder)
{
	return holder &&
	       strcmp(store_string(emitter->threads->capture->store, holder), POLLER_NAME) != 0;
}

/* The only process that had any CPU for most of @stretch, or 0. */
static name_t sole_holder(const struct emitter *emitter, struct extent stretch)
{
	name_t sole = 0;

	vec_for_each(cpu, &emitter->threads->cpus) {
		name_t holder = cpu->switches.count ? holder_of(emitter, cpu, stretch) : 0;

		if (!is_busy(emitter, holder))
			continue;
		if (sole && holder != sole)
			return 0;
		sole = holder;
	}
	return sole;
}

/*
 * A preempted thread waits where it ran, and a woken one's CPU shows only when it gets there. If
 * that CPU was free for long, the thread was queued on another until the load was balanced; or the
 * CPUs are virtual, and share a core.
 */
static void name_holder(struct emitter *emitter, const struct cpu_entry *entry,
			const struct cpu_entry *ending, struct span *span)
{
	const struct cpu_entry *at = entry_is_switch(entry) ? entry : ending;
	struct store *store = emitter->threads->capture->store;
	struct cpu *cpu;
	name_t holder;

	if (!at || at->cpu == NO_CPU)
		return;
	cpu = &emitter->threads->cpus.at[at->cpu];
	/* A search by number reads no entries, and ends where the one by time will. */
	cpu->cursor = search_near(i, cpu->switches.count, cpu->cursor,
				  cpu->switches.at[i] <= entry - emitter->threads->log->entries.at);
	holder = holder_of(emitter, cpu, span_extent(span));
	if (span_duration_ns(span) >= LONGEST_WAKE_NS && is_busy(emitter, holder)) {
		keyed_add(&cpu->long_waits, span->start_ns, span - store->spans.at);
	} else if (span_duration_ns(span) >= LONGEST_WAKE_NS) {
		holder = sole_holder(emitter, span_extent(span));
		span->quality = holder ? QUALITY_ESTIMATED : span->quality;
	}
	span_set_reason(store, span, holder);
}

static void emit_state(struct emitter *emitter, struct thread *thread, struct change *change)
{
	static const enum phase phases[] = { PHASE_RUNNING, PHASE_RUNNABLE, PHASE_BLOCKED };
	struct threads *threads = emitter->threads;
	struct capture *capture = threads->capture;
	const struct cpu_entry *entry = change_entry(threads, change);
	const struct cpu_entry *ending = change_ending(threads, thread, change);
	enum thread_state state = thread_state(threads, thread, change);
	struct extent extent = { entry->time_ns,
				 ending ? ending->time_ns : capture->last_event_ns };
	uint32_t task =
		state == STATE_RUNNING || !entry_is_switch(entry) ? entry->task : entry->other;
	uint32_t track;
	struct span *span;

	change->work = NONE;
	if (state == STATE_UNKNOWN)
		return;
	/* A thread that was renamed stays on the track of its requests. */
	if (capture->tasks.at[task].track == NONE && capture->tasks.at[thread->task].track != NONE)
		task = thread->task;
	track = lanes_task(capture, task, emitter->source);
	store_add_work(capture->store, WORK_OTHER, capture->tasks.at[task].name, track, NONE);
	span = store_add_span(capture->store, phases[state], extent.start_ns, extent.end_ns);
	span->quality = ending ? QUALITY_MEASURED : QUALITY_INCOMPLETE;
	if (state == STATE_RUNNING && entry->cpu != NO_CPU)
		span->engine = emitter->threads->cpus.at[entry->cpu].track;
	if (state == STATE_RUNNABLE)
		name_holder(emitter, entry, ending, span);
	span->flags = thread->hops ? SPAN_EXCERPT : 0;
	if (state == STATE_BLOCKED && entry->kind == SWITCH_STALL)
		span->flags |= SPAN_UNINTERRUPTIBLE;
	change->work = span->work;
}

/* Shows the long turn that the switch @in began on @cpu, unless its thread's own states do. */
static void emit_turn(const struct emitter *emitter, const struct cpu *cpu, uint32_t in,
		      uint32_t out)
{
	const struct threads *threads = emitter->threads;
	const struct cpu_entry *entries = threads->log->entries.at;
	struct store *store = threads->capture->store;

	if (entries[out].time_ns - entries[in].time_ns < LONGEST_WAKE_NS ||
	    entries[in].task == NONE || entries[out].other == NONE ||
	    thread_of_task(threads, entries[in].task) !=
		    thread_of_task(threads, entries[out].other) ||
	    thread_change_at(thread_of_task(threads, entries[in].task), in)->work != NONE)
		return;
	store_add_work(store, WORK_OTHER, threads->capture->tasks.at[entries[out].other].name,
		       cpu->track, NONE);
	store_add_span(store, PHASE_RUNNING, entries[in].time_ns, entries[out].time_ns)->flags =
		SPAN_EXCERPT;
}

/* Other threads are shown only on a CPU, where they kept one that matters waiting. */
static void emit_holders(const struct emitter *emitter, struct cpu *cpu)
{
	const struct cpu_entry *entries = emitter->threads->log->entries.at;
	const uint32_t *switches = cpu->switches.at;
	size_t next = 1;

	keyed_sort(&cpu->long_waits);
	vec_for_each(wait, &cpu->long_waits) {
		int64_t end_ns = emitter->threads->capture->store->spans.at[wait->index].end_ns;

		for (next = max_size(next, switch_after(entries, cpu, wait->key));
		     next < cpu->switches.count && entries[switches[next - 1]].time_ns < end_ns;
		     next++)
			emit_turn(emitter, cpu, switches[next - 1], switches[next]);
	}
}

static void emit_wakeup(const struct threads *threads, const struct thread *thread,
			const struct change *change, const struct displays *displays,
			uint32_t first_work)
{
	const struct cpu_entry *wake = change_ending(threads, thread, change);
	const struct change *waker = thread_waker(threads, thread, change);
	uint32_t from = waker ? waker->work : NONE;

	if (!wake)
		return;
	if (wake->kind == WAKE_BY_REQUEST)
		from = first_work + wake->other;
	if (wake->kind == WAKE_BY_DISPLAY && displays->events.at[wake->other].flip != NONE)
		from = displays->flips.at[displays->events.at[wake->other].flip].work;
	store_add_edge(threads->capture->store, EDGE_WAKEUP, from, change->work,
		       wake->kind == WAKE_BY_TASK_OR_INTERRUPT ? QUALITY_ESTIMATED
							       : QUALITY_MEASURED);
}

static void emit_edges(const struct threads *threads, struct displays *displays,
		       uint32_t first_work)
{
	for_each_kept_change(thread, change, threads) {
		change_fetch_ahead(threads, thread, change);
		if (thread_state(threads, thread, change) == STATE_BLOCKED)
			emit_wakeup(threads, thread, change, displays, first_work);
	}
	vec_for_each(flip, &displays->flips) {
		const struct change *commit = thread_committer(threads, flip);

		flip->has_origin = commit && commit->work != NONE;
		if (flip->has_origin)
			store_add_edge(threads->capture->store, EDGE_DEPENDENCY, commit->work,
				       flip->work, QUALITY_ESTIMATED);
	}
}

void threads_emit(struct threads *threads, struct displays *displays, uint32_t source,
		  uint32_t first_work)
{
	struct emitter emitter = { threads, .source = source };

	threads_choose(threads, displays);
	find_leaders(&emitter);
	add_cpu_tracks(&emitter);
	for_each_kept_change(thread, change, threads) {
		change_fetch_ahead(threads, thread, change);
		emit_state(&emitter, thread, change);
	}
	emit_edges(threads, displays, first_work);
	vec_for_each(cpu, &threads->cpus)
		emit_holders(&emitter, cpu);
	map_free(&emitter.leaders);
}
