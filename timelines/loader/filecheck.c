/*
 * Follows FileCheck's quoting. FileCheck quotes some lines in its notes and again in its dump, so a
 * quote is held back until the dump shows whether it is needed.
 */
#include <inttypes.h>

#include "timelines/loader/log.h"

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
		log_collect(log, &check->quotes.at[quote->index],
			    check->quotes.at[quote->index].line);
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

void check_end(struct log *log)
{
	end_check(log, false);
}

static void begin_check(struct log *log)
{
	if (log->check.in_dump)
		check_end(log);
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
	struct test *test = lit_failing_test(log);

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
	copy->line += log->lines_before;
	copy->name = names_text(&log->store->names, log_name(log, event->name));
	copy->arguments = names_text(&log->store->names, log_name(log, event->arguments));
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

void check_add_program_line(struct log *log, const struct loader_event *event)
{
	if (log->check.quoting) {
		hold_quote(log, event);
		return;
	}
	if (log->check.active && !log->check.in_dump)
		check_end(log);
	log_collect(log, event, log->lines_before + event->line);
}

void check_add(struct log *log, const struct loader_event *event)
{
	struct check *check = &log->check;

	check->quoting = 0;
	if (event->kind >= CHECK_DUMP_LINE) {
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
