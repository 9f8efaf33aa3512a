/* The index as JSON, and for people. */
#include "base/units.h"
#include "reports/index/index.h"
#include "reports/index/page.h"
#include "reports/json.h"
#include "reports/layout.h"
#include "reports/saved.h"

#define BRIEF_FAILURES 20
/* GitHub refuses a job summary of over 1 MiB. */
#define BRIEF_INPUTS 50

static const struct column failure_columns[] = {
	{ PAGE_FILTER_KEY, "Failure", COLUMN_TEXT },
	{ "count", "Count", COLUMN_COUNT },
	{ "test", "Test", COLUMN_TEXT },
	{ "status", "Status", COLUMN_TEXT },
	{ "complaint", "Complaint", COLUMN_TEXT },
	{ "last_calls", "Last calls", COLUMN_TEXT },
	{ "error", "Error", COLUMN_TEXT },
};

static const struct column input_columns[] = {
	{ "path", "Input", COLUMN_TEXT },
	{ "status", "Status", COLUMN_TEXT },
	{ "failures", "Failures", COLUMN_TEXT },
	{ "format", "Format", COLUMN_TEXT },
	{ "duration_ns", "Length", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT },
	{ "requests", "Requests", COLUMN_COUNT },
	{ "calls", "Calls", COLUMN_COUNT },
	{ "tests", "Tests", COLUMN_COUNT },
	{ "errors", "Errors", COLUMN_COUNT },
	{ "leaks", "Leaks", COLUMN_COUNT },
	{ "message", "Notes", COLUMN_TEXT },
	{ PAGE_LINK_KEY, NULL, COLUMN_TEXT },
};

static const struct table_kind failures_table = {
	"failures",
	"Failures",
	TABLE_COLUMNS(failure_columns),
	.brief_rows = BRIEF_FAILURES,
};

static const struct table_kind inputs_table = {
	"inputs",
	"Inputs",
	TABLE_COLUMNS(input_columns),
	.brief_rows = BRIEF_INPUTS,
};

/* The index as tables. */
struct view {
	struct names names;
	struct table failures;
	struct table inputs;
	char *headline;
};

static union cell *add_row(struct view *view, struct table *table, const json_t *object)
{
	size_t start = table->cells.count;

	for (size_t i = 0; i < table->kind->column_count; i++) {
		const struct column *column = &table->kind->columns[i];
		const json_t *value = json_object_get(object, column->key);
		union cell *cell = vec_push(&table->cells);

		if (column->type == COLUMN_TEXT)
			cell->name = saved_name(&view->names, object, column->key);
		else if (column_is_real(column->type))
			cell->real = json_is_number(value) ? json_number_value(value) : NAN;
		else /* Blank rather than 0, so that a column that does not apply is left out. */
			cell->integer = json_integer_value(value) ?: UNKNOWN;
	}
	return table->cells.at + start;
}

static void add_input(struct view *view, const json_t *input)
{
	union cell *row = add_row(view, &view->inputs, input);
	struct sink list = sink_to(SINK_MEMORY);

	saved_for_each(number, json_object_get(input, "failures"))
		sink_printf(&list, "[%" JSON_INTEGER_FORMAT "] ", json_integer_value(number) + 1);
	row[table_column(&view->inputs, "failures")].name =
		names_add(&view->names, text_trim(sink_contents(&list)));

	list.bytes.count = 0;
	sink_string(&list, saved_string(input, "message"));
	saved_for_each(finding, json_object_get(input, "findings"))
		if (!saved_is(finding, "severity", "info"))
			sink_printf(&list, "%s%s", list.bytes.count ? ", " : "",
				    saved_string(finding, "code"));
	row[table_column(&view->inputs, "message")].name =
		names_add(&view->names, sink_contents(&list));
	sink_free(&list);
}

/* In the order of the table: what needs attention comes first. */
enum standing {
	UNREADABLE,
	FAILING,
	PASSING,
	EMPTY,
	STANDING_COUNT
};

static enum standing standing_of(const json_t *input)
{
	if (saved_is(input, "status", "ok"))
		return json_array_size(json_object_get(input, "failures")) ? FAILING : PASSING;
	return saved_is(input, "status", "empty") ? EMPTY : UNREADABLE;
}

