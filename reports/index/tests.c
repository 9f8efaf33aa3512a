#include "reports/index/tests.h"

#include "base/sink.h"
#include "store/saved.h"

/* A flake that fails half its runs fails this many in a row once in 32 times. */
#define FAILURES_TO_BE_BROKEN 5
/* A shorter streak of failures, or fewer passes since, may as well be a flake's. */
#define FAILURES_TO_BE_FIXED 3
#define PASSES_TO_BE_FIXED 2

/* One test's results in one CI job. */
struct streaks {
	int64_t failures;
	int64_t failing_streaks;
	int64_t last_length; /* of the latest streak, of either kind */
	bool is_failing;
};

struct result_counts {
	int64_t runs;
	int64_t failures;
	int64_t retried;
	int64_t presumed;
	int64_t victim;
	const struct test_result *first_failure; /* or NULL */
	const struct test_result *last_failure;
};

static struct result_counts count_results(const struct test_history *test)
{
	struct result_counts counts = { 0 };

	vec_for_each(at, &test->results) {
		counts.runs += at->result != RESULT_VICTIM;
		counts.victim += at->result == RESULT_VICTIM;
		counts.retried += at->result == RESULT_RETRIED;
		counts.presumed += at->result == RESULT_PRESUMED;
		if (at->result != RESULT_FAILED)
			continue;
		counts.last_failure = at;
		if (!counts.failures++)
			counts.first_failure = counts.last_failure;
	}
	return counts;
}

static void extend(struct streaks *streaks, bool failed)
{
	if (failed != streaks->is_failing)
		streaks->last_length = 0;
	streaks->failing_streaks += failed && !streaks->is_failing;
	streaks->failures += failed;
	streaks->last_length++;
	streaks->is_failing = failed;
}

/* A test's trend is the greatest that it has in any CI job. */
enum trend {
	TREND_PASSING,
	TREND_FIXED,
	TREND_FAILING, /* once so far, in its last run */
	TREND_BROKEN_SO_FAR,
	TREND_FLAKY,
	TREND_BROKEN,
};

static enum trend trend_in_ci_job(const struct streaks *streaks)
{
	if (!streaks->failures)
		return TREND_PASSING;
	if (streaks->is_failing && streaks->last_length >= FAILURES_TO_BE_BROKEN)
		return TREND_BROKEN;
	if (streaks->failing_streaks > 1)
		return TREND_FLAKY;
	if (streaks->is_failing)
		return streaks->failures > 1 ? TREND_BROKEN_SO_FAR : TREND_FAILING;
	return streaks->failures >= FAILURES_TO_BE_FIXED &&
			       streaks->last_length >= PASSES_TO_BE_FIXED
		       ? TREND_FIXED
		       : TREND_FLAKY;
}

/* @by_ci_job has room for every CI job, and is left zeroed as it came. */
static const char *trend_of(const struct test_history *test, const struct result_counts *counts,
			    const struct order *order, struct streaks *by_ci_job)
{
	static const char *const names[] = { "passing", "fixed", "failing",
					     "broken",	"flaky", "broken" };
	enum trend trend = counts->retried ? TREND_FLAKY : TREND_PASSING;

	if (!counts->runs)
		return "victim";
	if (counts->first_failure && order->at[counts->first_failure->run].is_latest)
		return "new";
	vec_for_each(at, &test->results)
		if (at->result != RESULT_VICTIM)
			extend(&by_ci_job[order->at[at->run].ci_job], at->result == RESULT_FAILED);
	vec_for_each(at, &test->results) {
		struct streaks *streaks = &by_ci_job[order->at[at->run].ci_job];

		if (trend_in_ci_job(streaks) > trend)
			trend = trend_in_ci_job(streaks);
		*streaks = (struct streaks){ 0 };
	}
	return names[trend];
}

static json_t *position_or_null(const struct order *order, const struct test_result *result)
{
	return result ? json_integer(order->at[result->run].position) : json_null();
}

static void add_results(json_t *json, const struct test_history *test, const struct order *order)
{
	struct sink letters = sink_to(SINK_MEMORY);
	json_t *inputs = json_array();

	vec_for_each(at, &test->results) {
		sink_char(&letters, (char)at->result);
		json_array_append_new(inputs, position_or_null(order, at));
	}
	json_object_set_new(json, "results",
			    json_stringn_nocheck(letters.bytes.at, letters.bytes.count));
	json_object_set_new(json, "inputs", inputs);
	sink_free(&letters);
}

static json_t *test_to_json(const char *name, const struct test_history *test,
			    const struct order *order, struct streaks *by_ci_job)
{
	struct result_counts counts = count_results(test);
	json_t *json = json_pack(
		"{ss sI sI ss sI sI so so s[] sn sn}", "name", name, "runs",
		(json_int_t)counts.runs, "failures", (json_int_t)counts.failures, "trend",
		trend_of(test, &counts, order, by_ci_job), "presumed_passes",
		(json_int_t)counts.presumed, "victim_runs", (json_int_t)counts.victim,
		"first_failure", position_or_null(order, counts.first_failure), "last_failure",
		position_or_null(order, counts.last_failure), "variants", "results", "inputs");

	/* Nearly all results are of tests that have always passed, and tell nothing more. */
	if (counts.failures || counts.retried || counts.victim)
		add_results(json, test, order);
	return json;
}

static int most_failures_first(const void *left, const void *right)
{
	const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
	int64_t more = saved_amount(b, "failures") - saved_amount(a, "failures");

	more = more ?: !!*saved_string(b, "results") - !!*saved_string(a, "results");
	return more ? (more > 0) - (more < 0)
		    : strcmp(saved_string(a, "name"), saved_string(b, "name"));
}

json_t *tests_to_json(const struct results *results, const struct order *order,
		      const json_t *failures)
{
	struct streaks *by_ci_job = xcalloc(order->count + 1, sizeof(*by_ci_job));
	json_t *by_name = json_object(), *tests;

	vec_for_each(test, &results->tests) {
		const char *name = names_string(&results->names, test->full_name);

		if (test->results.count)
			json_object_set_new(by_name, name,
					    test_to_json(name, test, order, by_ci_job));
	}
	saved_for_each(failure, failures) {
		json_t *test = json_object_get(by_name, saved_string(failure, "test"));

		if (test)
			json_array_append_new(json_object_get(test, "variants"),
					      json_integer((json_int_t)failure_index));
	}
	tests = sorted_values(by_name, most_failures_first);
	json_decref(by_name);
	free(by_ci_job);
	return tests;
}
