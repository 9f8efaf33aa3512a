#include "reports/index/listing.h"

#include "base/units.h"
#include "reports/index/dates.h"
#include "reports/index/index.h"
#include "store/saved.h"

/* GitHub refuses a job summary of over 1 MiB. */
#define BRIEF_INPUTS 50
#define BRIEF_VICTIMS 5
#define RECENT_RESULTS 30

static const struct column news_columns[] = {
	{ "test", "Test", COLUMN_TEXT },
	{ "count", "Count", COLUMN_COUNT },
	{ "complaint", "Complaint", COLUMN_TEXT },
	{ "error", "Error", COLUMN_TEXT },
	{ "last", "In", COLUMN_TEXT },
};

static const struct column test_columns[] = {
	{ "name", "Test", COLUMN_TEXT },
	{ "failures", "Failures", COLUMN_COUNT },
	{ "runs", "Runs", COLUMN_COUNT },
	{ "trend", "Trend", COLUMN_TEXT },
	{ "results", "Results", COLUMN_TEXT },
	{ "first_failure", "First failure", COLUMN_TEXT },
	{ "last_failure", "Last failure", COLUMN_TEXT },
};

static const struct column failure_columns[] = {
	{ "id", "Failure", COLUMN_TEXT },	   { "count", "Count", COLUMN_COUNT },
	{ "test", "Test", COLUMN_TEXT },	   { "status", "Status", COLUMN_TEXT },
	{ "complaint", "Complaint", COLUMN_TEXT }, { "last_calls", "Last calls", COLUMN_TEXT },
	{ "error", "Error", COLUMN_TEXT },	   { "victims", "Victims", COLUMN_TEXT },
};

static const struct column input_columns[] = {
	{ "path", "Input", COLUMN_TEXT },	    { "time", "Time", COLUMN_TEXT },
	{ "result", "Status", COLUMN_TEXT },	    { "failures", "Failures", COLUMN_TEXT },
	{ "format", "Format", COLUMN_TEXT },	    { "duration_ns", "Length", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT }, { "requests", "Requests", COLUMN_COUNT },
	{ "calls", "Calls", COLUMN_COUNT },	    { "tests", "Tests", COLUMN_COUNT },
	{ "errors", "Errors", COLUMN_COUNT },	    { "leaks", "Leaks", COLUMN_COUNT },
	{ "notes", "Notes", COLUMN_TEXT },
};

static const struct table_kind news_table = {
	"news",
	"New in the latest runs",
	TABLE_COLUMNS(news_columns),
	.brief_rows = LISTING_BRIEF_ROWS,
};

static const struct table_kind tests_table = {
	"tests",
	"Tests that have failed",
	TABLE_COLUMNS(test_columns),
	.brief_rows = LISTING_BRIEF_ROWS,
};

static const struct table_kind failures_table = {
	"failures",
	"Failures",
	TABLE_COLUMNS(failure_columns),
	.brief_rows = LISTING_BRIEF_ROWS,
};

static const struct table_kind inputs_table = {
	"inputs",
	"Inputs",
	TABLE_COLUMNS(input_columns),
	.brief_rows = BRIEF_INPUTS,
};

const char *listing_recent_results(const json_t *test)
{
	const char *results = saved_string(test, "results");

	return results + strlen(results) - min_size(strlen(results), RECENT_RESULTS);
}

char *listing_victims(const json_t *failure)
{
	json_t *victims = json_object_get(failure, "victims"), *count;
	struct sink list = sink_to(SINK_MEMORY);
	size_t listed = 0;
	const char *name;

	json_object_foreach(victims, name, count)
		if (listed++ < BRIEF_VICTIMS)
			sink_printf(&list, "%s%s", listed > 1 ? ", " : "", name);
	if (listed > BRIEF_VICTIMS)
		sink_printf(&list, " and %zu more", listed - BRIEF_VICTIMS);
	return sink_terminate(&list);
}

char *listing_run_name(const json_t *index, const json_t *position)
{
	const json_t *input = saved_at(json_object_get(index, "inputs"), position);
	const char *path = saved_string(input, "path"), *time = saved_string(input, "time");

	if (!*time || *date_in_path(path, NULL).text)
		return xstrdup(path);
	return xasprintf("%s (%.10s)", path, time);
}

/* What needs attention comes first. */
enum input_state {
	UNREADABLE,
	FAILING,
	PASSING,
	EMPTY,
	STATE_COUNT
};

static enum input_state state_of(const json_t *input)
{
	if (saved_is(input, "status", "ok"))
		return saved_is(input, "result", INPUT_HAS_FAILURES) ? FAILING : PASSING;
	return saved_is(input, "status", "empty") ? EMPTY : UNREADABLE;
}

static void put_counted(struct sink *out, int64_t count, const char *noun)
{
	sink_printf(out, "%s %s%s", units_count(count).text, noun, count == 1 ? "" : "s");
}

static void put_inputs_sentence(struct sink *out, const json_t *inputs)
{
	static const char *const words[] = { "failed to be read", "with failures", "ok", "empty" };
	int64_t counts[STATE_COUNT] = { 0 };
	const char *separator = ": ";

	saved_for_each(input, inputs)
		counts[state_of(input)]++;
	put_counted(out, (int64_t)json_array_size(inputs), "input");
	for (enum input_state state = 0; state < STATE_COUNT; state++) {
		if (!counts[state])
			continue;
		sink_printf(out, "%s%s %s", separator, units_count(counts[state]).text,
			    words[state]);
		separator = ", ";
	}
	sink_char(out, '.');
}