static struct view view_of(const json_t *index)
{
	struct view view = { .failures = { &failures_table }, .inputs = { &inputs_table } };
	int64_t counts[STANDING_COUNT] = { 0 }, total, failure_count = 0;
	size_t number = 0;

	names_init(&view.names);
	saved_for_each(failure, json_object_get(index, "failures")) {
		union cell *row = add_row(&view, &view.failures, failure);

		row->name = names_printf(&view.names, "[%zu]", ++number);
		failure_count += saved_amount(failure, "count");
	}
	for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
		saved_for_each(input, json_object_get(index, "inputs")) {
			if (standing_of(input) != standing)
				continue;
			add_input(&view, input);
			counts[standing]++;
		}
	}
	total = (int64_t)table_row_count(&view.inputs);
	view.headline = xasprintf(
		"%s input%s: %s ok, %s empty, %s failed to be read.", units_count(total).text,
		total == 1 ? "" : "s", units_count(counts[FAILING] + counts[PASSING]).text,
		units_count(counts[EMPTY]).text, units_count(counts[UNREADABLE]).text);
	if (failure_count) {
		char *inputs = view.headline;

		view.headline =
			xasprintf("%s Failures in the logs: %s (%s distinct).", inputs,
				  units_count(failure_count).text,
				  units_count((int64_t)table_row_count(&view.failures)).text);
		free(inputs);
	}
	return view;
}

static void view_free(struct view *view)
{
	names_free(&view->names);
	vec_free(&view->failures.cells);
	vec_free(&view->inputs.cells);
	free(view->headline);
}

/* A failure's texts are too long for columns, so each gets its own lines. */
static void put_failure(struct sink *out, const struct view *view, const json_t *index,
			size_t number, size_t width)
{
	const json_t *failure = json_array_get(json_object_get(index, "failures"), number);
	const json_t *first = json_array_get(json_object_get(failure, "inputs"), 0);
	const json_t *input =
		json_array_get(json_object_get(index, "inputs"), (size_t)json_integer_value(first));
	const union cell *row = table_row(&view->failures, number);

	sink_printf(out, "\n[%zu] %s x, first in %s\n", number + 1,
		    units_count(saved_amount(failure, "count")).text, saved_string(input, "path"));
	for (size_t i = table_column(&view->failures, "test"); i < ARRAY_SIZE(failure_columns);
	     i++) {
		char *line = xasprintf("%s: %s", failure_columns[i].title,
				       names_string(&view->names, row[i].name));

		if (row[i].name)
			layout_paragraph(out, line, 4, width);
		free(line);
	}
}

static void write_index_text(struct sink *out, const json_t *index, size_t width)
{
	struct view view = view_of(index);
	size_t count = table_row_count(&view.failures);

	layout_paragraph(out, view.headline, 0, width);
	for (size_t number = 0; number < min_size(count, BRIEF_FAILURES); number++)
		put_failure(out, &view, index, number, width);
	if (count > BRIEF_FAILURES)
		sink_printf(out, "\nindex.html has %zu more.\n", count - BRIEF_FAILURES);
	view_free(&view);
}

static void write_index_markdown(struct sink *out, const json_t *index, size_t width)
{
	struct view view = view_of(index);

	(void)width;
	sink_printf(out, "%s\n", view.headline);
	layout_markdown_table(out, &view.names, &view.failures);
	layout_markdown_table(out, &view.names, &view.inputs);
	view_free(&view);
}

void write_index_html(struct sink *out, const json_t *index, size_t width)
{
	struct view view = view_of(index);
	const struct table tables[] = { view.failures, view.inputs };

	(void)width;
	page_write(out, "gtline batch", view.headline, &view.names, tables, ARRAY_SIZE(tables));
	view_free(&view);
}

void write_index_json(struct sink *out, const json_t *index, size_t width)
{
	(void)width;
	sink_json(out, index, JSON_INDENT(1));
	sink_char(out, '\n');
}

index_writer_fn *index_writer_by_name(const char *name)
{
	static const struct {
		const char *name;
		index_writer_fn *write;
	} writers[] = {
		{ "text", write_index_text },
		{ "markdown", write_index_markdown },
		{ "json", write_index_json },
		{ "html", write_index_html },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return writers[i].write;
	return NULL;
}
