/* Follows a run of lit: its tests, their commands, and the lists and totals at its end. */
#include "store/errors.h"
#include "timelines/loader/log.h"

/* The headings of lit's closing lists. Those before 2020 come second. */
static const struct {
	const char *label;
	const char *status;
} groups[] = {
	{ "Failed", "FAIL" },
	{ "Failing", "FAIL" },
	{ "Timed Out", "TIMEOUT" },
	{ "Unresolved", "UNRESOLVED" },
	{ "Unexpectedly Passed", "XPASS" },
	{ "Unexpected Passing", "XPASS" },
	{ "Expectedly Failed", "XFAIL" },
	{ "Expected Failing", "XFAIL" },
	{ "Passed", "PASS" },
	{ "Passed With Retry", "FLAKYPASS" },
	{ "Unsupported", "UNSUPPORTED" },
	{ "Skipped", "SKIPPED" },
	{ "Excluded", "EXCLUDED" },
};

bool test_has_failed(const struct log *log, const struct test *test)
{
	return errors_test_failed(store_string(log->store, test->status));
}

bool test_has_passed(const struct log *log, const struct test *test)
{
	const char *status = store_string(log->store, test->status);

	return !strcmp(status, "PASS") || !strcmp(status, "FLAKYPASS") || !strcmp(status, "XFAIL");
}

struct text test_path(struct text name)
{
	const char *separator = text_find(name, TEXT(" :: "));

	return separator ? text_between(separator + strlen(" :: "), text_end(name)) : name;
}

struct run_list test_runs(const struct log *log, const struct test *test)
{
	size_t end = test->first_run;

	while (end < log->runs.count && log->runs.at[end].test == test - log->tests.at)
		end++;
	return (struct run_list){ end > test->first_run ? &log->runs.at[test->first_run] : NULL,
				  end - test->first_run };
}

static struct suite *begin_suite(struct log *log)
{
	*vec_push(&log->suites) = (struct suite){ .first_test = log->tests.count,
						  .announced = UNKNOWN,
						  .passes = UNKNOWN,
						  .workers = 1 };
	log->in_suite = true;
	log->in_test = false;
	return vec_last(&log->suites);
}

/* An excerpt, or the output of lit -q, has no line that begins the run. */
static struct suite *current_suite(struct log *log)
{
	return log->in_suite ? vec_last(&log->suites) : begin_suite(log);
}

static struct test *add_test(struct log *log, name_t name, name_t status)
{
	current_suite(log);
	*vec_push(&log->tests) = (struct test){ .name = name,
						.status = status,
						.suite = log->suites.count - 1,
						.first_run = log->runs.count };
	return vec_last(&log->tests);
}

static struct test *begin_test(struct log *log, name_t name, name_t status)
{
	struct test *test;

	if (current_suite(log)->is_finished)
		begin_suite(log);
	test = add_test(log, name, status);
	log->in_test = true;
	return test;
}

/* Unless lit shows the output of a test that passed, the lines after it are another program's. */
bool test_owns_output(const struct log *log, const struct test *test)
{
	return test->has_output || test_has_failed(log, test);
}

static struct test *current_test(struct log *log)
{
	return log->in_test && test_owns_output(log, vec_last(&log->tests)) ? vec_last(&log->tests)
									    : NULL;
}

struct test *lit_failing_test(struct log *log)
{
	struct test *test = current_test(log);

	if (test)
		return test;
	test = begin_test(log, log->test_hint, store_name(log->store, "FAIL"));
	/* The output of the command that failed comes before lit says so. */
	if (log->runs.count > log->first_of_step && vec_last(&log->runs)->test == NONE)
		log->runs.at[--test->first_run].test = log->tests.count - 1;
	test->abort = log->abort;
	return test;
}

static void announce_test(struct log *log, const struct loader_event *event)
{
	name_t name = log_name(log, event->name);
	bool is_heading = !event->detail.length;
	struct test *test;

	if (is_heading && log->in_test && vec_last(&log->tests)->name == name)
		return;
	test = begin_test(log, name,
			  is_heading ? store_name(log->store, "FAIL")
				     : log_name(log, event->detail));
	test->is_announced = true;
	test->position = event->number;
	test->attempts = (int64_t)event->size;
	log->abort = 0;
}

static void begin_list(struct log *log, struct text label)
{
	struct suite *suite = current_suite(log);

	log->in_test = false;
	log->list_status = 0;
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (text_equal(label, text_of(groups[i].label)))
			log->list_status = store_name(log->store, groups[i].status);
	if (suite->is_finished)
		begin_suite(log);
	for (; log->indexed_tests < log->tests.count; log->indexed_tests++)
		*map_put(&log->test_by_name, log->tests.at[log->indexed_tests].name) =
			log->indexed_tests;
}

/* The test of this run of lit that is called @name so far, and that no list has had yet. */
static struct test *find_unlisted(struct log *log, struct text name)
{
	uint32_t index = map_get(&log->test_by_name, log_name(log, name));

