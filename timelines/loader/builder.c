/* The builder for loader logs: collects the events, then runs the passes over each process. */
#include "base/units.h"
#include "timelines/loader/log.h"

/* How far apart the calls of a process without times are put. */
#define ORDER_STEP_NS NS_PER_US

/* A step that was cancelled or timed out leaves its test, command and process unfinished. */
static void begin_step(struct log *log)
{
	check_end(log);
	runs_close(log);
	log->in_test = log->in_suite = false;
	log->test_hint = log->abort = 0;
	log->first_of_step = log->runs.count;
}

static void add_ci_event(struct log *log, const struct loader_event *event)
{
	if (event->kind == CI_STEP) {
		begin_step(log);
	} else if (event->kind == CI_CLOCK) {
		log->has_clock_stamps = true;
	} else {
		if (log->columns && log->columns != event->hash)
			begin_step(log);
		log->columns = event->hash;
	}
}

/* Any line of lit's ends the output of the command before it. */
static void add_lit_event(struct log *log, const struct loader_event *event)
{
	if (event->kind == LIT_BOX_CUT)
		runs_mark_gap(log);
	log->check.quoting = 0;
	check_end(log);
	runs_close(log);
	lit_add(log, event);
}

static void add_event(struct log *log, const struct loader_event *event)
{
	if (event->kind < CI_STEP)
		check_add_program_line(log, event);
	else if (event->kind < PROGRAM_ABORT)
		add_ci_event(log, event);
	else if (event->kind < LIT_START)
		lit_add_last_words(log, event);
	else if (event->kind < CHECK_COMPLAINT)
		add_lit_event(log, event);
	else
		check_add(log, event);
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	struct log *log = state;

	log->store = build->store;
	log->lines_before = build->lines_before;
	for (size_t i = 0; i < count; i++)
		add_event(log, (const struct loader_event *)events + i);
	if (log->runs.count > MAX_PROCESSES)
		return error_set(build->error, "has more than %s processes, which is the limit",
				 units_count(MAX_PROCESSES).text);
	return 0;
}

/* One line that merely looks like a call, perhaps in a message about one, makes no trace. */
static enum call_style best_style(const struct run *run)
{
	if (run->lines[STYLE_LOADER])
		return STYLE_LOADER;
	if (run->entries[STYLE_SYCL_TRACE])
		return STYLE_SYCL_TRACE;
	if (run->entries[STYLE_ARROW])
		return STYLE_ARROW;
	if (run->lines[STYLE_UNPREFIXED] > 1)
		return STYLE_UNPREFIXED;
	return run->lines[STYLE_ARROW] && run->lines[STYLE_UR] ? STYLE_ARROW : STYLE_UR;
}

static bool has_trace(const struct run *run)
{
	return run->lines[run->style] || run->has_table;
}

static bool has_start(const struct run *run)
{
	if (run->version)
		return true;
	vec_for_each(call, &run->calls)
		if (call->style == run->style)
			return api_table[call->api].role == API_INIT || run->style == STYLE_UR;
	return true;
}

/* Returns whether any of the runs has something to show. */
static bool judge_runs(struct log *log)
{
	size_t mixed_until = 0;
	bool any = false;

	vec_for_each(run, &log->runs) {
		size_t index = (size_t)(run - log->runs.at);

		if (run->overlaps_to > index)
			mixed_until = max_size(mixed_until, run->overlaps_to + 1);
		run->is_mixed = index < mixed_until;
		run->style = best_style(run);
		run->is_fragment = run->has_gap || run->is_cut || !has_start(run);
		any |= has_trace(run);
	}
	return any;
}

/* A log whose driver or layer failed to load has no calls, and that is the finding. */
static bool explains_no_calls(const struct log *log)
{
	vec_for_each(note, &log->notes)
		if (note->kind == FINDING_LOAD_FAILED || note->kind == FINDING_NO_DRIVER)
			return true;
	return false;
}

/* Other tools also say that a command failed, so a test counts only if something names it. */
static bool has_tests(const struct log *log)
{
	vec_for_each(test, &log->tests)
		if (test->name)
			return true;
	vec_for_each(suite, &log->suites)
		if (suite->announced != UNKNOWN)
			return true;
	return false;
}

