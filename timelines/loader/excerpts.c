/*
 * Follows lit's tests and commands, and FileCheck's quoting. FileCheck quotes some lines in its
 * notes and again in its dump, so a quote is held back until the dump shows whether it is needed.
 */
#include <inttypes.h>

#include "timelines/loader/log.h"

static void begin_test(struct log *log, name_t name, name_t status, bool is_announced)
{
	*vec_push(&log->tests) = (struct test){
		.name = name,
		.status = status,
		.is_announced = is_announced,
		.first_run = log->runs.count,
	};
	log->in_test = true;
}

/* An excerpt may lack the line with which lit announces a test. It has failed if this is asked. */
static struct test *failing_test(struct log *log)
{
	if (!log->in_test) {
		begin_test(log, log->test_hint, store_name(log->store, "FAIL"), false);
		/* The output of the command that failed comes before lit says so. */
		if (log->runs.count > log->first_of_step && vec_last(&log->runs)->test == NONE)
			log->runs.at[--vec_last(&log->tests)->first_run].test =
				log->tests.count - 1;
	}
	return vec_last(&log->tests);
}

static void place_stop(struct log *log, int64_t line)
{
	struct run *run = runs_current(log);
	struct test *test = vec_last(&log->tests);

	test->stop_line = line;
	test->stop_run = log->current;
	test->stop_call = run->calls.count;
	log->check.noted_line = 0;
}

static void enter_line(struct log *log, int64_t line)
{
	struct check *check = &log->check;

	if (check->noted_line && line > check->noted_line)
		place_stop(log, check->noted_line);
	if (line != check->line && line != check->line + 1)
		runs_mark_gap(log);
	check->line = line;
}

/* Passes on the quotes of the lines before @line, and drops those of @line itself. */
static void release_quotes(struct log *log, int64_t line)
{
	struct check *check = &log->check;

	if (!check->next)
		keyed_sort(&check->order);
	for (; check->next < check->order.count && check->order.at[check->next].key <= line;
	     check->next++) {
		const struct keyed *quote = &check->order.at[check->next];

		if (quote->key == line)
			continue;
		enter_line(log, quote->key);
		log_collect(log, &check->quotes.at[quote->index]);
	}
}

/* @whole says that the dump went on to the end of the input. */
static void end_check(struct log *log, bool whole)
{
	struct check *check = &log->check;

	if (!check->active)
		return;
	release_quotes(log, INT64_MAX);
	if (check->noted_line)
		place_stop(log, check->noted_line);
	if (!whole)
		runs_mark_gap(log);
	runs_close(log);
	check_free(check);
	if (log->in_test && !vec_last(&log->tests)->is_announced)
		log->in_test = false;
}

void check_free(struct check *check)
{
	vec_free(&check->quotes);
	vec_free(&check->order);
	map_free(&check->quoted_lines);
	*check = (struct check){ 0 };
}

void excerpts_end_check(struct log *log)
{
	end_check(log, false);
}

static void begin_check(struct log *log)
{
	if (log->check.in_dump)
		excerpts_end_check(log);
	if (log->check.active)
		return;
	runs_close(log);
	log->check.active = true;
	runs_current(log);
}

/* The part of a check file's path that lit would call the test by, as far as that can be told. */
static name_t test_name_from(struct log *log, struct text path)
{
	char *copy = xstrdup(store_string(log->store, log_name(log, path))), *name;
	name_t interned;

	for (char *at = copy; (at = strchr(at, '\\'));)
		*at = '/';
	if ((name = strstr(copy, "/test-e2e/")))
		name += strlen("/test-e2e/");
	else
		name = basename(copy);
	interned = store_name(log->store, name);
	free(copy);
	return interned;
}

static void add_complaint(struct log *log, const struct loader_event *event)
{
	struct store *store = log->store;
	name_t message = log_name(log, event->detail), file = 0;
	struct test *test = failing_test(log);

	log->check.wants_pattern = !test->complaint;
	if (test->complaint)
		return;
	log->check.gave_complaint = true;
	if (event->name.length && !text_equal(event->name, TEXT("command line")))
		file = test_name_from(log, event->name);
	test->complaint = !file ? message
				: names_printf(&store->names, "%s:%" PRId64 ": %s",
					       basename(store_string(store, file)), event->number,
					       store_string(store, message));
	if (file && !test->is_announced)
		test->name = file;
}

static void add_note(struct log *log, int64_t line)
{
	struct check *check = &log->check;
	uint32_t *seen = map_put(&check->quoted_lines, (uint64_t)line);

	if (check->gave_complaint && !check->has_note) {
		check->has_note = true;
		check->noted_line = line;
	}
	check->quoting = *seen == NONE ? line : REPEATED_QUOTE;
	*seen = 0;
}

