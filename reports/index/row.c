/* From one input's summary to its row in the index. */
#include "reports/index/index.h"
#include "reports/saved.h"
#include "store/errors.h"

/* The words of lit's that make its run fail. */
json_t *index_text(const char *bytes)
{
	char *printable = text_printable(text_of(bytes));
	json_t *text = json_string_nocheck(printable);

	free(printable);
	return text;
}

static json_t *text_or_null(const char *bytes)
{
	return *bytes ? index_text(bytes) : json_null();
}

static json_t *amount_or_null(int64_t amount)
{
	return amount == UNKNOWN ? json_null() : json_integer(amount);
}

static json_int_t sum_of(const json_t *summary, const char *table, const char *key)
{
	int64_t sum = 0;

	saved_for_each(row, json_object_get(summary, table))
		sum = add_saturating(sum, max_i64(saved_amount(row, key), 0));
	return sum;
}

static json_t *busy_percent(const json_t *summary)
{
	int64_t busy_ns = saved_amount(summary, "busy_ns");
	int64_t duration_ns = saved_amount(summary, "duration_ns");

	if (busy_ns == UNKNOWN || duration_ns <= 0)
		return json_null();
	return json_real(100.0 * (double)busy_ns / (double)duration_ns);
}

/* The keys of the object @set in one string, or null. Releases the set. */
static json_t *joined(json_t *set)
{
	struct sink list = sink_to(SINK_MEMORY);
	const char *key;
	json_t *value;

	json_object_foreach(set, key, value)
		sink_printf(&list, "%s%s", list.bytes.count ? ", " : "", key);
	sink_char(&list, '\0');
	value = text_or_null(list.bytes.at);
	sink_free(&list);
	json_decref(set);
	return value;
}

static json_t *formats_of(const json_t *summary)
{
	json_t *formats = json_object();

	saved_for_each(source, json_object_get(summary, "sources"))
		json_object_set_new(formats, saved_string(source, "format"), json_null());
	return joined(formats);
}

/* One for each code. A summary has the findings of one code side by side. */
static json_t *findings_of(const json_t *summary)
{
	json_t *findings = json_array(), *last = NULL;

	saved_for_each(finding, json_object_get(summary, "findings")) {
		int64_t count = max_i64(saved_amount(finding, "count"), 0);

		if (last && saved_is(last, "code", saved_string(finding, "code"))) {
			count = add_saturating(count, saved_amount(last, "count"));
		} else {
			last = json_pack("{so so}", "code",
					 index_text(saved_string(finding, "code")), "severity",
					 index_text(saved_string(finding, "severity")));
			json_array_append_new(findings, last);
		}
		json_object_set_new(last, "count", json_integer(count));
	}
	return findings;
}

static bool has_failed(const json_t *test)
{
	if (errors_test_failed(saved_string(test, "status")))
		return true;
	/* An excerpt may lack the status line. */
	return !*saved_string(test, "status") && *saved_string(test, "complaint");
}

static json_t *failed_tests(const json_t *summary)
{
	static const char *const keys[] = { "status", "complaint", "last_calls", "error" };
	json_t *failures = json_array();

	saved_for_each(test, json_object_get(summary, "tests")) {
		json_t *failure;

		if (!has_failed(test))
			continue;
		failure = json_pack("{so}", "test", text_or_null(saved_string(test, "name")));
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			json_object_set_new(failure, keys[i],
					    text_or_null(saved_string(test, keys[i])));
		json_array_append_new(failures, failure);
	}
	return failures;
}

/* Outside any test, a run has failed if a finding says so. */
static void add_failed_run(json_t *failures, const json_t *summary)
{
	const json_t *error = json_array_get(json_object_get(summary, "errors"), 0);
	char *call =
		xasprintf("%s: %s", saved_string(error, "call"), saved_string(error, "result"));
	json_t *codes = json_object();

	saved_for_each(finding, json_object_get(summary, "findings"))
		if (saved_is(finding, "severity", "error"))
			json_object_set_new(codes, saved_string(finding, "code"), json_null());
	if (json_object_size(codes))
		json_array_append_new(failures,
				      json_pack("{sn sn so sn so}", "test", "status", "complaint",
						joined(json_incref(codes)), "last_calls", "error",
						text_or_null(error ? call : "")));
	json_decref(codes);
	free(call);
}

static void add_figures(json_t *row, const json_t *summary, json_t *failures)
{
	size_t test_count = json_array_size(json_object_get(summary, "tests"));
	json_t *figures = json_pack(
		"{so so so sI sI sI sI sI sI}", "format", formats_of(summary), "duration_ns",
		amount_or_null(saved_amount(summary, "duration_ns")), "busy_percent",
		busy_percent(summary), "requests", sum_of(summary, "engines", "requests"), "calls",
		sum_of(summary, "calls", "count"), "errors", sum_of(summary, "errors", "count"),
		"leaks", sum_of(summary, "leaks", "count"), "tests", (json_int_t)test_count,
		"failed_tests", (json_int_t)json_array_size(failures));

	json_object_update(row, figures);
	json_decref(figures);
	if (!test_count)
		add_failed_run(failures, summary);
}

json_t *index_row(const json_t *summary, const char *place, bool has_report)
{
	const json_t *note = json_object_get(summary, "batch");
	/* Without a note, it is a summary that was written on its own. */
	const json_t *named = note ? note : json_array_get(json_object_get(summary, "sources"), 0);
	const char *status = note ? saved_string(note, "status") : "ok";
	bool is_ok = !strcmp(status, "ok");
	json_t *failures = failed_tests(summary), *row;
	char *report = NULL;

	if (is_ok && place && has_report)
		report = xasprintf("%.*s.html", (int)(strrchr(place, '.') - place), place);
	row = json_pack("{so so so so so}", "path", index_text(saved_string(named, "path")),
			"status", index_text(status), "report", text_or_null(report ? report : ""),
			"summary", text_or_null(place ? place : ""), "message",
			text_or_null(saved_string(note, "message")));
	if (is_ok)
		add_figures(row, summary, failures);
	json_object_set_new(row, "findings", findings_of(summary));
	json_object_set_new(row, "failures", failures);
	free(report);
	return row;
}
