/* Modelled kernel traces, whole and damaged, against their truth and the rules of the store. */
#include "base/units.h"
#include "bench/gpu.h"
#include "bench/random.h"
#include "tests/kernel_support.h"

#define TOLERANCE_NS (25 * NS_PER_US)

static struct sink trace_of(const struct gpu_run *run)
{
	struct sink trace = sink_to(SINK_MEMORY);

	gpu_print(&trace, run);
	return trace;
}

static struct store store_of(const struct gpu_run *run)
{
	struct sink trace = trace_of(run);
	struct store store = store_from(sink_contents(&trace), NULL);

	assert_kernel_rules(&store);
	sink_free(&trace);
	return store;
}

struct outcome {
	int64_t start_ns, end_ns, run_ns, slices;
};

/* The share of the run's requests whose first start, last end and time run are all right. */
static double accuracy(const struct gpu_run *run)
{
	struct store store = store_of(run);
	struct outcome *outcomes = xcalloc(store.works.count, sizeof(*outcomes));
	struct map works = { 0 };
	size_t right = 0;

	vec_for_each(span, &store.spans) {
		struct outcome *outcome = &outcomes[span->work];
		uint64_t context;

		if (span->phase != PHASE_EXECUTE)
			continue;
		scan_decimal(store_string(&store, span_track(&store, span)->name), &context);
		*map_put(&works, map_key(context, store.works.at[span->work].id)) = span->work;
		outcome->start_ns = outcome->slices++ ? outcome->start_ns : span->start_ns;
		outcome->end_ns = span->end_ns;
		outcome->run_ns += span_duration_ns(span);
	}
	vec_for_each(request, &run->requests) {
		uint32_t work = map_get(
			&works, map_key(gpu_fence_context(request->context), request->seqno));

		right += work != NONE &&
			 llabs(outcomes[work].start_ns - request->start_ns) <= TOLERANCE_NS &&
			 llabs(outcomes[work].end_ns - request->end_ns) <= TOLERANCE_NS &&
			 llabs(outcomes[work].run_ns - request->run_ns) <=
				 TOLERANCE_NS * outcomes[work].slices;
	}
	map_free(&works);
	free(outcomes);
	store_free(&store);
	return (double)right / (double)run->requests.count;
}

static void assert_accuracy(struct gpu_config config, double least)
{
	struct gpu_run run = gpu_simulate(&config);

	ck_assert_double_ge(accuracy(&run), least);
	gpu_run_free(&run);
}

START_TEST(a_kind_trace_is_right)
{
	struct gpu_config config = gpu_default_config(_i % GPU_KERNEL_COUNT);

	config.seed = (uint64_t)_i;
	config.tool = _i / GPU_KERNEL_COUNT;
	assert_accuracy(config, 0.999);
	config.lost_lines = 0.01;
	assert_accuracy(config, 0.94);
}
END_TEST

START_TEST(preemption_is_followed)
{
	struct gpu_config config = gpu_default_config(_i % GPU_GUC);

	config.seed = (uint64_t)_i;
	config.tool = _i / GPU_GUC;
	config.load = 0.8;
	config.preemption = true;
	config.timeslicing = config.virtual_engines = gpu_has_in_for_last_only(&config);
	assert_accuracy(config, 0.99);
}
END_TEST

/* Signals only tell the members of a run apart. The ports say how long the run was. */
START_TEST(busy_time_survives_missing_signals)
{
	struct gpu_config config = gpu_default_config(_i);
	struct gpu_run run;
	struct store store;
	int64_t true_ns = 0, found_ns = 0;

	config.missing_signals = 0.9;
	config.preemption = true;
	run = gpu_simulate(&config);
	store = store_of(&run);
	vec_for_each(request, &run.requests)
		true_ns += request->run_ns;
	vec_for_each(span, &store.spans)
		found_ns += span->phase == PHASE_EXECUTE ? span_duration_ns(span) : 0;
	ck_assert_double_eq_tol((double)found_ns / (double)true_ns, 1, 0.01);
	ck_assert_int_gt(finding_total(&store, "shared-runs"), 0);
	store_free(&store);
	gpu_run_free(&run);
}
END_TEST

static struct gpu_config random_config(uint64_t *seed)
{
	struct gpu_config config = gpu_default_config(random_next(seed) % GPU_KERNEL_COUNT);

	config.seed = random_next(seed);
	config.tool = random_next(seed) % GPU_TOOL_COUNT;
	config.requests = 200;
	config.contexts = random_between(seed, 1, 30);
	config.load = (double)random_between(seed, 1, 20) / 10;
	config.preemption = random_chance(seed, 0.5);
	config.timeslicing = random_chance(seed, 0.5);
	config.virtual_engines = config.kernel >= GPU_LINUX_5_4 && random_chance(seed, 0.5);
	config.missing_signals = (double)random_between(seed, 0, 4) / 4;
	config.lost_lines = (double)random_between(seed, 0, 5) / 10;
	config.lazy_signals = config.kernel >= GPU_LINUX_5_2 && config.kernel != GPU_XE &&
			      random_chance(seed, 0.5);
	config.late_listeners = config.dependencies = 0.3;
	config.probe = config.kernel == GPU_STOCK && random_chance(seed, 0.5);
	config.polling = random_chance(seed, 0.5);
	return config;
}

START_TEST(the_rules_hold_on_damaged_traces)
{
	uint64_t seed = (uint64_t)_i;

	for (int round = 0; round < 12; round++) {
		struct gpu_config config = random_config(&seed);
		struct gpu_run run = gpu_simulate(&config);
		struct sink trace;
		struct text part;
		struct store store;

		vec_for_each(line, &run.lines)
			line->time_ns += round % 3 ? 0 : random_between(&seed, 0, 300 * NS_PER_US);
		trace = trace_of(&run);
		part = sink_contents(&trace);
		part = text_between(part.at + random_next(&seed) % (part.length / 4),
				    text_end(part) - random_next(&seed) % (part.length / 4));
		store = store_from(part, NULL);
		assert_kernel_rules(&store);
		if (!round)
			assert_chunking_is_invisible(part);
		store_free(&store);
		sink_free(&trace);
		gpu_run_free(&run);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_kind_trace_is_right, 0, GPU_KERNEL_COUNT * GPU_TOOL_COUNT);
	tcase_add_loop_test(tests, preemption_is_followed, 0, GPU_GUC * GPU_TOOL_COUNT);
	tcase_add_loop_test(tests, busy_time_survives_missing_signals, 0, GPU_GUC);
	tcase_add_loop_test(tests, the_rules_hold_on_damaged_traces, 0, 25);
}
