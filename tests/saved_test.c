/* Reading a summary back: the same cells as the view had, or a refusal. */
#include "bench/random.h"
#include "reports/json.h"
#include "src/saved.h"
#include "tests/support.h"

#define DAMAGED_COPIES 2000

static const char *const samples[] = {
	"test-data/kernel/desktop.txt",
	"test-data/loader/lit.log",
	"test-data/trace_event/cuda.json",
};

static int parse(struct summary_data *summary, struct text json, struct error *error)
{
	struct sink bytes = sink_to(SINK_MEMORY);
	int status;

	sink_text(&bytes, json);
	status = saved_parse(summary, &bytes, error);
	sink_free(&bytes);
	return status;
}

/* The caller frees it. */
static char *summary_text(const char *path)
{
	struct text trace = source_file(path);
	struct store store = store_from(trace, NULL);
	char *json = written(&store, "json");

	store_free(&store);
	free((char *)trace.at);
	return json;
}

START_TEST(each_table_is_written_again_as_it_was)
{
	char *json = summary_text(samples[_i]);
	struct summary_data summary;
	struct error error;

	ck_assert_int_eq(parse(&summary, text_of(json), &error), 0);
	ck_assert_uint_gt(summary.tables.count, 8);
	vec_for_each(table, &summary.tables) {
		struct sink member = sink_to(SINK_MEMORY);

		sink_printf(&member, "\n \"%s\": ", (*table)->kind->key);
		sink_json_table(&member, summary.names, *table);
		ck_assert_msg(strstr(json, sink_terminate(&member)), "%s", (*table)->kind->key);
		sink_free(&member);
	}
	saved_free(&summary);
	free(json);
}
END_TEST

START_TEST(text_is_decoded_and_a_value_of_another_type_is_unknown)
{
	struct summary_data summary;
	struct row_cursor row;
	struct error error;

	ck_assert_int_eq(parse(&summary,
			       TEXT("{\"calls\": [{\"later\": {\"count\": [1]}, \"count\": 7, "
				    "\"name\": \"a\\\\\\\"\\u00e9\xc2\xa0\\u001b\", \"role\": 3, "
				    "\"total_ns\": \"5\", \"p50_ns\": 1.5, \"max_ns\": -2}]}"),
			       &error),
			 0);
	row = summary_first_row(&summary, "calls");
	ck_assert_str_eq(row_string(&row, "name"), "a\\\"\xc3\xa9\xc2\xa0\\x1b");
	ck_assert_str_eq(row_string(&row, "role"), "");
	ck_assert_int_eq(row_amount(&row, "count"), 7);
	ck_assert_int_eq(row_amount(&row, "total_ns"), UNKNOWN);
	ck_assert_int_eq(row_amount(&row, "p50_ns"), UNKNOWN);
	ck_assert_int_eq(row_amount(&row, "p99_ns"), UNKNOWN);
	ck_assert_int_eq(row_amount(&row, "max_ns"), UNKNOWN);
	saved_free(&summary);
}
END_TEST

START_TEST(a_summary_that_is_cut_anywhere_is_refused)
{
	char *json = summary_text(samples[1]);
	struct summary_data summary;
	struct error error;

	for (const char *end = json; end <= strrchr(json, '}'); end++) {
		ck_assert_int_eq(parse(&summary, text_between(json, end), &error), -1);
		ck_assert_ptr_null(summary.head);
	}
	ck_assert_str_eq(error.message, "is a damaged summary: it is cut short");
	free(json);
}
END_TEST

/* jansson is the oracle: what it accepts must be accepted. */
START_TEST(a_changed_summary_is_refused_only_if_it_is_no_json)
{
	static const char replacements[] = "{}[]\",:\\ \n-0e\xff";
	char *json = summary_text(samples[1]);
	size_t length = strlen(json), refused = 0;
	uint64_t seed = 1;

	for (size_t i = 0; i < DAMAGED_COPIES; i++) {
		char *at = json + random_next(&seed) % length, original = *at;
		struct summary_data summary;
		struct error error;

		*at = replacements[random_next(&seed) % strlen(replacements)];
		if (parse(&summary, (struct text){ json, length }, &error)) {
			ck_assert_ptr_null(json_loadb(json, length, 0, NULL));
			refused++;
		}
		saved_free(&summary);
		*at = original;
	}
	ck_assert_uint_gt(refused, DAMAGED_COPIES / 10);
	free(json);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, each_table_is_written_again_as_it_was, 0, ARRAY_SIZE(samples));
	tcase_add_test(tests, text_is_decoded_and_a_value_of_another_type_is_unknown);
	tcase_add_test(tests, a_summary_that_is_cut_anywhere_is_refused);
	tcase_add_test(tests, a_changed_summary_is_refused_only_if_it_is_no_json);
}
