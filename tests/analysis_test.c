/* Why engines were idle, and where the slowest requests' time went. */
#include "bench/gpu.h"
#include "reports/json.h"
#include "store/stats.h"
#include "tests/kernel_support.h"

static const char *string_in(const json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key));
}

static int64_t integer_in(const json_t *row, const char *key)
{
	return json_integer_value(json_object_get(row, key));
}

static int64_t idle_ns(const json_t *summary, const char *engine, const char *cause)
{
	int64_t sum_ns = 0;
	const json_t *row;
	size_t i;

	json_array_foreach(json_object_get(summary, "idle"), i, row)
		if (!strcmp(string_in(row, "engine"), engine) &&
		    (!cause || !strcmp(string_in(row, "cause"), cause)))
			sum_ns += integer_in(row, "idle_ns");
	return sum_ns;
}

START_TEST(planted_causes_are_found)
{
	static const char *const causes[GPU_IDLE_CAUSES] = { "nothing submitted", "blocked",
							     "not started" };
	struct gpu_config config = gpu_default_config(_i % GPU_GUC);
	struct sink trace = sink_to(SINK_MEMORY);
	int64_t planted_ns = 0, missed_ns = 0;
	struct gpu_run run;
	struct store store;
	json_t *summary, *engine;
	size_t i;

	config.seed = (uint64_t)_i;
	config.dependencies = 0.4;
	config.stalls = 0.3;
	config.load = 0.3;
	config.preemption = _i >= GPU_GUC;
	run = gpu_simulate(&config);
	gpu_print(&trace, &run);
	store = store_from(sink_contents(&trace), NULL);
	summary = summary_of(&store, NULL);
	json_array_foreach(json_object_get(summary, "engines"), i, engine) {
		const char *name = string_in(engine, "name");

		ck_assert_int_eq(idle_ns(summary, name, NULL) + integer_in(engine, "busy_ns"),
				 integer_in(summary, "duration_ns"));
		for (size_t cause = 0; cause < GPU_IDLE_CAUSES; cause++) {
			ck_assert_int_gt(run.idle_ns[i][cause], 0);
			planted_ns += run.idle_ns[i][cause];
			missed_ns += max_i64(
				run.idle_ns[i][cause] - idle_ns(summary, name, causes[cause]), 0);
		}
	}
	ck_assert_double_lt((double)missed_ns / (double)planted_ns, 0.01);
	json_decref(summary);
	store_free(&store);
	sink_free(&trace);
	gpu_run_free(&run);
}
END_TEST

static void assert_table(const struct store *store, const char *key, size_t row,
			 const char *expected)
{
	json_t *summary = summary_of(store, NULL);
	char *found = json_dumps(json_array_get(json_object_get(summary, key), row), 0);

	ck_assert_str_eq(found, expected);
	free(found);
	json_decref(summary);
}

START_TEST(a_gap_is_cut_where_its_cause_changes)
{
	struct store store = kernel_store(
		BEFORE_5_4,
		"0 add 7/1; 0 submit 7/1; 0 in 7/1 port=0; 10 out 7/1 completed?=1;"
		"310 add 7/2; 510 submit 7/2; 610 in 7/2 port=0; 620 out 7/2 completed?=1",
		NULL);

#define GAP(at, length, cause)                                          \
	"{\"device\": \"card0\", \"engine\": \"rcs0\", \"at_ns\": " #at \
	", \"duration_ns\": " #length ", \"cause\": \"" cause "\", \"host_call\": null}"
	assert_table(&store, "idle_gaps", 0, GAP(10000, 300000, "nothing submitted"));
	assert_table(&store, "idle_gaps", 1, GAP(310000, 200000, "blocked"));
	assert_table(&store, "idle_gaps", 2, GAP(510000, 100000, "not started"));
	store_free(&store);

	store = kernel_store(SINCE_5_4,
			     "0 add 7/2; 10 signal 7/2; 20 !PERF_RECORD_LOST lost 9; 5010 add "
			     "7/90; 5020 signal 7/90",
			     NULL);
	assert_table(&store, "idle_gaps", 0, GAP(10000, 5000000, "unknown"));
	store_free(&store);

	store = kernel_store(SINCE_5_4, "0 add 7/2; 500 retire 7/2", NULL);
	assert_table(&store, "idle_gaps", 0, GAP(0, 500000, "unknown"));
	store_free(&store);
}
END_TEST

START_TEST(a_late_request_names_who_held_the_engine)
{
	struct store store = kernel_store(BEFORE_5_4,
					  "0 add 8/1; 0 add 7/1; 0 submit 7/1; 0 in 7/1 port=0; 20 "
					  "submit 8/1; 21 in 8/1 port=1;"
					  "300 out 7/1 completed?=1; 350 out 8/1 completed?=1",
					  NULL);

	assert_table(&store, "slowest", 0,
		     "{\"name\": \"demo 8 #1\", \"context\": \"8\", \"device\": \"card0\", "
		     "\"engine\": \"rcs0\", "
		     "\"total_ns\": 350000, \"queued_ns\": 20000, \"behind_own_ns\": 0, "
		     "\"ready_ns\": 280000, "
		     "\"execute_ns\": 50000, \"held_by\": \"demo 7 (300 us)\"}");
	store_free(&store);
}
END_TEST

START_TEST(members_without_a_sample_count_as_zeros)
{
	sample_vec all = { 0 }, nonzero = { 0 };
	struct stats *expected, *stats;

	for (uint32_t i = 0; i < 200; i++) {
		struct sample sample = { i * 37 % 200 < (uint32_t)_i ? i + 1 : 0, 0, i };

		*vec_push(&all) = sample;
		if (sample.duration_ns)
			*vec_push(&nonzero) = sample;
	}
	expected = stats_by_group(&all, 1, NULL);
	stats = stats_among(&nonzero, expected, 1);
	ck_assert(stats->count == 200 && stats->total_ns == expected->total_ns &&
		  stats->slowest == expected->slowest);
	ck_assert_int_eq(stats->p50_ns, expected->p50_ns);
	ck_assert_int_eq(stats->p99_ns, expected->p99_ns);
	free(stats);
	free(expected);
	vec_free(&all);
	vec_free(&nonzero);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, members_without_a_sample_count_as_zeros, 1, 5);
	tcase_add_loop_test(tests, members_without_a_sample_count_as_zeros, 99, 103);
	tcase_add_loop_test(tests, planted_causes_are_found, 0, 2 * GPU_GUC);
	tcase_add_test(tests, a_gap_is_cut_where_its_cause_changes);
	tcase_add_test(tests, a_late_request_names_who_held_the_engine);
}