	if (index == NONE || index < current_suite(log)->first_test ||
	    log->tests.at[index].is_listed)
		return NULL;
	return &log->tests.at[index];
}

/* The list gives the whole name of a test that was known only by its path or its file. */
static void add_listed(struct log *log, struct text name)
{
	struct text path = test_path(name);
	const char *slash = memrchr(path.at, '/', path.length);
	struct test *test = find_unlisted(log, name);

	if (!log->list_status)
		return;
	if (!test)
		test = find_unlisted(log, path);
	if (!test && slash)
		test = find_unlisted(log, text_between(slash + 1, text_end(path)));
	if (!test)
		test = add_test(log, 0, 0);
	test->name = log_name(log, name);
	test->status = log->list_status;
	test->is_announced = test->is_listed = true;
}

static void add_complaint(struct log *log, const struct loader_event *event)
{
	struct test *test;

	/* Here lit only repeats that FileCheck failed. */
	if (!log->in_test && log->runs.count > log->first_of_step &&
	    vec_last(&log->runs)->is_quoted)
		return;
	test = lit_failing_test(log);
	/* In a pipeline, the first command to fail is the cause. A timeout kills it first. */
	if (event->kind == LIT_TIMEOUT ? !test->has_timed_out : !test->has_failed_command) {
		test->exit = log_name(log, event->detail);
		test->exit_is_filechecks = event->kind != LIT_TIMEOUT && test->complaint;
	}
	test->has_failed_command = true;
	test->has_timed_out |= event->kind == LIT_TIMEOUT;
}

static void add_command(struct log *log, const struct loader_event *event)
{
	name_t hint = event->name.length ? log_name(log, event->name) : 0;

	if (text_find(event->detail, TEXT("ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT=1")))
		log->settings.prints_successes = true;
	if (text_find(event->detail, TEXT("-dump-input-filter=all")))
		log->settings.dumps_all_input = true;
	/* Where lit's announcements are missing, another test's program ends the last test. */
	if (hint && log->in_test && !vec_last(&log->tests)->is_announced && hint != log->test_hint)
		log->in_test = false;
	log->test_hint = hint ? hint : log->test_hint;
}

/* lit stops at the first RUN line that fails, so whatever went wrong before was meant to. */
static void begin_run_line(struct log *log)
{
	struct test *test = current_test(log);

	log->abort = 0;
	log->settings = (struct settings){ 0 };
	if (test && test->is_announced && !test->has_timed_out) {
		test->abort = test->exit = 0;
		test->has_failed_command = false;
	}
}

void lit_add_last_words(struct log *log, const struct loader_event *event)
{
	struct store *store = log->store;
	struct test *test = current_test(log);
	name_t *abort = test ? &test->abort : &log->abort;
	name_t text = log_name(log, event->detail);

	if (event->kind == PROGRAM_LOST_DEVICE) {
		if (test)
			test->mentions_lost_device = true;
	} else if (event->kind == PROGRAM_ABORT) {
		log->awaits_exception_text = !test || !test->abort;
		if (log->awaits_exception_text)
			*abort = text;
	} else if (log->awaits_exception_text && *abort) {
		log->awaits_exception_text = false;
		*abort = names_printf(&store->names, "%s: %s", store_string(store, *abort),
				      store_string(store, text));
	}
	if (!test && runs_open(log))
		runs_open(log)->abort = log->abort;
}

void lit_add(struct log *log, const struct loader_event *event)
{
	struct suite *suite;

	if (log->in_test && event->kind >= LIT_OUTPUT)
		vec_last(&log->tests)->has_output = true;
	switch (event->kind) {
	case LIT_START:
		suite = begin_suite(log);
		suite->announced = event->number;
		suite->workers = max_i64((int64_t)event->size, 1);
		break;
	case LIT_TEST:
		announce_test(log, event);
		break;
	case LIT_TEST_END:
		log->in_test = false;
		break;
	case LIT_LIST:
		begin_list(log, event->detail);
		break;
	case LIT_LISTED:
		add_listed(log, event->name);
		break;
	case LIT_FINISH:
		current_suite(log)->is_finished = true;
		log->in_test = false;
		break;
	case LIT_PASSES:
		suite = current_suite(log);
		if (suite->is_finished)
			suite->passes = add_saturating(max_i64(suite->passes, 0), event->number);
		break;
	case LIT_OUTPUT:
		if (log->in_test && event->detail.length)
			vec_last(&log->tests)->exit_code = log_name(log, event->detail);
		break;
	case LIT_RUN_LINE:
		begin_run_line(log);
		add_command(log, event);
		break;
	case LIT_COMMAND:
		add_command(log, event);
		break;
	case LIT_COMPLAINT:
	case LIT_TIMEOUT:
		add_complaint(log, event);
		break;
	default:
		break;
	}
}
