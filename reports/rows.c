#include "reports/rows.h"

#include <math.h>

#include "reports/json.h"
#include "reports/layout.h"
#include "reports/quoted.h"

#define GAP 2
/* Room for most C++ kernel names. A longer value pushes only the rest of its own row along. */
#define WIDEST_COLUMN 500

static bool is_number(struct value value)
{
	return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

/* Real numbers get 15 significant digits, as in the summary. */
static void put_value(struct sink *out, struct value value, quote_fn *quote, const char *null)
{
	if (value.type == VALUE_TEXT)
		quote(out, value.text);
	else if (value.type == VALUE_INTEGER)
		sink_signed(out, value.integer);
	else if (value.type == VALUE_REAL && isfinite(value.real))
		sink_printf(out, "%.15g", value.real);
	else
		sink_string(out, null);
}

static const struct value *next_row(const struct sink *out, struct rows rows)
{
	return out->failure ? NULL : rows.next(rows.source);
}

static void write_csv_rows(struct sink *out, struct rows rows)
{
	for (size_t i = 0; i < rows.column_count; i++) {
		quote_csv(out, text_of(rows.names[i]));
		sink_char(out, i + 1 < rows.column_count ? ',' : '\n');
	}
	for (const struct value *row; (row = next_row(out, rows));) {
		for (size_t i = 0; i < rows.column_count; i++) {
			/* Readers skip a blank line. */
			put_value(out, row[i], quote_csv, rows.column_count == 1 ? "\"\"" : "");
			sink_char(out, i + 1 < rows.column_count ? ',' : '\n');
		}
	}
}

static void write_json_rows(struct sink *out, struct rows rows)
{
	size_t count = 0;

	for (const struct value *row; (row = next_row(out, rows)); count++) {
		sink_string(out, count ? ",\n {" : "[\n {");
		for (size_t i = 0; i < rows.column_count; i++) {
			sink_json_name(out, text_of(rows.names[i]));
			sink_string(out, ": ");
			put_value(out, row[i], sink_json_name, "null");
			sink_string(out, i + 1 < rows.column_count ? ", " : "}");
		}
	}
	sink_string(out, count ? "\n]\n" : "[]\n");
}

static void quote_markdown(struct sink *out, struct text text)
{
	layout_markdown_text(out, text.at);
}

static void write_markdown_rows(struct sink *out, struct rows rows)
{
	const struct value *row = next_row(out, rows);

	for (size_t i = 0; i < rows.column_count; i++) {
		sink_string(out, i ? " | " : "| ");
		layout_markdown_text(out, rows.names[i]);
	}
	sink_string(out, " |\n");
	for (size_t i = 0; i < rows.column_count; i++)
		sink_string(out, row && is_number(row[i]) ? "|--:" : "|---");
	sink_string(out, "|\n");
	for (; row; row = next_row(out, rows)) {
		for (size_t i = 0; i < rows.column_count; i++) {
			sink_string(out, i ? " | " : "| ");
			put_value(out, row[i], quote_markdown, "-");
		}
		sink_string(out, " |\n");
	}
}

/* Text is kept until the last row has shown how wide each column is. */
struct grid {
	struct sink cells; /* each followed by a NUL */
	struct grid_column {
		size_t width;
		bool has_number;
		bool has_text;
	} * columns;
};

static void add_cell(struct grid *grid, size_t column, struct value value)
{
	size_t start = grid->cells.bytes.count, width;

	put_value(&grid->cells, value, sink_text, "-");
	sink_char(&grid->cells, '\0');
	width = text_character_count(text_of(grid->cells.bytes.at + start));
	if (width <= WIDEST_COLUMN)
		grid->columns[column].width = max_size(grid->columns[column].width, width);
}

static void put_blanks(struct sink *out, size_t count)
{
	sink_commit(out, (char *)memset(sink_reserve(out, count), ' ', count) + count);
}

static void put_grid(struct sink *out, const struct grid *grid, size_t column_count)
{
	struct text cells = sink_contents(&grid->cells);

	for (const char *at = cells.at; at < text_end(cells);) {
		for (size_t i = 0, owed = 0; i < column_count; i++) {
			struct grid_column column = grid->columns[i];
			struct text cell = text_of(at);
			size_t padding =
				column.width - min_size(text_character_count(cell), column.width);
			bool to_right = column.has_number && !column.has_text;

			put_blanks(out, owed + (to_right ? padding : 0));
			sink_text(out, cell);
			owed = GAP + (to_right ? 0 : padding);
			at = text_end(cell) + 1;
		}
		sink_char(out, '\n');
	}
}

static void write_text_rows(struct sink *out, struct rows rows)
{
	struct grid grid = { sink_to(SINK_MEMORY),
			     xcalloc(rows.column_count, sizeof(*grid.columns)) };

	for (size_t i = 0; i < rows.column_count; i++)
		add_cell(&grid, i, value_of_string(rows.names[i]));
	for (const struct value *row; (row = next_row(out, rows));) {
		for (size_t i = 0; i < rows.column_count; i++) {
			add_cell(&grid, i, row[i]);
			grid.columns[i].has_number |= is_number(row[i]);
			grid.columns[i].has_text |= row[i].type == VALUE_TEXT;
		}
	}
	put_grid(out, &grid, rows.column_count);
	sink_free(&grid.cells);
	free(grid.columns);
}

rows_writer_fn *rows_writer_by_name(const char *name)
{
	static const struct {
		const char *name;
		rows_writer_fn *write;
	} writers[] = {
		{ "text", write_text_rows },
		{ "csv", write_csv_rows },
		{ "json", write_json_rows },
		{ "markdown", write_markdown_rows },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return writers[i].write;
	return NULL;
}
