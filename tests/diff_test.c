/* Comparing runs: seeded pairs with and without a planted slowdown, and the order of calls. */
#include "analysis/diff/divergence.h"
#include "analysis/diff/read.h"
#include "bench/random.h"
#include "reports/json.h"
#include "src/saved.h"
#include "tests/support.h"

#define PAIRS 100
#define COMMANDS 20000
#define THRESHOLD_PERCENT 10

/* A modelled program. Its kernels take from 5 us up, each about 15% longer than the one before. */
struct workload {
	unsigned int kernels;
	double sigma;	 /* of the logarithm of a duration */
	double outliers; /* the share that is stalled by a factor with no finite variance */
	double wander;	 /* the sigma of a slow drift of the clock within a run */
	double drift;	 /* the sigma of each kernel's speed from run to run */
	int64_t tick_ns;
};

static const struct workload workloads[] = {
	{ 20, .sigma = 0.5, .outliers = 0.02, .tick_ns = 52 },
	{ 200, .sigma = 0.15, .outliers = 0.03, .drift = 0.01, .tick_ns = 52 },
	{ 10, .sigma = 0.1, .outliers = 0.01, .wander = 0.05, .drift = 0.01, .tick_ns = 1000 },
};

/* What is planted in a run: @share of @kernel's commands take @factor times as long. */
struct slowdown {
	unsigned int kernel;
	double factor;
	double share;
};

