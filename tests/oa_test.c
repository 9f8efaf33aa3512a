/* OA recordings from a modelled GPU, against what the model knows to be right. */
#include "base/units.h"
#include "bench/oa_model.h"
#include "bench/random.h"
#include "tests/support.h"
#include "timelines/oa/sampler.h"

#define DEVICE_AT 24
#define FORMAT_AT (DEVICE_AT + 32)
#define LOAD(...) ((struct oa_model_load){ __VA_ARGS__ })
#define BEGIN(gpu_name, ...)                                                                    \
	oa_model_begin(&gpu,                                                                    \
		       (struct oa_model_options){ .gpu = oa_model_gpu(gpu_name), __VA_ARGS__ }, \
		       SINK_MEMORY)

static struct oa_model gpu;
static struct store store;
static json_t *summary;

static void forget(void)
{
	if (summary)
		store_free(&store);
	json_decref(summary);
	summary = NULL;
}

static void clean_up(void)
{
	forget();
	oa_model_free(&gpu);
}

static void read_with(struct text bytes, const struct options *options)
{
	forget();
	store = store_from(bytes, options);
	summary = summary_of(&store, options);
}

static void read_as_is(void)
{
	read_with(sink_contents(&gpu.out), NULL);
}

static void end_and_read(void)
{
	oa_model_end(&gpu);
	read_as_is();
}

static json_t *figure(const char *table, const char *name)
{
	return json_object_get(json_object_get(summary, table), name);
}

static double metric(const char *name)
{
	ck_assert_msg(json_is_number(figure("metrics", name)), "no %s", name);
	return json_number_value(figure("metrics", name));
}

static void assert_refused(const char *cause)
{
	struct options options = default_options();
	struct store refused;
	struct error error;

	ck_assert_int_eq(try_store(&refused, sink_contents(&gpu.out), &options, &error),
			 READ_FAILED);
	ck_assert_msg(strstr(error.message, cause), "%s", error.message);
	store_free(&refused);
}

static void assert_totals_are_right(int64_t times)
{
	ck_assert_int_eq(json_object_size(json_object_get(summary, "counters")), gpu.counter_count);
	for (size_t i = 0; i < gpu.counter_count; i++)
		ck_assert_msg(json_integer_value(figure("counters", gpu.counters[i].name)) ==
				      times * (int64_t)gpu.counters[i].total,
			      "%s of %s", gpu.counters[i].name, gpu.options.gpu->name);
}

static void assert_all_is_right(void)
{
	const struct span *span = store.spans.at;

	assert_totals_are_right(1);
	vec_for_each(truth, &gpu.spans) {
		if (truth->context == MODEL_IDLE)
			continue;
		ck_assert(span < store.spans.at + store.spans.count);
		ck_assert_int_eq(
			strtoll(store_string(&store, span_track(&store, span)->name), NULL, 10),
			truth->context);
		ck_assert_int_le(llabs(span->start_ns - truth->start_ns), 100);
		ck_assert_int_le(llabs(span->end_ns - truth->end_ns), 100);
		span++;
	}
	ck_assert(!store.spans.count || span == store.spans.at + store.spans.count);
}

/* The payload of the report that is @back records from the end of what has been written. */
static char *report_back(size_t back)
{
	return gpu.out.bytes.at + gpu.out.bytes.count -
	       back * oa_model_record_bytes(gpu.options.gpu) + 8;
}

START_TEST(every_gpu_and_driver_with_wraps_drift_and_losses)
{
	for (const struct oa_model_gpu *kind = oa_model_gpus; kind->name; kind++) {
		for (uint64_t seed = 0; seed < 8; seed++) {
			if (!kind->numbers[seed & 1])
				continue;
			BEGIN(kind->name, .seed = seed, .xe = seed & 1, .ring_dump = seed & 2,
			      .doubled_header = seed & 4, .wrap_after_ns = 150 * NS_PER_MS,
			      .correlation_ns = 100 * NS_PER_MS, .drift_ppm = 40,
			      .loss_chance = seed & 2 ? 0 : 0.1);
			oa_model_run_randomly(&gpu, 400);
			end_and_read();
			assert_all_is_right();
			ck_assert_int_eq(finding_total(&store, "oa-reports-lost"),
					 gpu.lost_reports);
			ck_assert_int_eq(finding_total(&store, "oa-buffer-lost"), gpu.lost_buffers);
			ck_assert_int_eq(finding_total(&store, "unreadable-records"), 0);
			if (seed < 2)
				assert_chunking_is_invisible(sink_contents(&gpu.out));
			clean_up();
		}
	}
}

