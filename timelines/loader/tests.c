/* The summary's table of lit tests, and for each failure a finding that says how far it got. */
#include <inttypes.h>

#include "base/sink.h"
#include "base/units.h"
#include "timelines/loader/log.h"

/* Enough to tell failures apart, and few enough that repeats of one look the same. */
#define LAST_CALLS 3

static const struct column test_columns[] = {
	{ "name", "Test", COLUMN_TEXT },
	{ "status", "Status", COLUMN_TEXT },
	{ "calls", "Calls", COLUMN_COUNT },
	{ "complaint", "Complaint", COLUMN_TEXT, .is_prose = true },
	{ "last_calls", NULL, COLUMN_TEXT },
	{ "error", NULL, COLUMN_TEXT },
	{ "expected", "Expected", COLUMN_TEXT, .is_prose = true },
	{ "path", NULL, COLUMN_TEXT },
	{ "suite", NULL, COLUMN_TEXT },
	{ "attempts", NULL, COLUMN_COUNT },
	{ "assertion", NULL, COLUMN_TEXT },
	{ "exit", NULL, COLUMN_TEXT },
	{ "check", NULL, COLUMN_TEXT },
	{ "victim_of", NULL, COLUMN_TEXT },
	{ "work", NULL, COLUMN_WORK },
};

static const struct table_kind tests_table = {
	"tests", "Tests", TABLE_COLUMNS(test_columns), .brief_rows = 8, .topic = TOPIC_TESTS,
};

static const struct column suite_columns[] = {
	{ "tests", "Tests", COLUMN_COUNT },   { "failed", "Failed", COLUMN_COUNT },
	{ "passed", "Passed", COLUMN_COUNT }, { "unnamed_passes", NULL, COLUMN_COUNT },
	{ "unnamed", NULL, COLUMN_COUNT }, /* if the run finished; none of them failed */
};

static const struct table_kind suites_table = {
	"test_runs",
	"Runs of lit",
	TABLE_COLUMNS(suite_columns),
	.brief_rows = 4,
};

struct outcome {
	int64_t calls;
	name_t last_calls;
	name_t error;
	uint32_t work; /* the last call, or the one before matching stopped; or NONE */
};

static name_t join_names(struct store *store, const name_t *ring, int64_t count)
{
	struct sink list = sink_to(SINK_MEMORY);
	name_t joined;

	for (int64_t i = max_i64(count - LAST_CALLS, 0); i < count; i++)
		sink_printf(&list, "%s%s", list.bytes.count ? ", " : "",
			    store_string(store, ring[i % LAST_CALLS]));
	joined = names_add(&store->names, sink_contents(&list));
	sink_free(&list);
	return joined;
}

static struct outcome outcome_of(struct log *log, const struct test *test)
{
	struct store *store = log->store;
	struct outcome outcome = { .work = NONE };
	struct run_list runs = test_runs(log, test);
	name_t ring[LAST_CALLS] = { 0 };
	int64_t distinct = 0;

	vec_for_each(run, &runs) {
		if (!outcome.error && run->first_failure)
			outcome.error = names_printf(
				&store->names, "%s: %s",
				store_string(store, run->calls.at[run->first_failure->call].name),
				store_string(store, run->first_failure->name));
		vec_for_each(call, &run->calls) {
			if (!call_is_counted(call))
				continue;
			/* A poll that repeats counts once, or no two runs would end alike. */
			if (!distinct || ring[(distinct - 1) % LAST_CALLS] != call->name)
				ring[distinct++ % LAST_CALLS] = call->name;
			outcome.calls++;
			outcome.work = call->work;
		}
	}
	outcome.last_calls = join_names(store, ring, distinct);
	return outcome;
}

/* Marks the last call before the stop, or else the first after it. Returns the former, or NULL. */
static const struct call *mark_stop(struct log *log, const struct test *test)
{
	const struct run *run = &log->runs.at[test->stop_run];
	const struct call *before = NULL, *nearest = NULL;
	struct store *store = log->store;

	vec_for_each(call, &run->calls) {
		if (!call_is_counted(call))
			continue;
		if (call - run->calls.at < test->stop_call)
			before = nearest = call;
		else if (!nearest)
			nearest = call;
	}
	if (nearest)
		store_add_mark(store, store->works.at[nearest->work].track, nearest->start_ns,
			       names_printf(&store->names,
					    "Matching stopped at input line %" PRId64,
					    test->stop_line),
			       FINDING_FAILED_TEST);
	return before;
}

