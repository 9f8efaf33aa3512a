#include "reports/index/tests.h"

#include "base/sink.h"
#include "store/saved.h"

/* A flake that fails half its runs fails this many in a row once in 32 times. */
#define FAILURES_TO_BE_BROKEN 5
/* A shorter spell of failures, or fewer passes since, may as well be a flake's. */
#define FAILURES_TO_BE_FIXED 3
#define PASSES_TO_BE_FIXED 2

/* One test's results in one job. */
struct spells {
	int64_t failures;
	int64_t failing_spells;
	int64_t last_length; /* of the latest spell, of either kind */
	bool is_failing;
};

struct tally {
	int64_t runs;
	int64_t failures;
	int64_t retried;
	int64_t presumed;
	int64_t victim;
	const struct test_result *first_failure; /* or NULL */
	const struct test_result *last_failure;
};

static struct tally tally_of(const struct test_history *test)
{
	struct tally tally = { 0 };

	vec_for_each(at, &test->results) {
		tally.runs += at->result != RESULT_VICTIM;
		tally.victim += at->result == RESULT_VICTIM;
		tally.retried += at->result == RESULT_RETRIED;
		tally.presumed += at->result == RESULT_PRESUMED;
		if (at->result != RESULT_FAILED)
			continue;
		tally.last_failure = at;
		if (!tally.failures++)
			tally.first_failure = tally.last_failure;
	}
	return tally;
}

static void extend(struct spells *spells, bool failed)
{
	if (failed != spells->is_failing)
		spells->last_length = 0;
	spells->failing_spells += failed && !spells->is_failing;
	spells->failures += failed;
	spells->last_length++;
	spells->is_failing = failed;
}

/* Of several jobs, the one with the greatest speaks for the test. */
enum trend {
	TREND_PASSING,
	TREND_FIXED,
	TREND_FAILING, /* once so far, in its last run */
	TREND_BROKEN_SO_FAR,
	TREND_FLAKY,
	TREND_BROKEN,
};

static enum trend trend_in_job(const struct spells *spells)
{
	if (!spells->failures)
		return TREND_PASSING;
	if (spells->is_failing && spells->last_length >= FAILURES_TO_BE_BROKEN)
		return TREND_BROKEN;
	if (spells->failing_spells > 1)
		return TREND_FLAKY;
	if (spells->is_failing)
		return spells->failures > 1 ? TREND_BROKEN_SO_FAR : TREND_FAILING;
	return spells->failures >= FAILURES_TO_BE_FIXED && spells->last_length >= PASSES_TO_BE_FIXED
		       ? TREND_FIXED
		       : TREND_FLAKY;
}

/* @by_job has room for every job, and is left zeroed as it came. */
static const char *trend_of(const struct test_history *test, const struct tally *tally,
			    const struct order *order, struct spells *by_job)
{
	static const char *const names[] = { "passing", "fixed", "failing",
					     "broken",	"flaky", "broken" };
	enum trend trend = tally->retried ? TREND_FLAKY : TREND_PASSING;

	if (!tally->runs)
		return "victim";
	if (tally->first_failure && order->at[tally->first_failure->run].is_latest)
		return "new";
	vec_for_each(at, &test->results)
		if (at->result != RESULT_VICTIM)
			extend(&by_job[order->at[at->run].job], at->result == RESULT_FAILED);
	vec_for_each(at, &test->results) {
		struct spells *spells = &by_job[order->at[at->run].job];

		if (trend_in_job(spells) > trend)
			trend = trend_in_job(spells);
		*spells = (struct spells){ 0 };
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
			    const struct order *order, struct spells *by_job)
{
	struct tally tally = tally_of(test);
	json_t *json = json_pack(
		"{ss sI sI ss sI sI so so s[] sn sn}", "name", name, "runs", (json_int_t)tally.runs,
		"failures", (json_int_t)tally.failures, "trend",
		trend_of(test, &tally, order, by_job), "presumed_passes",
		(json_int_t)tally.presumed, "victim_runs", (json_int_t)tally.victim,
		"first_failure", position_or_null(order, tally.first_failure), "last_failure",
		position_or_null(order, tally.last_failure), "variants", "results", "inputs");

	/* Nearly all results are of tests that have always passed, and tell nothing more. */
	if (tally.failures || tally.retried || tally.victim)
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
	struct spells *by_job = xcalloc(order->count + 1, sizeof(*by_job));
	json_t *by_name = json_object(), *tests;

	vec_for_each(test, &results->tests) {
		const char *name = names_string(&results->names, test->full_name);

		if (test->results.count)
			json_object_set_new(by_name, name, test_to_json(name, test, order, by_job));
	}
	saved_for_each(failure, failures) {
		json_t *test = json_object_get(by_name, saved_string(failure, "test"));

		if (test)
			json_array_append_new(json_object_get(test, "variants"),
					      json_integer((json_int_t)failure_index));
	}
	tests = sorted_values(by_name, most_failures_first);
	json_decref(by_name);
	free(by_job);
	return tests;
}