START_TEST(metrics_come_from_each_gpus_own_counters)
{
	for (const struct oa_model_gpu *kind = oa_model_gpus; kind->name; kind++) {
		if (!kind->busy)
			continue;
		BEGIN(kind->name, .xe = !kind->numbers[0]);
		oa_model_run(&gpu, 32, 10, LOAD(80, 40, 20));
		oa_model_run(&gpu, MODEL_IDLE, 30, LOAD(0));
		end_and_read();
		ck_assert_double_eq_tol(metric("GpuBusy"), 20, 1e-9);
		ck_assert_double_eq_tol(metric("EuActive"), 10, 1e-9);
		ck_assert_double_eq_tol(metric("EuStall"), 5, 1e-9);
		ck_assert_double_eq(metric("GpuTime"), 40e6);
		ck_assert_double_eq(metric("AvgGpuCoreFrequency"), 1e9);
		ck_assert_int_eq(store.findings.count, !kind->valid_bit);
		ck_assert_int_eq(store.series.count, 4);
		ck_assert_double_eq_tol(store.series.at[0].points.at[9].value, 80, 1e-9);
		ck_assert_double_eq(store.series.at[0].points.at[10].value, 0);
		clean_up();
	}
}

START_TEST(contexts_have_their_own_metrics)
{
	json_t *rows;

	BEGIN("tgl");
	oa_model_run(&gpu, 32, 10, LOAD(100, 50));
	oa_model_run(&gpu, 64, 5, LOAD(60, 10));
	oa_model_run(&gpu, 32, 30, LOAD(80, 30));
	end_and_read();
	rows = json_object_get(summary, "context_metrics");
	ck_assert_int_eq(json_array_size(rows), 2);
	ck_assert_str_eq(json_string_value(json_object_get(json_array_get(rows, 0), "context")),
			 "32");
	ck_assert_double_eq(json_real_value(json_object_get(json_array_get(rows, 0), "GpuBusy")),
			    85);
	ck_assert_double_eq(json_real_value(json_object_get(json_array_get(rows, 1), "EuActive")),
			    10);
	ck_assert_int_eq(store.spans.at[1].quality, QUALITY_MEASURED);
	ck_assert_int_eq(store.spans.at[2].quality, QUALITY_INCOMPLETE);
}

START_TEST(a_span_of_minutes_loses_no_wrap)
{
	/* With no correlation between the first and the last, and then with only the last. */
	BEGIN("dg2", .period_ns = 500 * NS_PER_MS, .correlation_ns = 1000 * NS_PER_S,
	      .ring_dump = _i, .doubled_header = true);
	oa_model_run(&gpu, 128, 700, LOAD(74, 60, 10));
	oa_model_run(&gpu, 256, 100, LOAD(74, 60, 10));
	end_and_read();
	assert_all_is_right();
	ck_assert_double_eq_tol(metric("GpuBusy"), 74, 1e-9);
	ck_assert_int_eq(finding_total(&store, "oa-long-step"), 0);
	ck_assert_int_eq(finding_total(&store, "oa-few-correlations"), _i);
}

START_TEST(a_step_in_which_a_counter_can_go_round_is_pointed_out)
{
	BEGIN("dg2", .period_ns = 5 * NS_PER_S);
	oa_model_run(&gpu, 128, 2, LOAD(50));
	end_and_read();
	ck_assert_int_eq(finding_total(&store, "oa-long-step"), 2);
}

START_TEST(a_lost_buffer_is_a_gap)
{
	BEGIN("skl");
	oa_model_run(&gpu, 32, 2, LOAD(100));
	oa_model_lose_buffer(&gpu, 7 * NS_PER_S);
	oa_model_run(&gpu, 32, 3, LOAD(100));
	end_and_read();
	ck_assert_int_eq(store.spans.count, 2);
	ck_assert_double_eq(metric("GpuTime"), 5e6);
	ck_assert_double_eq(metric("GpuBusy"), 100);
	ck_assert(store.sources.at->capabilities.estimates_busy_time);
	ck_assert_int_eq(store.blind_spots.count, 1);
	ck_assert_int_eq(store.blind_spots.at->start_ns, store.spans.at[0].end_ns);
	ck_assert_int_eq(store.blind_spots.at->end_ns, store.spans.at[1].start_ns);
	ck_assert_double_nan(store.series.at[0].points.at[2].value);
}

