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
struct listing {
	struct names names;
	struct table failures;
	struct table inputs;
	char *headline;
};

static union cell *add_row(struct listing *listing, struct table *table, const json_t *object)
{
	size_t start = table->cells.count;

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
	return table->cells.at + start;
}

static void add_input(struct listing *listing, const json_t *input)
{
	union cell *row = add_row(listing, &listing->inputs, input);
	struct sink list = sink_to(SINK_MEMORY);

	saved_for_each(number, json_object_get(input, "failures"))
		sink_printf(&list, "[%" JSON_INTEGER_FORMAT "] ", json_integer_value(number) + 1);
	row[table_column(&listing->inputs, "failures")].name =
		names_add(&listing->names, text_trim(sink_contents(&list)));

	list.bytes.count = 0;
	sink_string(&list, saved_string(input, "message"));
	saved_for_each(finding, json_object_get(input, "findings"))
		if (!saved_is(finding, "severity", "info"))
			sink_printf(&list, "%s%s", list.bytes.count ? ", " : "",
				    saved_string(finding, "code"));
	row[table_column(&listing->inputs, "message")].name =
		names_add(&listing->names, sink_contents(&list));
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

static struct listing listing_of(const json_t *index)
{
	struct listing listing = { .failures = { &failures_table }, .inputs = { &inputs_table } };
	int64_t counts[STANDING_COUNT] = { 0 }, total, failure_count = 0;
	size_t number = 0;

	names_init(&listing.names);
	saved_for_each(failure, json_object_get(index, "failures")) {
		union cell *row = add_row(&listing, &listing.failures, failure);

		row->name = names_printf(&listing.names, "[%zu]", ++number);
		failure_count += saved_amount(failure, "count");
	}
	for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
		saved_for_each(input, json_object_get(index, "inputs")) {
			if (standing_of(input) != standing)
				continue;
			add_input(&listing, input);
			counts[standing]++;
		}
	}
	total = (int64_t)table_row_count(&listing.inputs);
	listing.headline = xasprintf(
		"%s input%s: %s ok, %s empty, %s failed to be read.", units_count(total).text,
		total == 1 ? "" : "s", units_count(counts[FAILING] + counts[PASSING]).text,
		units_count(counts[EMPTY]).text, units_count(counts[UNREADABLE]).text);
	if (failure_count) {
		char *inputs = listing.headline;

		listing.headline =
			xasprintf("%s Failures in the logs: %s (%s distinct).", inputs,
				  units_count(failure_count).text,
				  units_count((int64_t)table_row_count(&listing.failures)).text);
		free(inputs);
	}
	return listing;
}

static void listing_free(struct listing *listing)
{
	names_free(&listing->names);
	vec_free(&listing->failures.cells);
	vec_free(&listing->inputs.cells);
	free(listing->headline);
}

/* A failure's texts are too long for columns, so each gets its own lines. */
static void put_failure(struct sink *out, const struct listing *listing, const json_t *index,
			size_t number, size_t width)
{
	const json_t *failure = json_array_get(json_object_get(index, "failures"), number);
	const json_t *first = json_array_get(json_object_get(failure, "inputs"), 0);
	const json_t *input =
		json_array_get(json_object_get(index, "inputs"), (size_t)json_integer_value(first));
	const union cell *row = table_row(&listing->failures, number);

	sink_printf(out, "\n[%zu] %s x, first in %s\n", number + 1,
		    units_count(saved_amount(failure, "count")).text, saved_string(input, "path"));
	for (size_t i = table_column(&listing->failures, "test"); i < ARRAY_SIZE(failure_columns);
	     i++) {
		char *line = xasprintf("%s: %s", failure_columns[i].title,
				       names_string(&listing->names, row[i].name));

		if (row[i].name)
			layout_paragraph(out, line, 4, width);
		free(line);
	}
}

static void write_index_text(struct sink *out, const json_t *index, size_t width)
{
	struct listing listing = listing_of(index);
	size_t count = table_row_count(&listing.failures);

	layout_paragraph(out, listing.headline, 0, width);
	for (size_t number = 0; number < min_size(count, BRIEF_FAILURES); number++)
		put_failure(out, &listing, index, number, width);
	if (count > BRIEF_FAILURES)
		sink_printf(out, "\nindex.html has %zu more.\n", count - BRIEF_FAILURES);
	listing_free(&listing);
}

static void write_index_markdown(struct sink *out, const json_t *index, size_t width)
{
	struct listing listing = listing_of(index);

	(void)width;
	sink_printf(out, "%s\n", listing.headline);
	layout_markdown_table(out, &listing.names, &listing.failures);
	layout_markdown_table(out, &listing.names, &listing.inputs);
	listing_free(&listing);
}

void write_index_html(struct sink *out, const json_t *index, size_t width)
{
	struct listing listing = listing_of(index);
	const struct table tables[] = { listing.failures, listing.inputs };

	(void)width;
	page_write(out, "gtline batch", listing.headline, &listing.names, tables,
		   ARRAY_SIZE(tables));
	listing_free(&listing);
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