static void report_failure(struct log *log, const struct test *test, struct outcome *outcome)
{
	struct store *store = log->store;
	struct sink text = sink_to(SINK_MEMORY);
	name_t complaint = complaint_whole(log, test);

	sink_printf(&text, "%s: %s", store_string(store, test->status),
		    store_string(store, test->name));
	if (complaint)
		sink_printf(&text, ": %s", store_string(store, complaint));
	if (test->pattern)
		sink_printf(&text, ", for \"%s\"", store_string(store, test->pattern));
	if (test->stop_line) {
		const struct call *before = mark_stop(log, test);

		sink_printf(&text, ". Matching stopped at input line %" PRId64, test->stop_line);
		if (before) {
			sink_printf(&text, ", after %s", store_string(store, before->name));
			outcome->work = before->work;
		}
	}
	if (outcome->calls)
		sink_printf(&text, ". The last calls in the log: %s",
			    store_string(store, outcome->last_calls));
	if (test->victim_of)
		sink_printf(&text, ". It probably failed because %s had lost the device",
			    store_string(store, test->victim_of));
	text.bytes.count -= *vec_last(&text.bytes) == '.';
	sink_char(&text, '\0');
	finding_state(store, FINDING_FAILED_TEST, 1, outcome->work, "%s.", text.bytes.at);
	sink_free(&text);
}

static void add_row(struct log *log, const struct test *test)
{
	struct outcome outcome = outcome_of(log, test);
	struct text name = names_text(&log->store->names, test->name), path = test_path(name);
	struct text suite = { name.at,
			      path.at == name.at ? 0 : name.length - path.length - strlen(" :: ") };
	/* What a test that is expected to fail complains of is no complaint. */
	const struct test *failure = test_has_failed(log, test) ? test : &(struct test){ 0 };

	if (failure == test)
		report_failure(log, test, &outcome);
	table_add(store_table(log->store, &tests_table), { .name = test->name },
		  { .name = test->status }, { .integer = outcome.calls },
		  { .name = complaint_whole(log, failure) }, { .name = outcome.last_calls },
		  { .name = outcome.error }, { .name = failure->pattern },
		  { .name = log_name(log, path) }, { .name = log_name(log, suite) },
		  { .integer = test->attempts ? test->attempts : UNKNOWN },
		  { .name = failure->abort }, { .name = complaint_exit(log, failure) },
		  { .name = failure->complaint }, { .name = test->victim_of },
		  { .integer = outcome.work == NONE ? UNKNOWN : (int64_t)outcome.work });
}

/* With -s or -q, lit names no test that passes, but its totals count them. */
static void add_suite(struct log *log, const struct suite *suite)
{
	int64_t named = 0, failed = 0, passed = 0, unnamed = 0;

	for (size_t i = suite->first_test;
	     i < log->tests.count && log->tests.at[i].suite == suite - log->suites.at; i++) {
		named++;
		failed += test_has_failed(log, &log->tests.at[i]);
		passed += test_has_passed(log, &log->tests.at[i]);
	}
	if (suite->passes != UNKNOWN)
		unnamed = max_i64(suite->passes - passed, 0);
	if (suite->announced == UNKNOWN && !unnamed)
		return;
	table_add(store_table(log->store, &suites_table), { .integer = suite->announced },
		  { .integer = failed }, { .integer = passed + unnamed }, { .integer = unnamed },
		  { .integer = suite->is_finished && suite->announced >= named
				       ? suite->announced - named
				       : UNKNOWN });
	finding_state(
		log->store, FINDING_UNFINISHED_TESTS,
		!suite->is_finished && named < suite->announced, NONE,
		"The log names %s of the %s tests that lit began, and stops before its totals.",
		units_count(named).text, units_count(suite->announced).text);
}

void tests_report(struct log *log)
{
	complaints_find_victims(log);
	vec_for_each(suite, &log->suites)
		add_suite(log, suite);
	/* The failures go first, since a suite has thousands of tests. */
	vec_for_each(test, &log->tests)
		if (test_has_failed(log, test))
			add_row(log, test);
	vec_for_each(test, &log->tests)
		if (!test_has_failed(log, test))
			add_row(log, test);
}