char *listing_headline(const json_t *index)
{
	const json_t *tests = json_object_get(index, "tests");
	int64_t failed_tests = 0, in_tests = 0, outside_tests = 0;
	struct sink line = sink_to(SINK_MEMORY);

	saved_for_each(test, tests)
		failed_tests += saved_amount(test, "failures") > 0;
	saved_for_each(failure, json_object_get(index, "failures"))
		*(*saved_string(failure, "test") ? &in_tests : &outside_tests) +=
			saved_amount(failure, "count");
	put_inputs_sentence(&line, json_object_get(index, "inputs"));
	if (json_array_size(tests)) {
		sink_printf(&line, " %s of ",
			    failed_tests ? units_count(failed_tests).text : "None");
		put_counted(&line, (int64_t)json_array_size(tests), "test");
		sink_string(&line, " failed");
		if (in_tests > failed_tests)
			sink_printf(&line, ", %s times in all", units_count(in_tests).text);
		sink_char(&line, '.');
	}
	if (outside_tests) {
		sink_char(&line, ' ');
		put_counted(&line, outside_tests, "failure");
		sink_string(&line, " outside any test.");
	}
	return sink_terminate(&line);
}

static void add_row(struct listing *listing, struct table *table, const json_t *object)
{
	for (size_t i = 0; i < table->kind->column_count; i++) {
		const struct column *column = &table->kind->columns[i];
		const json_t *value = json_object_get(object, column->key);
		union cell *cell = vec_push(&table->cells);

		if (column->type == COLUMN_TEXT)
			cell->name = saved_name(&listing->names, object, column->key);
		else if (column_is_real(column->type))
			cell->real = json_is_number(value) ? json_number_value(value) : NAN;
		else /* Blank rather than 0, so that a column that does not apply is left out. */
			cell->integer = json_integer_value(value) ?: UNKNOWN;
	}
}

/* Sets a cell of the last row, and frees @text. */
static void set_text(struct listing *listing, struct table *table, const char *key, char *text)
{
	table_row(table, table_row_count(table) - 1)[table_column(table, key)].name =
		names_add(&listing->names, text_of(text));
	free(text);
}

static void set_run(struct listing *listing, struct table *table, const json_t *index,
		    const json_t *object, const char *key)
{
	set_text(listing, table, key, listing_run_name(index, json_object_get(object, key)));
}

static void add_news(struct listing *listing, const json_t *index, const json_t *failure,
		     int64_t count)
{
	struct table *news = &listing->news;

	add_row(listing, news, failure);
	set_run(listing, news, index, failure, "last");
	table_row(news, table_row_count(news) - 1)[table_column(news, "count")].integer = count;
}

static void add_test(struct listing *listing, const json_t *index, const json_t *test)
{
	const json_t *commonest = saved_at(json_object_get(index, "failures"),
					   json_array_get(json_object_get(test, "variants"), 0));

	add_row(listing, &listing->tests, test);
	set_text(listing, &listing->tests, "results", xstrdup(listing_recent_results(test)));
	set_run(listing, &listing->tests, index, test, "first_failure");
	set_run(listing, &listing->tests, index, test, "last_failure");
	if (saved_is(test, "trend", "new"))
		add_news(listing, index, commonest, saved_amount(test, "failures"));
}

static void add_failure(struct listing *listing, const json_t *index, const json_t *failure)
{
	add_row(listing, &listing->failures, failure);
	set_text(listing, &listing->failures, "victims", listing_victims(failure));
	if (!*saved_string(failure, "test") && json_is_true(json_object_get(failure, "new")))
		add_news(listing, index, failure, saved_amount(failure, "count"));
}

static void add_input(struct listing *listing, const json_t *index, const json_t *input)
{
	struct sink ids = sink_to(SINK_MEMORY);
	const json_t *failures = json_object_get(input, "failures");

	add_row(listing, &listing->inputs, input);
	saved_for_each(number, failures)
		if (number_index < LISTING_BRIEF_ROWS)
			sink_printf(
				&ids, "%s%s", number_index ? " " : "",
				saved_string(saved_at(json_object_get(index, "failures"), number),
					     "id"));
	if (json_array_size(failures) > LISTING_BRIEF_ROWS)
		sink_printf(&ids, " and %zu more", json_array_size(failures) - LISTING_BRIEF_ROWS);
	set_text(listing, &listing->inputs, "failures", sink_terminate(&ids));
}

/* A folder fills up with old failures, which must not crowd out the last night's inputs. */
static void add_inputs(struct listing *listing, const json_t *index)
{
	for (enum input_state state = 0; state < STATE_COUNT; state++)
		for (int latest = true; latest >= false; latest--)
			saved_for_each(input, json_object_get(index, "inputs"))
				if (state_of(input) == state &&
				    json_is_true(json_object_get(input, "latest")) == latest)
					add_input(listing, index, input);
}

struct listing listing_of(const json_t *index)
{
	struct listing listing = { .news = { &news_table },
				   .tests = { &tests_table },
				   .failures = { &failures_table },
				   .inputs = { &inputs_table },
				   .headline = listing_headline(index) };

	names_init(&listing.names);
	saved_for_each(test, json_object_get(index, "tests"))
		if (saved_amount(test, "failures"))
			add_test(&listing, index, test);
	saved_for_each(failure, json_object_get(index, "failures"))
		add_failure(&listing, index, failure);
	add_inputs(&listing, index);
	saved_for_each(input, json_object_get(index, "inputs"))
		listing.has_latest_runs |= json_is_true(json_object_get(input, "latest"));
	return listing;
}

void listing_free(struct listing *listing)
{
	names_free(&listing->names);
	vec_free(&listing->news.cells);
	vec_free(&listing->tests.cells);
	vec_free(&listing->failures.cells);
	vec_free(&listing->inputs.cells);
	free(listing->headline);
}