/* The event's text is gone once its chunk is, so the copy points into the store's names. */
static void hold_quote(struct log *log, const struct loader_event *event)
{
	struct check *check = &log->check;
	struct loader_event *copy;

	if (check->quoting == REPEATED_QUOTE)
		return;
	keyed_add(&check->order, check->quoting, check->quotes.count);
	copy = vec_push(&check->quotes);
	*copy = *event;
	copy->name = names_text(&log->store->names, log_name(log, event->name));
	copy->detail = names_text(&log->store->names, log_name(log, event->detail));
}

static void add_dump_event(struct log *log, const struct loader_event *event)
{
	struct check *check = &log->check;

	if (!check->active)
		begin_check(log);
	check->in_dump = true;
	if (event->kind == CHECK_DUMP_LINE) {
		release_quotes(log, event->number);
		enter_line(log, event->number);
	} else if (event->kind == CHECK_DUMP_GAP) {
		runs_mark_gap(log);
	} else if (event->kind == CHECK_DUMP_END) {
		end_check(log, true);
	} else if (!check->has_error_mark) {
		check->has_error_mark = true;
		add_complaint(log, event);
		if (check->gave_complaint)
			place_stop(log, check->line);
	}
}

static void add_test(struct log *log, const struct loader_event *event)
{
	name_t name = log_name(log, event->name);

	if (event->detail.length)
		begin_test(log, name, log_name(log, event->detail), true);
	else if (!log->in_test || vec_last(&log->tests)->name != name)
		begin_test(log, name, store_name(log->store, "FAIL"), true);
}

/* "Exit Code" heads a test's output, and the line after the command that failed says more. */
static void add_lit_complaint(struct log *log, struct text complaint)
{
	bool is_heading = text_starts_with(complaint, TEXT("Exit Code"));
	struct test *test;

	/* Here lit only repeats that FileCheck failed, or the line is some other tool's. */
	if (!log->in_test && (is_heading || (log->runs.count > log->first_of_step &&
					     vec_last(&log->runs)->is_quoted)))
		return;
	test = failing_test(log);
	if (!test->lit_complaint ||
	    text_starts_with(names_text(&log->store->names, test->lit_complaint),
			     TEXT("Exit Code")))
		test->lit_complaint = log_name(log, complaint);
}

/* Where lit's announcements are missing, another test's program shows that the last test is over.
 */
static void add_hint(struct log *log, name_t name)
{
	if (log->in_test && !vec_last(&log->tests)->is_announced && name != log->test_hint)
		log->in_test = false;
	log->test_hint = name;
}

static void add_lit_event(struct log *log, const struct loader_event *event)
{
	if (event->kind == LIT_BOX_CUT)
		runs_mark_gap(log);
	excerpts_end_check(log);
	runs_close(log);
	if (event->kind == LIT_TEST)
		add_test(log, event);
	else if (event->kind == LIT_TEST_END)
		log->in_test = false;
	else if (event->kind == LIT_COMMAND && event->name.length)
		add_hint(log, log_name(log, event->name));
	else if (event->kind == LIT_COMPLAINT)
		add_lit_complaint(log, event->detail);
}

/* A step that was cancelled or timed out leaves its test, command and process unfinished. */
static void begin_step(struct log *log)
{
	excerpts_end_check(log);
	runs_close(log);
	log->in_test = false;
	log->test_hint = 0;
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

void excerpts_add(struct log *log, const struct loader_event *event)
{
	struct check *check = &log->check;

	if (event->kind < CI_STEP) {
		if (check->quoting) {
			hold_quote(log, event);
			return;
		}
		if (check->active && !check->in_dump)
			excerpts_end_check(log);
		log_collect(log, event);
		return;
	}
	if (event->kind < LIT_TEST) {
		add_ci_event(log, event);
		return;
	}
	check->quoting = 0;
	if (event->kind < CHECK_COMPLAINT) {
		add_lit_event(log, event);
	} else if (event->kind >= CHECK_DUMP_LINE) {
		add_dump_event(log, event);
	} else if (event->kind == CHECK_COMPLAINT) {
		begin_check(log);
		add_complaint(log, event);
	} else if (event->kind == CHECK_NOTE) {
		begin_check(log);
		add_note(log, event->number);
	} else if (event->kind == CHECK_PATTERN && check->wants_pattern) {
		vec_last(&log->tests)->pattern = log_name(log, event->detail);
		check->wants_pattern = false;
	}
}
