/* Loader logs against the truth of a modelled program, whole, cut and damaged. */
#include <inttypes.h>

#include "bench/random.h"
#include "bench/ze_program.h"
#include "reports/json.h"
#include "tests/support.h"

static const char *const samples[] = {
	"test-data/loader/lit.log",
	"test-data/loader/results.log",
	"test-data/loader/runtime.log",
};

static json_t *generate(enum ze_layout layout, uint64_t seed, size_t bytes, struct sink *log)
{
	return ze_program_run(&(struct ze_config){ layout, seed, 1 + seed % 6, bytes, 0.03, 0.1 },
			      log);
}

/* The rows of the summary's @table as an object, from the column @key to the column @value. */
static json_t *column_of(const struct store *store, const char *table, const char *key,
			 const char *value)
{
	json_t *summary = summary_of(store, NULL), *column = json_object(), *row;
	size_t index;

	json_array_foreach(json_object_get(summary, table), index, row)
		json_object_set(column, json_string_value(json_object_get(row, key)),
				json_object_get(row, value));
	json_decref(summary);
	return column;
}

static json_t *launches_of(const struct store *store)
{
	json_t *launches = json_object();

	vec_for_each(span, &store->spans) {
		const char *name = store_string(store, store->works.at[span->work].name);

		if (span->phase == PHASE_APPEND &&
		    strcmp(name, "zeCommandListAppendMemoryCopy") != 0)
			json_object_set_new(
				launches, name,
				json_integer(json_integer_value(json_object_get(launches, name)) +
					     1));
	}
	return launches;
}

static void assert_true(json_t *found, const json_t *truth, const char *key)
{
	ck_assert_msg(json_equal(found, json_object_get(truth, key)),
		      "%s: found %s, but the truth is %s", key, json_dumps(found, JSON_SORT_KEYS),
		      json_dumps(json_object_get(truth, key), JSON_SORT_KEYS));
	json_decref(found);
}

START_TEST(every_layout_gives_the_truth)
{
	enum ze_layout layout = _i % ZE_LAYOUT_COUNT;
	struct sink log = sink_to(SINK_MEMORY);
	json_t *truth = generate(layout, _i, 150000, &log);
	struct store store = store_from(sink_contents(&log), NULL);

	assert_true(column_of(&store, "calls", "name", "count"), truth, "calls");
	assert_true(column_of(&store, "errors", "call", "count"), truth, "errors");
	assert_true(column_of(&store, "leaks", "kind", "count"), truth, "leaks");
	ck_assert_int_eq(
		finding_total(&store, "never-returned") + finding_total(&store, "fragment"), 0);
	if (layout == ZE_RESULTS || layout == ZE_MICROS) {
		json_int_t leaked = json_integer_value(
			json_object_get(json_object_get(truth, "leaks"), "memory"));

		assert_true(column_of(&store, "calls", "name", "total_ns"), truth, "total_ns");
		assert_true(launches_of(&store), truth, "launches");
		ck_assert_uint_eq(store.series.count, 1);
		ck_assert_double_eq(vec_last(&store.series.at[0].points)[-1].value,
				    4096.0 * leaked);
	} else {
		vec_for_each(span, &store.spans)
			if (!(span->flags & SPAN_INSTANT) &&
			    (layout != ZE_ERRORS || !store.works.at[span->work].detail))
				ck_abort_msg("a duration was invented");
	}
	store_free(&store);
	json_decref(truth);
	sink_free(&log);
}
END_TEST

/* 0 for a piece that holds no trace. */
static size_t calls_in_piece(struct text piece)
{
	struct options options = default_options();
	struct error error;
	struct store store;
	size_t calls = 0;

	if (try_store(&store, piece, &options, &error) == READ_TRACE) {
		assert_store_is_sound(&store);
		ck_assert_int_eq(finding_total(&store, "leak"), 0);
		vec_for_each(span, &store.spans)
			calls += span->phase == PHASE_CALL;
	}
	store_free(&store);
	return calls;
}

START_TEST(the_halves_of_a_log_add_up_and_claim_no_leaks)
{
	struct sink log = sink_to(SINK_MEMORY);
	json_t *truth = generate(_i % ZE_LAYOUT_COUNT, _i, 20000, &log), *count;
	struct text whole = sink_contents(&log);
	uint64_t random = _i;
	const char *cut =
		1 + (char *)memchr(whole.at + random_between(&random, 1000, 19000), '\n', 1000);
	const char *name;
	size_t calls = 0;

	json_object_foreach(json_object_get(truth, "calls"), name, count)
		calls += json_integer_value(count);
	ck_assert_uint_eq(calls_in_piece(text_between(whole.at, cut)) +
				  calls_in_piece(text_between(cut, text_end(whole))),
			  calls);
	json_decref(truth);
	sink_free(&log);
}
END_TEST

