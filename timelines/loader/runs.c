/* Sorts lines into processes. The default pattern has no process id, and one file can hold many. */
#include "timelines/loader/log.h"

static bool is_open(const struct log *log, uint32_t run)
{
	return run >= log->first_open && run < log->runs.count;
}

static uint32_t start_run(struct log *log)
{
	struct run *run = vec_push(&log->runs);

	*run = (struct run){
		.test = log->in_test && test_owns_output(log, vec_last(&log->tests))
				? log->tests.count - 1
				: NONE,
		.pid = NONE,
		.first_ns = UNKNOWN,
		.latest_ns = UNKNOWN,
		.process = NONE,
		.settings = log->settings,
		.is_quoted = log->check.active,
	};
	for (size_t style = 0; style < STYLE_COUNT; style++)
		run->anonymous_threads[style] = NONE;
	return log->runs.count - 1;
}

void runs_free(struct log *log)
{
	vec_for_each(run, &log->runs) {
		vec_free(&run->calls);
		vec_free(&run->results);
		vec_free(&run->uses);
		vec_free(&run->survivors);
		for (size_t style = 0; style < STYLE_COUNT; style++)
			vec_free(&run->call_stacks[style]);
		map_free(&run->kernel_names);
		vec_free(&run->threads);
		map_free(&run->thread_by_id);
		map_free(&run->open_calls);
	}
	vec_free(&log->runs);
	map_free(&log->run_by_pid);
	map_free(&log->run_by_thread);
}

struct run *runs_current(struct log *log)
{
	if (!is_open(log, log->current))
		log->current = start_run(log);
	return &log->runs.at[log->current];
}

struct run *runs_open(struct log *log)
{
	return is_open(log, log->current) ? &log->runs.at[log->current] : NULL;
}

void runs_close(struct log *log)
{
	log->first_open = log->runs.count;
}

void runs_mark_gap(struct log *log)
{
	struct run *run = runs_current(log);

	run->has_gap = true;
	run->after_gap = run->calls.count;
}

/* Unified Runtime can log before the loader has started. */
static bool has_loader_started(const struct run *run)
{
	return run->version || run->has_table || run->calls.count > run->lines[STYLE_UR] ||
	       run->lines[STYLE_LOADER];
}

static bool is_over(const struct run *run)
{
	return run->is_replaced || run->has_table || run->is_torn_down;
}

/* Whether @event cannot belong to @run, which has had the lines of its thread or process so far. */
static bool begins_process(const struct run *run, const struct loader_event *event)
{
	if (event->kind == LOADER_VERSION)
		return has_loader_started(run);
	/* A process may well initialise again, so this counts only where no version line would. */
	return event->kind == LOADER_ENTRY && api_table[event->api].role == API_INIT &&
	       (run->has_table || (run->is_torn_down && event->style != STYLE_LOADER));
}

static uint32_t run_of_pid(struct log *log, uint32_t known)
{
	if (is_open(log, known))
		return known;
	return runs_current(log)->pid == NONE ? log->current : start_run(log);
}

/* A thread stays with its process while that lasts. A new one joins the newest process. */
static uint32_t run_of_thread(struct log *log, uint32_t known, bool is_result)
{
	uint32_t newest;

	runs_current(log);
	newest = log->runs.count - 1;
	if (!is_open(log, known) || (is_over(&log->runs.at[known]) && !is_result))
		return newest;
	return known;
}

struct run *runs_find(struct log *log, const struct loader_event *event)
{
	const struct log_prefix *prefix = &event->prefix;
	uint32_t *owner = NULL;
	struct run *run;

	if (prefix->pid != NONE) {
		owner = map_put(&log->run_by_pid, prefix->pid);
		log->current = run_of_pid(log, *owner);
	} else if (prefix->has_thread) {
		owner = map_put(&log->run_by_thread, prefix->thread);
		log->current = run_of_thread(log, *owner,
					     event->kind == LOADER_SUCCESS ||
						     event->kind == LOADER_FAILURE);
	}
	run = runs_current(log);
	if (begins_process(run, event)) {
		run->is_replaced = !owner || *owner == log->current;
		log->current = start_run(log);
		run = vec_last(&log->runs);
	}
	if (event->kind == LOADER_VERSION)
		run->has_gap = false;
	if (owner)
		*owner = log->current;
	run->pid_is_rank |= prefix->pid_is_rank;
	if (prefix->pid != NONE)
		run->pid = prefix->pid;
	else if (prefix->has_thread)
		run->overlaps_to = log->runs.count - 1;
	return run;
}
