/* Every fault of a GPU timestamp, planted in ticks by the modelled tool, against the truth. */
#include "base/units.h"
#include "bench/unitrace.h"
#include "store/recorded.h"
#include "tests/support.h"

/* The JSON rounds starts to a quarter of a microsecond, and a tick is at most 84 ns. */
#define ROUNDING_NS 400

static const struct {
	uint64_t tick_hz;
	unsigned int tick_bits;
	bool converts_in_doubles;
} parts[] = {
	{ 19200000, 64, false }, { 19200000, 64, true },  { 19200000, 32, false },
	{ 12500000, 32, true },	 { 38400000, 64, false },
};

static bool near(int64_t a, int64_t b, int64_t tolerance)
{
	return llabs(a - b) <= tolerance;
}

static bool is_right(const struct tool_run *run, const struct tool_command *truth,
		     const struct span *span)
{
	const struct tool_config *config = &run->config;
	bool has_waits = config->output == TOOL_KERNEL_LOGGING && !config->waits_for_events;
	bool same_start = near(span->start_ns, truth->start_ns, ROUNDING_NS);
	bool same_duration = near(span_duration_ns(span), truth->end_ns - truth->start_ns, 2);
	int64_t slack_ns = has_waits ? 0 : 2 * NS_PER_MS;
	bool in_bounds = span->start_ns >= truth->submit_ns - ROUNDING_NS - slack_ns &&
			 span->end_ns <= truth->wait_end_ns + slack_ns;
	bool is_bounded = span->quality == QUALITY_CLAMPED || span->quality == QUALITY_ESTIMATED;
	/*
	 * In doubles, a start before the sample may come out as the submit time, which is possible.
	 */
	bool is_hidden = truth->recorded_start_ns == (uint64_t)truth->submit_ns;

	/* A fault that no wait contradicts may be left as it is, but not in silence. */
	if (truth->fault && !has_waits && span->quality == QUALITY_MEASURED &&
	    (span->finding == FINDING_DOUBTFUL_START || span->finding == FINDING_DOUBTFUL_END))
		return true;
	switch (truth->fault) {
	case FAULT_TORN:
		if (config->tick_bits == 32)
			return same_start && same_duration && span->quality == QUALITY_MEASURED;
		if (config->converts_in_doubles)
			return same_start && in_bounds && is_bounded;
		return same_start && same_duration && span->quality == QUALITY_RECOVERED;
	case FAULT_END_EARLY:
	case FAULT_NO_END:
		return same_start && in_bounds && is_bounded;
	case FAULT_START_LATE:
		return same_duration && in_bounds;
	case FAULT_STALE:
		return in_bounds && (is_hidden || is_bounded);
	case FAULT_NO_START:
	case FAULT_NEITHER:
		return in_bounds && is_bounded;
	case FAULT_OUTLASTS_WRAP:
		return same_start && span->quality == QUALITY_MEASURED &&
		       (same_duration || span->finding == FINDING_LOST_WRAP);
	default:
		return same_start && same_duration && span->quality == QUALITY_MEASURED;
	}
}

static void check_run(struct tool_config config)
{
	struct tool_run run = tool_simulate(&config);
	struct sink out = sink_to(SINK_MEMORY);
	size_t index = 0, faults = 0;
	struct store store;

	tool_print(&out, &run);
	store = store_from(sink_contents(&out), NULL);
	vec_for_each(span, &store.spans) {
		const struct tool_command *truth = &run.commands.at[index];

		if (span->phase != PHASE_EXECUTE)
			continue;
		if (!is_right(&run, truth, span))
			ck_abort_msg("%s, %u bits%s, output %d, seed %d: command %zu is %s, %jd ns "
				     "late and %jd ns long (%s)",
				     tool_fault_names[truth->fault], config.tick_bits,
				     config.converts_in_doubles ? " in doubles" : "", config.output,
				     (int)config.seed, index + 1, quality_names[span->quality],
				     (intmax_t)(span->start_ns - truth->start_ns),
				     (intmax_t)span_duration_ns(span),
				     store_string(&store, span_reason(&store, span)));
		faults += truth->fault != FAULT_NONE;
		index++;
	}
	ck_assert_int_eq(index, config.commands);
	ck_assert(faults || config.fault == FAULT_NONE);
	store_free(&store);
	sink_free(&out);
	vec_free(&run.commands);
}

static struct tool_config config_for(enum tool_fault fault, enum tool_output output)
{
	struct tool_config config = tool_default_config();

	config.commands = 400;
	config.fault = fault;
	config.fault_share = fault == FAULT_OUTLASTS_WRAP ? 0.2 : 0.04;
	config.output = output;
	return config;
}

static void check_parts(struct tool_config config)
{
	for (size_t part = 0; part < ARRAY_SIZE(parts); part++) {
		config.tick_hz = parts[part].tick_hz;
		config.tick_bits = parts[part].tick_bits;
		config.converts_in_doubles = parts[part].converts_in_doubles;
		for (config.seed = 1; config.seed <= 4; config.seed++)
			check_run(config);
	}
}

START_TEST(with_host_calls)
{
	check_parts(config_for(_i, TOOL_KERNEL_LOGGING));
}
END_TEST

START_TEST(with_device_records_only)
{
	check_parts(config_for(_i, TOOL_DEVICE_LOGGING));
}
END_TEST

START_TEST(in_a_text_timeline)
{
	check_parts(config_for(_i, TOOL_DEVICE_TIMELINE));
}
END_TEST

START_TEST(with_a_wait_for_only_some)
{
	struct tool_config config = config_for(_i, TOOL_KERNEL_LOGGING);

	config.waits_for_events = true;
	check_parts(config);
}
END_TEST

START_TEST(long_kernels_are_never_changed)
{
	struct tool_config config = config_for(FAULT_NONE, _i);

	config.long_share = 0.02;
	config.waits_for_events = true;
	for (config.commands = 20; config.commands <= 400; config.commands *= 4)
		for (config.buffer_size = 0; config.buffer_size < 20; config.buffer_size += 8)
			check_parts(config);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, long_kernels_are_never_changed, 0, TOOL_DEVICE_TIMELINE + 1);
	tcase_add_loop_test(tests, with_a_wait_for_only_some, 0, FAULT_OUTLASTS_WRAP);
	tcase_add_loop_test(tests, with_host_calls, 0, FAULT_COUNT);
	/*
	 * Without submit times a stale start looks like a late one; only a wait shows a lost wrap.
	 */
	tcase_add_loop_test(tests, with_device_records_only, 0, FAULT_STALE);
	tcase_add_loop_test(tests, in_a_text_timeline, 0, FAULT_OUTLASTS_WRAP);
}
