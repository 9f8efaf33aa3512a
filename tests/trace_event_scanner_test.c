/* The trace-event scanner: against jansson on valid JSON, and on JSON that is cut or damaged. */
#include "bench/random.h"
#include "bench/unitrace.h"
#include "parsers/trace_event/time.h"
#include "reports/json.h"
#include "tests/support.h"

static const char *const pieces[] = {
	"a", "gemm<float, 4>", "\"", "\\", "}, {", "\", \"cat\": \"", "é", "]", "{\"ph\"", "😀", " ",
};

static json_t *random_string(uint64_t *random)
{
	char text[200] = "x", *end = text + 1;

	for (int64_t count = random_between(random, 0, 6); count--;)
		end = stpcpy(end, pieces[random_next(random) % ARRAY_SIZE(pieces)]);
	return json_string(text);
}

static json_t *random_record(uint64_t *random)
{
	const char *keys[] = { "ph", "pid", "tid", "name", "ts", "dur", "args", "cat", "extra" };
	json_t *values[] = {
		json_string("X"),
		json_integer(random_between(random, 1, 3)),
		json_integer(random_between(random, 1, UINT32_MAX)),
		random_string(random),
		json_real((double)random_between(random, 0, 1000000000000) / 8),
		json_integer(random_between(random, 0, 100000)),
		json_pack("{s:[{s:s},{s:n}],s:o}", "list", "ph", "X", "ts", "name",
			  random_string(random)),
		random_string(random),
		json_pack("[b,{s:f}]", 1, "dur", 1e-7),
	};
	json_t *record = json_object();

	for (size_t left = ARRAY_SIZE(keys); left; left--) {
		size_t pick = random_next(random) % left;

		json_object_set_new(record, keys[pick], values[pick]);
		keys[pick] = keys[left - 1];
		values[pick] = values[left - 1];
	}
	return record;
}

START_TEST(agrees_with_jansson)
{
	const size_t layouts[] = { 0, JSON_COMPACT, JSON_INDENT(1),
				   JSON_INDENT(9) | JSON_ENSURE_ASCII };
	json_t *records = json_array(), *whole, *record;
	struct sink out = sink_to(SINK_MEMORY);
	uint64_t random = _i;
	struct store store;
	size_t index;

	for (int i = 0; i < 150; i++)
		json_array_append_new(records, random_record(&random));
	whole = _i % 3 ? json_pack("{s:[o],s:O,s:{s:o}}", "before", random_record(&random),
				   "traceEvents", records, "after", "decoy", random_record(&random))
		       : json_incref(records);
	if (_i % 3)
		json_object_del(json_array_get(json_object_get(whole, "before"), 0), "ph");
	sink_json(&out, whole, layouts[_i % ARRAY_SIZE(layouts)]);
	store = store_from(sink_contents(&out), NULL);
	ck_assert_int_eq(store.spans.count, json_array_size(records));
	ck_assert_int_eq(store.findings.count, 0);
	json_array_foreach(records, index, record) {
		const struct span *span = &store.spans.at[index];

		ck_assert_str_eq(store_string(&store, store.works.at[index].name),
				 json_string_value(json_object_get(record, "name")));
		ck_assert(span->start_ns ==
				  llround(json_real_value(json_object_get(record, "ts")) * 1000) &&
			  span_duration_ns(span) ==
				  json_integer_value(json_object_get(record, "dur")) * 1000 &&
			  strtoll(store_string(&store, span_track(&store, span)->name), NULL, 10) ==
				  json_integer_value(json_object_get(record, "tid")));
	}
	assert_chunking_is_invisible(sink_contents(&out));
	store_free(&store);
	sink_free(&out);
	json_decref(whole);
	json_decref(records);
}
END_TEST

#define LONG_CATEGORY "a category so long that the records differ only past their first 64 bytes"

/* Each record leaves the common start at another member, and some in the middle of a value. */
START_TEST(records_that_start_alike_keep_what_differs)
{
	static const char *const names[] = { "gemm", "gemm", "gemm", "gemm2", "gem\\u006d" };
	struct sink out = sink_to(SINK_MEMORY), expected = out, found = out;
	uint64_t random = _i;
	struct store store;

	for (int i = 0; i < 300; i++) {
		const char *name = names[random_next(&random) % (i < 100 ? 3 : ARRAY_SIZE(names))];
		int tid = i < 20 || random_next(&random) % 8 ? 7 : 71;
		int duration = i < 10 || random_next(&random) % 4 ? 1 : 10;

		sink_printf(&out,
			    "%c{\"ph\": \"X\", \"cat\": \"" LONG_CATEGORY
			    "\", \"name\": \"%s\", \"pid\": 1, "
			    "\"tid\": %d, \"dur\": %d, \"ts\": %d}\n",
			    i ? ',' : '[', name, tid, duration, 20 * i);
		sink_printf(&expected, "%s %d %d\n", strchr(name, '2') ? "gemm2" : "gemm", tid,
			    duration);
	}
	sink_char(&out, ']');
	store = store_from(sink_contents(&out), NULL);
	vec_for_each(span, &store.spans)
		sink_printf(&found, "%s %s %d\n",
			    store_string(&store, store.works.at[span->work].name),
			    store_string(&store, span_track(&store, span)->name),
			    (int)(span_duration_ns(span) / 1000));
	ck_assert(text_equal(sink_contents(&found), sink_contents(&expected)));
	store_free(&store);
	sink_free(&out);
	sink_free(&expected);
	sink_free(&found);
}
END_TEST