START_TEST(dg2_finds_a_switch_whose_report_was_lost)
{
	BEGIN("dg2");
	oa_model_run(&gpu, 128, 2, LOAD(100));
	oa_model_lose_report(&gpu);
	gpu.context = 256;
	oa_model_run(&gpu, 256, 3, LOAD(100));
	end_and_read();
	assert_all_is_right();
	ck_assert_int_eq(store.spans.at[0].quality, QUALITY_ESTIMATED);
}

START_TEST(dg2_takes_no_mmio_marker_for_a_context)
{
	BEGIN("dg2");
	oa_model_run(&gpu, 128, 3, LOAD(100));
	report_back(3)[2] = 0;
	report_back(3)[3] = 2;
	report_back(3)[8] = 0x55;
	end_and_read();
	ck_assert_int_eq(store.spans.count, 1);
	ck_assert_str_eq(store_string(&store, span_track(&store, store.spans.at)->name), "128");
}

START_TEST(dg2_has_another_layout_at_the_same_size)
{
	BEGIN("dg2");
	oa_model_run(&gpu, 128, 50, LOAD(100));
	end_and_read();
	assert_totals_are_right(1);
	/* The same bytes under the older format's number: A36 turns into the top of A0 to A3. */
	gpu.out.bytes.at[FORMAT_AT] = 10;
	read_as_is();
	ck_assert_ptr_null(figure("counters", "A36"));
	ck_assert_int_ne(json_integer_value(figure("counters", "A0")), gpu.counters[1].total);
	ck_assert(json_is_null(figure("metrics", "GpuBusy")));
	ck_assert_int_eq(finding_total(&store, "oa-impossible-metric"), 1);
}

/* 320 and 384 bytes are the sizes of Mesa's query snapshots, and no stride in a recording. */
START_TEST(the_stride_is_each_records_own)
{
	static const char foreign[8 + 320] = { 5, 0, 0, 0, 0, 0, 0x48, 1 };
	static const char oversized[8 + 384] = { 1, 0, 0, 0, 0, 0, (char)0x88, 1 };

	BEGIN("tgl");
	oa_model_run(&gpu, 32, 3, LOAD(100));
	sink_text(&gpu.out, (struct text){ foreign, sizeof(foreign) });
	oa_model_run(&gpu, 64, 3, LOAD(100));
	sink_text(&gpu.out, (struct text){ oversized, sizeof(oversized) });
	oa_model_run(&gpu, 32, 3, LOAD(100));
	end_and_read();
	assert_all_is_right();
	ck_assert_int_eq(finding_total(&store, "oa-unknown-records"), 1);
	ck_assert_int_eq(finding_total(&store, "unreadable-records"), 1);
}

START_TEST(the_xe_recorders_copies_are_dropped)
{
	char record[8 + 576];

	BEGIN("lnl", .xe = true);
	oa_model_run(&gpu, 32, 3, LOAD(100));
	memcpy(record, report_back(1) - 8, sizeof(record));
	for (int i = 0; i < 6; i++)
		sink_text(&gpu.out, (struct text){ record, sizeof(record) });
	end_and_read();
	assert_all_is_right();
	ck_assert_int_eq(finding_total(&store, "oa-repeated-reports"), 6);
}

START_TEST(an_unknown_metric_set_gives_raw_counters)
{
	char *text;

	BEGIN("tgl", .metric_set = "Render");
	oa_model_run(&gpu, 32, 3, LOAD(100));
	end_and_read();
	assert_all_is_right();
	ck_assert(json_is_null(figure("metrics", "GpuBusy")));
	ck_assert_double_eq(metric("AvgGpuCoreFrequency"), 1e9);
	ck_assert_int_eq(finding_total(&store, "oa-raw-counters"), 1);
	text = written(&store, "text");
	ck_assert_ptr_nonnull(strstr(text, "Raw counters"));
	free(text);
}