static double uniform(uint64_t *seed)
{
	return ((double)(random_next(seed) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

static json_t *take_summary(struct store *store)
{
	struct error error;
	json_t *summary;

	ck_assert_int_eq(store_seal(store, &(struct seal_options){ 0 }, &error), 0);
	summary = summary_of(store, NULL);
	store_free(store);
	return summary;
}

static json_t *modelled_run(const struct workload *load, uint64_t seed, struct slowdown slowdown)
{
	double *typical_ns = xcalloc(load->kernels, sizeof(*typical_ns)), clock = 0;
	name_t *names = xcalloc(load->kernels, sizeof(*names));
	struct store store;
	int64_t now_ns = 0;

	store_init(&store);
	store_add_source(&store, "run", "modelled", CLOCK_KIND_NONE);
	store_add_track(&store, engine_named(0, 0, store_name(&store, "ccs0")));
	store_add_track(&store, track_named(TRACK_CONTEXT, 0, NONE, 0));
	for (unsigned int i = 0; i < load->kernels; i++) {
		names[i] = names_printf(&store.names, "kernel%u", i);
		typical_ns[i] = 5000 * exp(0.14 * (i % 40) + load->drift * normal(&seed));
	}
	for (size_t i = 0; i < COMMANDS; i++) {
		size_t kernel = random_next(&seed) % load->kernels;
		double ns = typical_ns[kernel] * exp(load->sigma * normal(&seed) + clock);
		int64_t start_ns = now_ns;

		if (i % 100 == 0)
			clock = 0.9 * clock + sqrt(1 - 0.81) * load->wander * normal(&seed);
		if (random_chance(&seed, load->outliers))
			ns *= 2 / pow(uniform(&seed), 0.8);
		if (kernel == slowdown.kernel && random_chance(&seed, slowdown.share))
			ns *= slowdown.factor;
		now_ns += llround(ns / (double)load->tick_ns) * load->tick_ns;
		store_add_work(&store, WORK_COMMAND, names[kernel], 1, 0);
		store_add_span(&store, PHASE_EXECUTE, start_ns, now_ns);
	}
	free(typical_ns);
	free(names);
	return take_summary(&store);
}

static void read_saved(struct profile *profile, struct names *names, const json_t *json)
{
	struct sink bytes = sink_to(SINK_MEMORY);
	struct summary_data summary;
	struct error error;

	sink_json(&bytes, json, 0);
	ck_assert_int_eq(saved_parse(&summary, &bytes, &error), 0);
	profile_read(profile, names, &summary);
	saved_free(&summary);
	sink_free(&bytes);
}

/* Releases @after. */
static struct diff compared(const json_t *before, json_t *after)
{
	struct diff diff;

	diff_init(&diff, THRESHOLD_PERCENT);
	read_saved(&diff.before, &diff.names, before);
	read_saved(&diff.after, &diff.names, after);
	diff_compare(&diff, NULL);
	json_decref(after);
	return diff;
}

static const char *text_at(const struct diff *diff, enum diff_table table, size_t row,
			   const char *key)
{
	ck_assert_uint_gt(table_row_count(&diff->tables[table]), row);
	return names_string(
		&diff->names,
		table_row(&diff->tables[table], row)[table_column(&diff->tables[table], key)].name);
}

/* By how many percent @kernel is reported to have changed in @figure; NAN if it is not. */
static double change_of(const struct diff *diff, unsigned int kernel, const char *figure)
{
	const struct table *table = &diff->tables[DIFF_DURATIONS];
	char name[32];

	snprintf(name, sizeof(name), "kernel%u", kernel);
	for (size_t row = 0; row < table_row_count(table); row++)
		if (!strcmp(text_at(diff, DIFF_DURATIONS, row, "name"), name) &&
		    !strcmp(text_at(diff, DIFF_DURATIONS, row, "figure"), figure))
			return table_row(table, row)[table_column(table, "change_percent")].real;
	return NAN;
}

START_TEST(a_slowed_kernel_is_named_and_chance_is_not)
{
	const struct workload *load = &workloads[_i];
	int named = 0, false_alarms = 0;

	for (uint64_t pair = 0; pair < PAIRS; pair++) {
		struct slowdown slowdown = { pair % load->kernels, 1.3, 1 };
		json_t *before = modelled_run(load, 3 * pair, (struct slowdown){ 0 });
		struct diff same =
			compared(before, modelled_run(load, 3 * pair + 1, (struct slowdown){ 0 }));
		struct diff slowed = compared(before, modelled_run(load, 3 * pair + 2, slowdown));

		false_alarms += same.over_threshold > 0;
		named += slowed.over_threshold &&
			 change_of(&slowed, slowdown.kernel, "p50") > THRESHOLD_PERCENT;
		diff_free(&same);
		diff_free(&slowed);
		json_decref(before);
	}
	ck_assert_int_eq(named, PAIRS);
	ck_assert_int_le(false_alarms, 1);
}
END_TEST

START_TEST(small_gains_and_stalls_are_each_told_as_they_are)
{
	const struct workload steady = { 4, .sigma = 0.1, .tick_ns = 1 };
	json_t *before = modelled_run(&steady, 1, (struct slowdown){ 0 });
	struct diff slight =
		compared(before, modelled_run(&steady, 2, (struct slowdown){ 1, 1.06, 1 }));
	struct diff faster =
		compared(before, modelled_run(&steady, 3, (struct slowdown){ 1, 0.5, 1 }));
	struct diff stalls =
		compared(before, modelled_run(&steady, 4, (struct slowdown){ 1, 5, 0.03 }));

	ck_assert_double_eq_tol(change_of(&slight, 1, "p50"), 6, 1);
	ck_assert_uint_eq(slight.over_threshold, 0);
	ck_assert_double_eq_tol(change_of(&faster, 1, "p50"), -50, 1);
	ck_assert_uint_eq(faster.slower, 0);
	ck_assert(isnan(change_of(&stalls, 1, "p50")));
	ck_assert_double_gt(change_of(&stalls, 1, "p99"), 250);
	ck_assert_uint_gt(stalls.over_threshold, 0);
	diff_free(&slight);
	diff_free(&faster);
	diff_free(&stalls);
	json_decref(before);
}
END_TEST

START_TEST(another_clock_is_no_change)
{
	const struct workload fine = { 40, .sigma = 0.1, .tick_ns = 1 };
	const struct workload coarse = { 40, .sigma = 0.1, .tick_ns = 100000 };
	json_t *before = modelled_run(&coarse, 1, (struct slowdown){ 0 });
	struct diff diff = compared(before, modelled_run(&fine, 2, (struct slowdown){ 0 }));

	ck_assert_uint_eq(diff.slower + diff.faster, 0);
	ck_assert_str_eq(text_at(&diff, DIFF_COMPARED, 39, "verdict"), "too short for the clock");
	diff_free(&diff);
	json_decref(before);
}
END_TEST

START_TEST(a_histogram_keeps_any_duration_to_its_resolution)
{
	struct names names;
	uint64_t seed = 1;

	names_init(&names);
	for (int round = 0; round < 2000; round++) {
		int64_t ns = round ? (int64_t)(random_next(&seed) >> (1 + round % 63)) : INT64_MAX;
		const int64_t durations[] = { ns, 0, INT64_MAX, ns, ns };
		struct spread spread = spread_of(&names, durations, ARRAY_SIZE(durations));
		struct histogram histogram = { 0 };

		ck_assert(histogram_add(&histogram, names_string(&names, spread.histogram)));
		histogram_finish(&histogram);
		ck_assert_int_eq(histogram.count, ARRAY_SIZE(durations));
		ck_assert_int_le(llabs(histogram_percentile_ns(&histogram, 50) - ns), ns / 128);
		vec_free(&histogram.buckets);
	}
	names_free(&names);
}
END_TEST

START_TEST(stored_texts_keep_their_meaning_and_malformed_ones_are_refused)
{
	static const char *const bad_histograms[] = { "x", "1:0", "1:", "1  2", "-1", "3000 3000" };
	static const char *const bad_sequences[] = { "1<1", "a 1<0", "a 1<2", "a 3", "a 100<1" };
	struct histogram histogram = { 0 };
	step_vec steps = { 0 };
	struct names names;

	names_init(&names);
	for (size_t i = 0; i < ARRAY_SIZE(bad_histograms); i++)
		ck_assert_msg(!histogram_add(&histogram, bad_histograms[i]), "%s",
			      bad_histograms[i]);
	ck_assert(histogram_add(&histogram, "100:3 540"));
	ck_assert_int_eq(histogram_percentile_ns(&histogram, 75), 100);
	ck_assert_int_eq(histogram_percentile_ns(&histogram, 76), 32768 + 256);
	for (size_t i = 0; i < ARRAY_SIZE(bad_sequences); i++, steps.count = 0)
		ck_assert_msg(!sequence_expand(&steps, &names, bad_sequences[i], 100), "%s",
			      bad_sequences[i]);
	ck_assert(sequence_expand(&steps, &names, "a b 5<2", 100));
	ck_assert_uint_eq(steps.count, 7);
	ck_assert_str_eq(names_string(&names, *vec_last(&steps)), "a");
	vec_free(&steps);
	vec_free(&histogram.buckets);
	names_free(&names);
}
END_TEST

/*
 * A log in which each word of @threads is a thread, and each letter a call: "a" is zeA and so on,
 * "?" a poll that was not ready, "." one that was, and "!" makes the call before it fail.
 */
static json_t *logged_run(const char *threads, bool is_fragment, bool whole)
{
	uint32_t thread = NONE;
	struct store store;
	json_t *summary;

	store_init(&store);
	store_add_source(&store, "log", "ze-loader", CLOCK_KIND_NONE);
	store.sources.at->capabilities.shows_every_call = true;
	if (whole)
		sequences_keep_whole(&store);
	for (const char *at = threads; *at; at++) {
		bool is_poll = *at == '?' || *at == '.';

		if (at == threads || *at == ' ')
			thread = store_add_track(
				&store, track_named(TRACK_THREAD, 0, NONE,
						    names_printf(&store.names, "%u", thread + 1)));
		if (*at != ' ' && *at != '!') {
			store_add_work(
				&store, WORK_CALL,
				is_poll ? store_name(&store, "zeEventQueryStatus")
					: names_printf(&store.names, "ze%c", *at - 'a' + 'A'),
				thread, NONE);
			store_add_span(&store, PHASE_CALL, at - threads, at - threads);
		}
		if (*at == '?' || *at == '!')
			vec_last(&store.works)->detail =
				store_name(&store, is_poll ? "ZE_RESULT_NOT_READY" : "ERROR");
		if (*at == '!')
			vec_last(&store.spans)->finding = FINDING_FAILED_CALL;
	}
	summary = take_summary(&store);
	if (is_fragment)
		json_array_append_new(json_object_get(summary, "findings"),
				      json_pack("{ss ss}", "code", "fragment", "severity", "info"));
	return summary;
}

static const struct {
	const char *before, *after;
	const char *outcome; /* of the only row; NULL if there is none */
	const char *before_call, *after_call;
	bool after_is_fragment;
} orders[] = {
	{ "ab???.c", "ab.c", NULL },
	{ "abc xyz abd", "abd abc xyz", NULL },
	{ "abcbcbcd", "abcbcbxd", "diverges", "zeC", "zeX" },
	{ "abbc", "abbbc", "diverges", "zeC", "zeB" },
	{ "abc", "ab!c", "diverges", "zeB", "zeB=ERROR" },
	{ "ab?.c", "ab??.!c", "diverges", "zeC", "zeEventQueryStatus=ERROR" },
	{ "ab?.c", "ab?????", "stops early", "zeC", "" },
	{ "ab", "abc", "goes on longer", "", "zeC" },
	{ "i wxyz wxab", "i wxac wxyz", "diverges", "zeB", "zeC" },
	{ "ab ab ab", "ab ac ab", "diverges", "zeB", "zeC" },
	{ "ax ax ax ax", "ay ax ax ax", "diverges", "zeX", "zeY" },
	{ "ab", "xy ab", "new", "", "zeX" },
	{ "ab ab", "ab", "vanished", "zeA", "" },
	{ "iababacd", "abacx", "diverges, unless the log has a gap here", "zeD", "zeX", true },
	{ "ixyz jabcd", "bc yz", "alike until the fragment ends", "zeD", "", true },
};

START_TEST(the_first_diverging_call_is_named)
{
	json_t *before = logged_run(orders[_i].before, false, false);
	struct diff diff =
		compared(before, logged_run(orders[_i].after, orders[_i].after_is_fragment, false));

	ck_assert_uint_eq(table_row_count(&diff.tables[DIFF_DIVERGENCES]), !!orders[_i].outcome);
	if (orders[_i].outcome) {
		ck_assert_str_eq(text_at(&diff, DIFF_DIVERGENCES, 0, "outcome"),
				 orders[_i].outcome);
		ck_assert_str_eq(text_at(&diff, DIFF_DIVERGENCES, 0, "before_call"),
				 orders[_i].before_call);
		ck_assert_str_eq(text_at(&diff, DIFF_DIVERGENCES, 0, "after_call"),
				 orders[_i].after_call);
	}
	diff_free(&diff);
	json_decref(before);
}
END_TEST

START_TEST(threads_that_all_diverge_still_find_partners)
{
	json_t *before = logged_run("i abc abc abc", false, false);
	struct diff diff = compared(before, logged_run("abx abx i abx", false, false));

	ck_assert_uint_eq(diff.threads_alike, 1);
	ck_assert_uint_eq(table_row_count(&diff.tables[DIFF_DIVERGENCES]), 3);
	ck_assert_str_eq(text_at(&diff, DIFF_DIVERGENCES, 2, "outcome"), "diverges");
	diff_free(&diff);
	json_decref(before);
}
END_TEST

/*
 * Compares @length random calls, repeating after @period, with the same but for one near the end.
 */
static void assert_outcome_of_long_log(size_t length, size_t period, bool whole,
				       const char *outcome)
{
	char *calls = xcalloc(length + 1, 1);
	uint64_t seed = length;
	struct diff diff;
	json_t *before;

	for (size_t i = 0; i < length; i++)
		calls[i] = i < period ? (char)random_between(&seed, 'a', 'y') : calls[i - period];
	before = logged_run(calls, false, whole);
	calls[length - 2] = 'z';
	diff = compared(before, logged_run(calls, false, whole));
	ck_assert_str_eq(text_at(&diff, DIFF_DIVERGENCES, 0, "outcome"), outcome);
	if (!strcmp(outcome, "diverges"))
		ck_assert_int_eq(
			table_row(&diff.tables[DIFF_DIVERGENCES], 0)[DIVERGENCE_COMMON_COUNT]
				.integer,
			length - 2);
	diff_free(&diff);
	json_decref(before);
	free(calls);
}

START_TEST(a_summary_keeps_long_loops_and_says_where_it_stops)
{
	assert_outcome_of_long_log(100000, 700, false, "diverges");
	assert_outcome_of_long_log(100000, 100000, false, "alike as far as the summary goes");
	assert_outcome_of_long_log(100000, 100000, true, "diverges");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_slowed_kernel_is_named_and_chance_is_not, 0,
			    ARRAY_SIZE(workloads));
	tcase_add_test(tests, small_gains_and_stalls_are_each_told_as_they_are);
	tcase_add_test(tests, another_clock_is_no_change);
	tcase_add_test(tests, a_histogram_keeps_any_duration_to_its_resolution);
	tcase_add_test(tests, stored_texts_keep_their_meaning_and_malformed_ones_are_refused);
	tcase_add_loop_test(tests, the_first_diverging_call_is_named, 0, ARRAY_SIZE(orders));
	tcase_add_test(tests, threads_that_all_diverge_still_find_partners);
	tcase_add_test(tests, a_summary_keeps_long_loops_and_says_where_it_stops);
}