START_TEST(reads_times_exactly)
{
	static const struct {
		char text[48];
		uint64_t ns;
	} cases[] = {
		{ "1750000000500040.250000", 1750000000500040250 },
		{ "579358571.011000", 579358571011 },
		{ "1.75e+15", 1750000000000000000 },
		{ "5e-4", 1 },
		{ "15000E-7", 2 },
		{ "-336.875", (uint64_t)-336875 },
		{ "9223372036854776.000000", 9223372036854776000U },
		{ "18446744073709552.000000", UINT64_MAX },
		{ "1e99999999999999999999999", UINT64_MAX },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bool is_unsigned = false;
		int64_t ns = 0;

		ck_assert_ptr_eq(json_scan_time(cases[i].text, &ns, &is_unsigned),
				 strchr(cases[i].text, '\0'));
		ck_assert_uint_eq((uint64_t)ns, cases[i].ns);
		ck_assert_int_eq(is_unsigned, *cases[i].text != '-' && ns < 0);
	}
}
END_TEST

static struct sink small_dump(void)
{
	struct tool_config config = tool_default_config();
	struct sink out = sink_to(SINK_MEMORY);
	struct tool_run run;

	config.commands = 4;
	run = tool_simulate(&config);
	tool_print(&out, &run);
	vec_free(&run.commands);
	return out;
}

static size_t whole_slices(struct text text)
{
	size_t count = 0;

	for (const char *at = text.at; at < text_end(text); at++)
		count += text_starts_with(text_between(at, text_end(text)), TEXT("\"id\": 0}")) ||
			 (text_starts_with(text_between(at, text_end(text)), TEXT("\"}}")) &&
			  is_digit(at[-1]) && at[-2] == '"');
	return count;
}

START_TEST(a_cut_at_any_byte_keeps_every_whole_record)
{
	struct sink out = small_dump();
	struct options options = default_options();

	options.read.chunk_bytes = 700;
	for (struct text cut = { out.bytes.at, 0 }; cut.length < out.bytes.count - 3;
	     cut.length++) {
		struct error error;
		struct store store;
		enum read_result result = try_store(&store, cut, &options, &error);
		size_t changed = 0;

		vec_for_each(span, &store.spans)
			changed += span->quality != QUALITY_MEASURED;
		ck_assert_msg(
			store.works.count == whole_slices(cut) && !changed &&
				(result == READ_TRACE) == (store.works.count > 0) &&
				(result != READ_TRACE || finding_total(&store, "cut-input") == 1),
			"wrong when cut at %zu", cut.length);
		store_free(&store);
	}
	sink_free(&out);
}
END_TEST

START_TEST(damage_never_gives_an_unsound_model)
{
	static const char *const samples[] = {
		"unitrace/ranks.json",	 "unitrace/onetrace.json",
		"unitrace/console.txt",	 "unitrace/cliloader-ticks.txt",
		"trace_event/cuda.json", "trace_event/export.trace.json",
		"trace_event/mixed.log"
	};
	static const char *const splices[] = { "\"",
					       "\\",
					       "{",
					       "}",
					       "]",
					       "\n",
					       "-",
					       ",",
					       "e9",
					       "9223372036854775807",
					       "9223372036854775",
					       "99999" };
	char *path = xasprintf("test-data/%s", samples[_i]);
	struct text sample = source_file(path);
	struct options options = default_options();
	uint64_t random = _i;

	for (int round = 0; round < 1000; round++) {
		struct sink out = sink_to(SINK_MEMORY);
		struct error error;
		struct store store;

		for (size_t at = 0, length; at < sample.length;
		     at += length + random_next(&random) % 3) {
			length = min_size(random_next(&random) % 600, sample.length - at);
			sink_text(&out, (struct text){ sample.at + at, length });
			sink_string(&out, splices[random_next(&random) % ARRAY_SIZE(splices)]);
		}
		options.read.ticks.hz = round % 2 ? 19200000 : 0;
		if (try_store(&store, sink_contents(&out), &options, &error) == READ_TRACE) {
			assert_store_is_sound(&store);
			free(written(&store, "chrome"));
			if (round % 20 == 0)
				assert_chunking_is_invisible(sink_contents(&out));
		}
		store_free(&store);
		sink_free(&out);
	}
	free((char *)sample.at);
	free(path);
}
END_TEST

START_TEST(a_mixed_stream_reads_the_same_wherever_chunks_end)
{
	struct text sample = source_file("test-data/trace_event/mixed.log");
	struct store store = store_from(sample, NULL);

	ck_assert_int_eq(store.sources.count, 4);
	ck_assert_int_eq(store.works.count, 6);
	assert_chunking_is_invisible(sample);
	store_free(&store);
	free((char *)sample.at);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, agrees_with_jansson, 0, 12);
	tcase_add_loop_test(tests, records_that_start_alike_keep_what_differs, 0, 4);
	tcase_add_test(tests, reads_times_exactly);
	tcase_add_test(tests, a_mixed_stream_reads_the_same_wherever_chunks_end);
	tcase_add_test(tests, a_cut_at_any_byte_keeps_every_whole_record);
	tcase_add_loop_test(tests, damage_never_gives_an_unsound_model, 0, 7);
}