START_TEST(what_cannot_be_read_is_refused_by_name)
{
	BEGIN("tgl", .xe = true);
	assert_refused("fewer than two reports");
	oa_model_run(&gpu, 32, 3, LOAD(100));
	gpu.out.bytes.at[FORMAT_AT] = 12;
	assert_refused("PEC64u64_B8_C8");
	gpu.out.bytes.at[FORMAT_AT] = 99;
	assert_refused("unknown format 99");
	gpu.out.bytes.at[FORMAT_AT] = 11;
	assert_refused("do not fit its format, PEC64u64");
	gpu.out.bytes.at[8] = 2;
	assert_refused("version 2");
}

START_TEST(a_cut_file_gives_its_whole_reports_padded_or_not)
{
	static const char zeros[5000];
	size_t whole;

	BEGIN("tgl");
	oa_model_run(&gpu, 32, 40, LOAD(100));
	whole = gpu.out.bytes.count;
	oa_model_run(&gpu, 32, 1, LOAD(100));
	for (size_t kept = 1; kept < 264; kept += 7) {
		struct sink cut = sink_to(SINK_MEMORY);

		sink_text(&cut, (struct text){ gpu.out.bytes.at, whole + kept });
		sink_text(&cut, (struct text){ zeros, _i ? sizeof(zeros) : 0 });
		read_with(sink_contents(&cut), NULL);
		ck_assert_int_eq(finding_total(&store, "cut-input"), 1);
		ck_assert_double_eq(metric("GpuCoreClocks"), 39e6);
		ck_assert_double_eq(metric("GpuBusy"), 100);
		if (kept == 99)
			assert_chunking_is_invisible(sink_contents(&cut));
		sink_free(&cut);
	}
}

START_TEST(zeros_after_a_whole_report_cost_nothing)
{
	BEGIN("tgl");
	oa_model_run(&gpu, 32, 40, LOAD(100));
	sink_text(&gpu.out, TEXT("\0\0\0\0\0\0\0\0\0\0\0\0"));
	read_as_is();
	assert_all_is_right();
}

START_TEST(without_correlations_the_clock_is_the_gpus)
{
	BEGIN("skl", .ring_dump = true);
	oa_model_run(&gpu, 32, 5, LOAD(100));
	read_as_is();
	ck_assert_int_eq(store.sources.at[0].clock, CLOCK_KIND_NONE);
	ck_assert_int_le(
		llabs(json_integer_value(json_object_get(summary, "busy_ns")) - 4 * NS_PER_MS), 1);
}

START_TEST(a_damaged_correlation_is_left_out)
{
	BEGIN("skl", .correlation_ns = 10 * NS_PER_MS);
	oa_model_run_randomly(&gpu, 50);
	oa_model_end(&gpu);
	memset(gpu.out.bytes.at + gpu.out.bytes.count - 4, 0, 4);
	read_as_is();
	assert_all_is_right();
	ck_assert_int_eq(finding_total(&store, "unreadable-records"), 1);
}

START_TEST(no_step_is_taken_backwards)
{
	BEGIN("skl");
	oa_model_run(&gpu, 32, 5, LOAD(100));
	gpu.ticks -= 100000;
	gpu.counters[0].value -= 9000000;
	oa_model_run(&gpu, 32, 4, LOAD(100));
	end_and_read();
	ck_assert_int_eq(finding_total(&store, "oa-time-reversed"), 1);
	ck_assert_double_eq(metric("GpuCoreClocks"), 8e6);
}

START_TEST(joined_recordings_add_up_only_if_alike)
{
	struct sink joined = sink_to(SINK_MEMORY);

	BEGIN("tgl");
	oa_model_run(&gpu, 32, 5, LOAD(100));
	oa_model_end(&gpu);
	sink_text(&joined, sink_contents(&gpu.out));
	sink_text(&joined, sink_contents(&gpu.out));
	read_with(sink_contents(&joined), NULL);
	assert_totals_are_right(2);

	oa_model_free(&gpu);
	BEGIN("lnl", .xe = true);
	oa_model_run(&gpu, 32, 10, LOAD(50));
	oa_model_end(&gpu);
	sink_text(&joined, sink_contents(&gpu.out));
	read_with(sink_contents(&joined), NULL);
	ck_assert_int_eq(json_integer_value(figure("counters", "LNL 64a0, RenderBasic: PEC32")),
			 5e6);
	ck_assert_double_eq(metric("GpuBusy"), 75);
	sink_free(&joined);
}

