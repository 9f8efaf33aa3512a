#include "reports/index/results.h"

#include "store/saved.h"

#define SUITE_END TEXT(" :: ")

struct named_result {
	name_t test;
	struct test_result result;
};

typedef VEC(struct named_result) named_results;
typedef VEC(name_t) name_vec;

static named_results read_rows(struct results *results, const struct order *order)
{
	named_results all = { 0 };

	vec_for_each(run, order)
		for (const char *line = saved_string(run->input, ROW_RESULTS), *end;
		     (end = strchr(line, '\n')); line = end + 1)
			*vec_push(&all) = (struct named_result){
				names_add(&results->names, text_between(line + 1, end)),
				{ run - order->at, *line },
			};
	return all;
}

/* An excerpt may name a test without its suite. That is the suite's test, if only one has it. */
static void find_full_names(struct results *results)
{
	struct map by_path = { 0 };

	for (name_t name = 0; name < results->names.texts.count; name++) {
		struct text text = names_text(&results->names, name);
		const char *suite_end = text_find(text, SUITE_END);

		*vec_push(&results->tests) = (struct test_history){ .full_name = name };
		if (suite_end) {
			uint32_t *owner =
				map_put(&by_path, text_hash(text_of(suite_end + SUITE_END.length)));

			*owner = *owner == NONE ? name : 0;
		}
	}
	vec_for_each(test, &results->tests) {
		uint32_t owner =
			map_get(&by_path, text_hash(names_text(&results->names, test->full_name)));

		if (owner && owner != NONE)
			test->full_name = owner;
	}
	map_free(&by_path);
}

static void rename_failures(struct results *results, const struct order *order)
{
	vec_for_each(run, order) {
		saved_for_each(failure, json_object_get(run->input, "failures")) {
			name_t name = saved_name(&results->names, failure, "test");

			if (name)
				json_string_set_nocheck(
					json_object_get(failure, "test"),
					names_string(&results->names,
						     results->tests.at[name].full_name));
		}
	}
}

/* For each CI job, those of its tests that have ever failed. */
static name_vec *failing_tests_by_ci_job(const struct results *results, const struct order *order,
					 const named_results *all)
{
	name_vec *by_ci_job = xcalloc(order->count + 1, sizeof(*by_ci_job));
	struct map seen = { 0 };

	vec_for_each(named, all) {
		uint32_t ci_job = order->at[named->result.run].ci_job;

		/* A count starts at NONE, so it is 0 the first time. */
		if (ci_job != NO_CI_JOB && results->tests.at[named->test].has_failed &&
		    !++*map_put(&seen, map_key(ci_job, named->test)))
			*vec_push(&by_ci_job[ci_job]) = named->test;
	}
	map_free(&seen);
	return by_ci_job;
}

static bool has_result_in(const struct test_history *test, uint32_t run)
{
	return test->results.count && vec_last(&test->results)->run == run;
}

/*
 * `lit -s` names only the tests that fail, which would make each flake look broken. So a test is
 * presumed to have passed in a run of its CI job that has enough tests without a name.
 */
static void presume_passes(struct results *results, const name_vec *tests, uint32_t run,
			   int64_t unnamed_count)
{
	if (unnamed_count < (int64_t)tests->count)
		return;
	vec_for_each(name, tests)
		if (!has_result_in(&results->tests.at[*name], run))
			*vec_push(&results->tests.at[*name].results) =
				(struct test_result){ run, RESULT_PRESUMED };
}

static void assign_results(struct results *results, const struct order *order,
			   const named_results *all)
{
	name_vec *failing = failing_tests_by_ci_job(results, order, all);
	size_t next = 0;

	for (uint32_t run = 0; run < order->count; run++) {
		int64_t unnamed_count = saved_amount(order->at[run].input, ROW_UNNAMED_TESTS);

		for (; next < all->count && all->at[next].result.run == run; next++) {
			struct test_history *test = &results->tests.at[all->at[next].test];

			unnamed_count = add_saturating(
				unnamed_count, test->has_failed && !has_result_in(test, run));
			*vec_push(&test->results) = all->at[next].result;
		}
		presume_passes(results, &failing[order->at[run].ci_job], run, unnamed_count);
	}
	for (size_t ci_job = 0; ci_job <= order->count; ci_job++)
		vec_free(&failing[ci_job]);
	free(failing);
}

void results_gather(struct results *results, const struct order *order)
{
	named_results all;

	*results = (struct results){ 0 };
	names_init(&results->names);
	all = read_rows(results, order);
	find_full_names(results);
	rename_failures(results, order);
	vec_for_each(named, &all) {
		named->test = results->tests.at[named->test].full_name;
		results->tests.at[named->test].has_failed |= named->result.result == RESULT_FAILED;
	}
	assign_results(results, order, &all);
	vec_free(&all);
}

void results_free(struct results *results)
{
	vec_for_each(test, &results->tests)
		vec_free(&test->results);
	vec_free(&results->tests);
	names_free(&results->names);
}