START_TEST(matching_stops_at_a_mark)
{
	struct text sample = source_file(samples[0]);
	struct store store = store_from(sample, NULL);

	ck_assert_uint_eq(store.marks.count, 1);
	ck_assert_str_eq(store_string(&store, store.marks.at[0].label),
			 "Matching stopped at input line 41");
	ck_assert_int_eq(store.marks.at[0].time_ns, store.spans.at[1].start_ns);
	store_free(&store);
	free((char *)sample.at);
}
END_TEST

#define RESULT(text) \
	"[2026-03-09 08:15:42.007] [thread-id: 1] [trace] SUCCESS (ZE_RESULT_SUCCESS) in " text "\n"

/* Lists the arguments of the first call as "key:value", with text in quotes. */
static void assert_arguments(const char *lines, const char *expected)
{
	struct store store = store_from(text_of(lines), NULL);
	struct sink found = sink_to(SINK_MEMORY);
	argument_vec list = { 0 };

	work_list_arguments(&store, store.works.at, &list);
	vec_for_each(item, &list) {
		const struct argument_key *key = &store.argument_keys.at[(*item)->key];

		sink_printf(&found, "%s:", store_string(&store, key->name));
		if (key->type == ARGUMENT_TEXT)
			sink_printf(&found, "'%s' ", store_string(&store, (*item)->value.name));
		else
			sink_printf(&found,
				    key->type == ARGUMENT_ADDRESS ? "%#" PRIx64 " "
								  : "%" PRId64 " ",
				    (*item)->value.integer);
	}
	sink_char(&found, '\0');
	ck_assert_str_eq(found.bytes.at, expected);
	vec_free(&list);
	sink_free(&found);
	store_free(&store);
}

START_TEST(arguments_are_typed_and_give_the_place_in_the_log)
{
	assert_arguments(
		"\033[1mtitle\033[0m\r\n\r\r\n50%\r100%\n" RESULT(
			"zeModuleCreate(hContext=00000000000000C0, desc={stype=0x7ffc10, "
			"pBuildFlags=\"-DX=f(1, 2)\", in={a=1}}, size=64, "
			"timeout=18446744073709551615, phBuildLog=nullptr)"),
		"hContext:0xc0 desc.pBuildFlags:'-DX=f(1, 2)' desc.in.a:1 bytes:64 "
		"timeout:0xffffffffffffffff phBuildLog:0 time_of_day:'08:15:42.007' line:4 ");
	assert_arguments(RESULT("zeMemFree(hContext=0xc0, ptr=0xa"),
			 "hContext:0xc0 time_of_day:'08:15:42.007' line:1 ");
	assert_arguments("---> urFoo\n<--- urFoo(.p = 0x70 ((struct s){.a = 1, .b = 2}), .n = 0x78 "
			 "(16), .list = 0x80 {0x1, 0x2}, .e = UR_ALL) -> UR_RESULT_SUCCESS;\n",
			 "p:'(struct s){.a = 1, .b = 2}' n:16 list:'0x1, 0x2' e:'UR_ALL' line:1 ");
}
END_TEST

static void assert_edges(const char *lines, const char *expected)
{
	struct store store = store_from(text_of(lines), NULL);
	struct sink found = sink_to(SINK_MEMORY);

	vec_for_each(edge, &store.edges)
		if (edge->kind != EDGE_SUBMIT)
			sink_printf(&found, "%s %s>%s, ", edge_kind_names[edge->kind],
				    store_string(&store, store.works.at[edge->from].name),
				    store_string(&store, store.works.at[edge->to].name));
	sink_char(&found, '\0');
	ck_assert_str_eq(found.bytes.at, expected);
	sink_free(&found);
	store_free(&store);
}

START_TEST(waits_and_objects_give_edges)
{
	/* clang-format off */
	assert_edges(RESULT("zeModuleCreate(hContext=0xc0, phModule=0x10)")
		     RESULT("zeKernelCreate(hModule=0x10, desc={pKernelName=\"blur\"}, phKernel=0x20)")
		     RESULT("zeCommandListAppendLaunchKernel(hCommandList=0x30, hKernel=0x20, hSignalEvent=0x40)")
		     RESULT("zeCommandListAppendBarrier(hCommandList=0x30, hSignalEvent=nullptr)")
		     RESULT("zeEventHostSynchronize(hEvent=0x40, timeout=1)")
		     RESULT("zeCommandListHostSynchronize(hCommandList=0x30, timeout=1)")
		     RESULT("zeEventHostReset(hEvent=0x40)")
		     RESULT("zeEventQueryStatus(hEvent=0x40)"),
		     "wait blur>zeEventHostSynchronize, "
		     "wait zeCommandListAppendBarrier>zeCommandListHostSynchronize, "
		     "dependency zeModuleCreate>blur, dependency zeKernelCreate>blur, ");
	assert_edges("---> urEnqueueA(.hQueue = 0x1, .phEvent = 0x70 (0xa)) -> UR_RESULT_SUCCESS;\n"
		     "---> urEnqueueB(.hQueue = 0x2, .phEventWaitList = 0x70 {0xa}) -> UR_RESULT_SUCCESS;\n"
		     "---> urEventWait(.n = 2, .phEventWaitList = 0x70 {0x9, 0xa}) -> UR_RESULT_SUCCESS;\n"
		     "---> urQueueFinish(.hQueue = 0x2) -> UR_RESULT_SUCCESS;\n",
		     "dependency urEnqueueA>urEnqueueB, wait urEnqueueA>urEventWait, "
		     "wait urEnqueueB>urQueueFinish, ");
	/* clang-format on */
}
END_TEST