static void add_source(struct log *log, const char *path)
{
	static const char *const clocks[] = { "times in seconds", "times in ms", "times in µs",
					      "times in ns" };
	struct store *store = log->store;
	const char *clock = log->is_timed ? clocks[(log->fraction_digits + 2) / 3] : "no times";
	name_t version = 0;
	bool differ = false;

	vec_for_each(run, &log->runs) {
		differ |= version && run->version && run->version != version;
		version = version ? version : run->version;
	}
	log->source = store_add_source(store, path, "ze-loader", log->clock);
	vec_last(&store->sources)->capabilities.shows_every_call = true;
	vec_last(&store->sources)->untimed = !log->is_timed;
	vec_last(&store->sources)->variant =
		version ? names_printf(&store->names, "loader %s%s, %s",
				       store_string(store, version), differ ? " and others" : "",
				       clock)
			: store_name(store, clock);
}

/* Names do not depend on the file's, so that the processes of two logs can be compared. */
static void add_process(struct log *log, struct run *run)
{
	struct store *store = log->store;
	struct test *test = run->test == NONE ? NULL : &log->tests.at[run->test];
	int64_t id = run->pid == NONE ? UNKNOWN : (int64_t)run->pid;
	name_t name;

	if (!test && run->pid_is_rank)
		name = names_printf(&store->names, "rank %u", run->pid);
	else if (!test)
		name = names_printf(&store->names, "process %zu", store->processes.count + 1);
	else if (!test->process_count++)
		name = test->name;
	else
		name = names_printf(&store->names, "%s, process %u",
				    store_string(store, test->name), test->process_count);
	run->process =
		store_add_process(store, run->pid_is_rank ? (struct process){ name, UNKNOWN, id }
							  : (struct process){ name, id, UNKNOWN });
}

/* Calls before a run's first time take that time. A run with no times follows the run before. */
static void place_untimed(struct run *run, int64_t free_ns)
{
	run->end_ns = run->first_ns == UNKNOWN ? free_ns : run->first_ns;
	vec_for_each(call, &run->calls) {
		if (call->start_ns != UNKNOWN)
			break;
		call->start_ns = run->end_ns;
		if (run->first_ns == UNKNOWN)
			run->end_ns = add_saturating(run->end_ns, ORDER_STEP_NS);
	}
}

static int64_t first_time_ns(const struct log *log)
{
	vec_for_each(run, &log->runs)
		if (run->first_ns != UNKNOWN)
			return run->first_ns;
	return 0;
}

static void place_run(struct log *log, struct run *run)
{
	struct store *store = log->store;

	calls_place(log, run);
	if (run->lines[STYLE_UR])
		runtime_edges_add(log, run);
	leaks_report(log, run, objects_place(log, run));
	advise_on_fragment(log, run);
	finding_state(store, FINDING_CUT_INPUT, run->is_cut, NONE,
		      "The log of %s ends in the middle of a line.", run_name(log, run));
	finding_state(store, FINDING_UNREADABLE_RECORDS, run->damaged_lines, NONE,
		      "Some of the loader's lines stop short, and were read as far as they go.");
	finding_count(store, FINDING_MIXED_PROCESSES, run->is_mixed);
}

/* A trace in another format can be cut down by FileCheck or lit too. */
static void report_other_fragments(const struct build *build, const struct log *log)
{
	vec_for_each(run, &log->runs)
		finding_state(build->store, FINDING_FRAGMENT,
			      run->has_gap && build->active.count > 1, NONE,
			      "%s holds only the lines that FileCheck or lit chose to show.",
			      build->path);
}

static int finish(struct build *build, void *state)
{
	struct log *log = state;
	int64_t free_ns;

	check_end(log);
	if (judge_runs(log) || explains_no_calls(log)) {
		add_source(log, build->path);
	} else {
		report_other_fragments(build, log);
		if (!has_tests(log))
			return 0;
		log->source = store_add_source(log->store, build->path, "lit", CLOCK_KIND_NONE);
		vec_last(&log->store->sources)->untimed = true;
	}
	vec_for_each(test, &log->tests)
		if (!test->name)
			test->name = store_name(log->store, "unnamed test");
	free_ns = first_time_ns(log);
	vec_for_each(run, &log->runs) {
		if (!has_trace(run)) {
			run->calls.count = 0;
			continue;
		}
		add_process(log, run);
		place_untimed(run, free_ns);
		place_run(log, run);
		free_ns = run->end_ns;
	}
	tests_report(log);
	vec_for_each(note, &log->notes)
		finding_state(log->store, note->kind, 1, NONE, "%s",
			      store_string(log->store, note->statement));
	return 0;
}

static void release(void *state)
{
	struct log *log = state;

	runs_free(log);
	check_free(&log->check);
	vec_free(&log->tests);
	vec_free(&log->suites);
	map_free(&log->test_by_name);
	vec_free(&log->notes);
	argument_cache_free(&log->argument_cache);
}

const struct builder loader_builder = {
	sizeof(struct loader_event), sizeof(struct log), add, finish, release,
};
