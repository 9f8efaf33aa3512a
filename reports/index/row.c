/* From one input's summary to its row in the index. */
#include "base/units.h"
#include "reports/index/dates.h"
#include "reports/index/index.h"
#include "reports/index/results.h"
#include "store/errors.h"

#define MOST_NOTES 8
/* A clock that counts from boot stays far below this, which is in 2001. */
#define EARLIEST_TIME_OF_DAY_S 1000000000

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

static json_int_t sum_of(const struct summary_data *summary, const char *table, const char *key)
{
	int64_t sum = 0;

	summary_for_each(row, summary, table)
		sum = add_saturating(sum, max_i64(row_amount(&row, key), 0));
	return sum;
}

static json_t *busy_percent(const struct summary_data *summary)
{
	int64_t busy_ns = saved_amount(summary->head, "busy_ns");
	int64_t duration_ns = saved_amount(summary->head, "duration_ns");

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
	value = text_or_null(sink_terminate(&list));
	sink_free(&list);
	json_decref(set);
	return value;
}

static json_t *formats_of(const struct summary_data *summary)
{
	json_t *formats = json_object();

	summary_for_each(source, summary, "sources")
		json_object_set_new(formats, row_string(&source, "format"), json_null());
	return joined(formats);
}

/* One for each code. A summary has the findings of one code side by side. */
static json_t *findings_of(const struct summary_data *summary)
{
	json_t *findings = json_array(), *last = NULL;

	saved_for_each(finding, json_object_get(summary->head, "findings")) {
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

static bool has_failed(const struct row_cursor *test)
{
	const char *status = row_string(test, "status");

	/* An excerpt may lack the status line. */
	return *status ? errors_test_failed(status) : *row_string(test, "complaint");
}

static json_t *failure_of_test(const struct row_cursor *test)
{
	static const char *const keys[] = { "status", "complaint", "expected", "last_calls",
					    "error" };
	json_t *failure = json_pack("{so}", "test", text_or_null(row_string(test, "name")));

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set_new(failure, keys[i], text_or_null(row_string(test, keys[i])));
	return failure;
}

static void add_result(struct sink *results, enum result result, const char *name)
{
	if (!*name)
		return;
	sink_char(results, (char)result);
	sink_string(results, name);
	sink_char(results, '\n');
}

/* Adds the counts and results of the tests to @row, and those that failed to @failures. */
static void add_tests(json_t *row, const struct summary_data *summary, json_t *failures)
{
	struct sink results = sink_to(SINK_MEMORY);
	json_t *by_test = json_object();
	json_int_t count = 0, failed_count = 0;

	summary_for_each(test, summary, "tests") {
		const char *name = row_string(&test, "name"), *status = row_string(&test, "status");
		const char *culprit = row_string(&test, "victim_of");
		json_t *cause = *culprit ? json_object_get(by_test, culprit) : NULL;
		bool failed = has_failed(&test);

		count++;
		failed_count += failed;
		if (cause) {
			json_array_append_new(json_object_get(cause, "victims"), json_string(name));
			add_result(&results, RESULT_VICTIM, name);
		} else if (failed) {
			json_t *failure = failure_of_test(&test);

			json_object_set_new(failure, "victims", json_array());
			json_object_set(by_test, name, failure);
			json_array_append_new(failures, failure);
			add_result(&results, RESULT_FAILED, name);
		} else if (!strcmp(status, "PASS") || !strcmp(status, "XFAIL")) {
			add_result(&results, RESULT_PASSED, name);
		} else if (!strcmp(status, "FLAKYPASS")) {
			add_result(&results, RESULT_RETRIED, name);
		}
	}
	json_object_set_new(row, "tests", json_integer(count));
	json_object_set_new(row, "failed_tests", json_integer(failed_count));
	json_object_set_new(row, ROW_RESULTS,
			    json_stringn_nocheck(sink_contents(&results).at, results.bytes.count));
	json_object_set_new(row, ROW_UNNAMED_TESTS,
			    json_integer(sum_of(summary, "test_runs", "unnamed_passes")
						 ?: sum_of(summary, "test_runs", "unnamed")));
	json_decref(by_test);
	sink_free(&results);
}

/* What went wrong outside any test, unless the tests that failed explain it. */
static void add_failed_run(json_t *failures, const struct summary_data *summary)
{
	struct row_cursor process = summary_first_row(summary, "failed_processes");
	struct row_cursor first =
		row_exists(&process) ? process : summary_first_row(summary, "errors");
	char *call = xasprintf("%s: %s", row_string(&first, "call"), row_string(&first, "result"));
	json_t *codes = json_object();

	saved_for_each(finding, json_object_get(summary->head, "findings"))
		if (saved_is(finding, "severity", "error") &&
		    !saved_is(finding, "code", "failed-test"))
			json_object_set_new(codes, saved_string(finding, "code"), json_null());
	if (row_exists(&process) || (json_object_size(codes) && !json_array_size(failures)))
		json_array_append_new(
			failures, json_pack("{sn sn so sn sn so}", "test", "status", "complaint",
					    joined(json_incref(codes)), "expected", "last_calls",
					    "error", text_or_null(row_exists(&first) ? call : "")));
	json_decref(codes);
	free(call);
}

/* A log without lines for returns cannot tell a hang from a cut, so its last call is only noted. */
static json_t *notes_of(const struct summary_data *summary, const char *message)
{
	json_t *notes = json_object();

	if (*message)
		json_object_set_new(notes, message, json_null());
	saved_for_each(finding, json_object_get(summary->head, "findings"))
		if (!saved_is(finding, "severity", "info") &&
		    !saved_is(finding, "code", "failed-test"))
			json_object_set_new(notes, saved_string(finding, "code"), json_null());
	summary_for_each(last, summary, "last_calls") {
		char *note = xasprintf("ends in %s", row_string(&last, "call"));

		if (!row_is(&last, "returned", "yes") && !*row_string(&last, "test") &&
		    json_object_size(notes) < MOST_NOTES)
			json_object_set_new(notes, note, json_null());
		free(note);
	}
	return joined(notes);
}

static void add_figures(json_t *row, const struct summary_data *summary, json_t *failures)
{
	json_t *figures = json_pack(
		"{so so so sI sI sI sI}", "format", formats_of(summary), "duration_ns",
		amount_or_null(saved_amount(summary->head, "duration_ns")), "busy_percent",
		busy_percent(summary), "requests", sum_of(summary, "engines", "requests"), "calls",
		sum_of(summary, "calls", "count"), "errors", sum_of(summary, "errors", "count"),
		"leaks", sum_of(summary, "leaks", "count"));

	json_object_update(row, figures);
	json_decref(figures);
	add_tests(row, summary, failures);
	add_failed_run(failures, summary);
}

/* Only a batch since 0.1.0 notes the time. For others, the name or the trace may tell it. */
static json_t *time_of(const struct summary_data *summary, const char *path)
{
	const char *noted = saved_string(json_object_get(summary->head, "batch"), "time");
	time_t origin = strtoll(saved_string(summary->head, "origin_ns"), NULL, 10) / NS_PER_S;
	struct date date = date_in_path(path, NULL);

	if (!*date.text && origin > EARLIEST_TIME_OF_DAY_S)
		date = date_of_time(origin);
	return text_or_null(*noted ? noted : date.text);
}

json_t *index_row(const struct summary_data *summary, const char *summary_path, bool has_report)
{
	const json_t *note = json_object_get(summary->head, "batch");
	/* Without a note, it is a summary that was written on its own. */
	struct row_cursor source = summary_first_row(summary, "sources");
	const char *path = note ? saved_string(note, "path") : row_string(&source, "path");
	const char *status = note ? saved_string(note, "status") : "ok";
	bool is_ok = !strcmp(status, "ok");
	json_t *failures = json_array(), *row;
	char *report = NULL;

	if (is_ok && summary_path && has_report)
		report = xasprintf("%.*s.html", (int)(strrchr(summary_path, '.') - summary_path),
				   summary_path);
	row = json_pack("{so so so so so}", "path", index_text(path), "status", index_text(status),
			"report", text_or_null(report ? report : ""), "summary",
			text_or_null(summary_path ? summary_path : ""), "message",
			text_or_null(saved_string(note, "message")));
	json_object_set_new(row, "time", time_of(summary, path));
	json_object_set_new(row, "run", json_integer(max_i64(saved_amount(note, "run"), 1)));
	json_object_set_new(row, ROW_ADDED_WITH, index_text(saved_string(note, "added_with")));
	if (is_ok)
		add_figures(row, summary, failures);
	json_object_set_new(row, "result",
			    index_text(json_array_size(failures) ? INPUT_HAS_FAILURES : status));
	json_object_set_new(row, "notes", notes_of(summary, saved_string(note, "message")));
	json_object_set_new(row, "findings", findings_of(summary));
	json_object_set_new(row, "failures", failures);
	free(report);
	return row;
}