START_TEST(metrics_follow_the_window)
{
	struct options options = default_options();

	BEGIN("tgl");
	oa_model_run(&gpu, 32, 10, LOAD(100));
	oa_model_run(&gpu, 64, 10, LOAD(40));
	oa_model_end(&gpu);
	options.selection.from_ns = 9500 * NS_PER_US;
	options.selection.to_ns = 12 * NS_PER_MS;
	read_with(sink_contents(&gpu.out), &options);
	ck_assert_double_eq_tol(metric("GpuBusy"), 52, 1e-3);
	ck_assert_str_eq(json_string_value(json_object_get(
				 json_array_get(json_object_get(summary, "findings"), 0), "code")),
			 "oa-whole-counters");
}

START_TEST(plots_are_thinned_but_totals_and_spans_are_not)
{
	BEGIN("mtl-media", .mean_span_reports = 2000);
	oa_model_run_randomly(&gpu, 3 * OA_MOST_INNER_SAMPLES);
	end_and_read();
	assert_all_is_right();
	ck_assert_int_le(store.series.at[0].points.count,
			 OA_MOST_INNER_SAMPLES + gpu.spans.count + 1);
	ck_assert_int_ge(store.series.at[0].points.count, OA_MOST_INNER_SAMPLES / 2);
}

START_TEST(random_damage_gives_a_sound_model_or_an_error)
{
	struct options options = default_options();
	uint64_t random = 7;

	for (uint64_t round = 0; round < 700; round++) {
		const struct oa_model_gpu *kind = &oa_model_gpus[round % 7];
		struct store damaged;
		struct error error;

		BEGIN(kind->name, .seed = round, .xe = !kind->numbers[0], .loss_chance = 0.2,
		      .mean_span_reports = 2, .correlation_ns = 3 * NS_PER_MS);
		oa_model_run_randomly(&gpu, 12);
		oa_model_end(&gpu);
		for (int i = 0; i < 12; i++)
			gpu.out.bytes.at[random_next(&random) % gpu.out.bytes.count] =
				(char)random_next(&random);
		if (try_store(&damaged, sink_contents(&gpu.out), &options, &error) == READ_TRACE)
			assert_store_is_sound(&damaged);
		store_free(&damaged);
		oa_model_free(&gpu);
	}
}

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, clean_up);
	tcase_add_test(tests, every_gpu_and_driver_with_wraps_drift_and_losses);
	tcase_add_test(tests, metrics_come_from_each_gpus_own_counters);
	tcase_add_test(tests, contexts_have_their_own_metrics);
	tcase_add_loop_test(tests, a_span_of_minutes_loses_no_wrap, 0, 2);
	tcase_add_test(tests, a_step_in_which_a_counter_can_go_round_is_pointed_out);
	tcase_add_test(tests, a_lost_buffer_is_a_gap);
	tcase_add_test(tests, dg2_finds_a_switch_whose_report_was_lost);
	tcase_add_test(tests, dg2_takes_no_mmio_marker_for_a_context);
	tcase_add_test(tests, dg2_has_another_layout_at_the_same_size);
	tcase_add_test(tests, the_stride_is_each_records_own);
	tcase_add_test(tests, the_xe_recorders_copies_are_dropped);
	tcase_add_test(tests, an_unknown_metric_set_gives_raw_counters);
	tcase_add_test(tests, what_cannot_be_read_is_refused_by_name);
	tcase_add_loop_test(tests, a_cut_file_gives_its_whole_reports_padded_or_not, 0, 2);
	tcase_add_test(tests, zeros_after_a_whole_report_cost_nothing);
	tcase_add_test(tests, without_correlations_the_clock_is_the_gpus);
	tcase_add_test(tests, a_damaged_correlation_is_left_out);
	tcase_add_test(tests, no_step_is_taken_backwards);
	tcase_add_test(tests, joined_recordings_add_up_only_if_alike);
	tcase_add_test(tests, metrics_follow_the_window);
	tcase_add_test(tests, plots_are_thinned_but_totals_and_spans_are_not);
	tcase_add_test(tests, random_damage_gives_a_sound_model_or_an_error);
}