START_TEST(chunks_and_threads_do_not_matter)
{
	struct text sample = source_file(samples[_i]);

	assert_chunking_is_invisible(sample);
	free((char *)sample.at);
}
END_TEST

START_TEST(line_numbers_do_not_depend_on_chunks)
{
	struct text sample = source_file(samples[1]);
	struct options options = default_options();
	struct store store;
	struct error error;
	int64_t line = 0;

	options.read.chunk_bytes = 97;
	ck_assert_int_eq(try_store(&store, sample, &options, &error), READ_TRACE);
	for (const char *at = sample.at; at < strstr(sample.at, "] zeContextDestroy(");
	     at = strchr(at, '\n') + 1)
		line++;
	vec_for_each(work, &store.works)
		if (work->name == store_name(&store, "zeContextDestroy") && line) {
			ck_assert_int_eq(store.arguments.at[work->arguments].value.integer, line);
			line = 0;
		}
	ck_assert_int_eq(line, 0);
	store_free(&store);
	free((char *)sample.at);
}
END_TEST

START_TEST(a_step_ends_at_the_same_line_in_any_chunks)
{
#define STEP(job) job "\tRun\t2026-01-05T10:20:30.1234567Z "
#define CALL "[2026-03-09 08:15:42.007] [thread-id: 1] [trace] zeInit(flags)\n"
	static const char *const lines[] = {
		STEP("a") "FAIL: a.cpp (1 of 2)\n",
		STEP("a") "a.cpp:3:1: error: CHECK: expected string not found\n",
		STEP("a") CALL,
		STEP("b") CALL,
		STEP("b") "<<<<<<\n",
		STEP("b") "1: " CALL,
		"<stdin>:1:1: note: scanning from here\n",
		"10:20:30 [1] [trace] zeInit(flags)\n",
		"##[group]Run ./retry\n",
		CALL,
	};
	struct sink log = sink_to(SINK_MEMORY);
	uint64_t random = 1;

	for (int i = 0; i < 1000; i++)
		sink_string(&log, lines[random_next(&random) % ARRAY_SIZE(lines)]);
	assert_chunking_is_invisible(sink_contents(&log));
	sink_free(&log);
}
END_TEST

static void append_damaged(struct sink *out, struct text sample, uint64_t *random)
{
	for (const char *at = sample.at, *end; (end = strchr(at, '\n')); at = end + 1) {
		struct text line = text_between(at, end + 1);

		if (random_chance(random, 0.1))
			line.length = random_next(random) % line.length;
		for (int64_t copies = random_chance(random, 0.2) ? random_between(random, 0, 2) : 1;
		     copies--;)
			sink_text(out, line);
		if (out->bytes.count && random_chance(random, 0.1))
			out->bytes.at[random_next(random) % out->bytes.count] =
				"09:[(=\n\033\xff"[random_next(random) % 10];
	}
}

START_TEST(damaged_logs_give_sound_models)
{
	struct text sample = source_file(samples[_i]), other = source_file(samples[0]);
	struct options options = default_options();
	uint64_t random = _i;

	for (int round = 0; round < 150; round++) {
		struct sink damaged = sink_to(SINK_MEMORY);
		struct error error;
		struct store store;

		append_damaged(&damaged, sample, &random);
		append_damaged(&damaged, other, &random);
		ck_assert_int_eq(try_store(&store, sink_contents(&damaged), &options, &error),
				 READ_TRACE);
		assert_store_is_sound(&store);
		if (round % 15 == 0)
			assert_chunking_is_invisible(sink_contents(&damaged));
		store_free(&store);
		sink_free(&damaged);
	}
	free((char *)sample.at);
	free((char *)other.at);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_layout_gives_the_truth, 0, 6 * ZE_LAYOUT_COUNT);
	tcase_add_loop_test(tests, the_halves_of_a_log_add_up_and_claim_no_leaks, 0,
			    6 * ZE_LAYOUT_COUNT);
	tcase_add_test(tests, arguments_are_typed_and_give_the_place_in_the_log);
	tcase_add_test(tests, waits_and_objects_give_edges);
	tcase_add_test(tests, line_numbers_do_not_depend_on_chunks);
	tcase_add_test(tests, matching_stops_at_a_mark);
	tcase_add_test(tests, a_step_ends_at_the_same_line_in_any_chunks);
	tcase_add_loop_test(tests, chunks_and_threads_do_not_matter, 0, ARRAY_SIZE(samples));
	tcase_add_loop_test(tests, damaged_logs_give_sound_models, 0, ARRAY_SIZE(samples));
}
