#include "reports/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "reports/short_names.h"

#define GAP 2
/* A text column is folded no narrower than this, which holds any keyword or number. */
#define NARROWEST_TEXT 20
/* How far the further lines of a folded cell are indented. */
#define FOLD_INDENT 2

/* A cell as people read it. The result is either in @names or in @scratch. */
static const char *cell_text(const struct names *names, enum column_type type, union cell cell,
			     struct quantity *scratch)
{
	if (!cell_is_known(type, cell))
		return "-";
	switch (type) {
	case COLUMN_TEXT:
		return names_string(names, cell.name);
	case COLUMN_ID:
	case COLUMN_WORK:
	case COLUMN_TRACK:
	case COLUMN_PROCESS:
	case COLUMN_START:
	case COLUMN_END:
		snprintf(scratch->text, sizeof(scratch->text), "%" PRId64, cell.integer);
		break;
	case COLUMN_COUNT:
		*scratch = units_count(cell.integer);
		break;
	case COLUMN_DURATION:
		*scratch = units_duration(cell.integer);
		break;
	case COLUMN_TIME:
		snprintf(scratch->text, sizeof(scratch->text), "%.3f ms",
			 (double)cell.integer / NS_PER_MS);
		break;
	case COLUMN_BYTES:
		*scratch = units_bytes((double)cell.integer);
		break;
	case COLUMN_NUMBER:
		if (fabs(cell.real) >= 1000 && fabs(cell.real) < 1e18)
			*scratch = units_count(llround(cell.real));
		else
			snprintf(scratch->text, sizeof(scratch->text), "%.4g", cell.real);
		break;
	case COLUMN_PERCENT:
		snprintf(scratch->text, sizeof(scratch->text), "%.2f%%", cell.real);
		break;
	case COLUMN_RATE:
		snprintf(scratch->text, sizeof(scratch->text), "%.30s/s",
			 units_bytes(cell.real).text);
		break;
	}
	return scratch->text;
}

static size_t shown_rows(const struct table *table)
{
	return table->kind->title ? min_size(table_row_count(table), table->kind->brief_rows) : 0;
}

/* The rows of a table that are shown, with a width for each column. */
struct grid {
	const struct names *names;
	const struct table *table;
	size_t row_count;
	size_t heading_count; /* the first columns, which are written above the rows they are of */
	VEC(struct grid_column {
		const struct column *kind;
		size_t index; /* in the table */
		size_t width;
		struct short_names *short_names; /* or NULL, to show names in full */
		struct quantity scratch;
		struct text rest; /* what is still to be written of its cell */
	}) columns;
};

/* Declares @column, and points it at each column of @grid that is not written as a heading. */
#define for_each_column(column, grid)                                                    \
	for (struct grid_column * (column) = (grid)->columns.at + (grid)->heading_count; \
	     (column) < (grid)->columns.at + (grid)->columns.count; (column)++)

/* Row -1 holds the titles. */
static const char *grid_text(const struct grid *grid, ptrdiff_t row, struct grid_column *column)
{
	union cell cell;

	if (row < 0)
		return column->kind->title;
	cell = table_row(grid->table, row)[column->index];
	if (column->short_names && cell.name)
		return short_name_of(column->short_names, cell.name);
	return cell_text(grid->names, column->kind->type, cell, &column->scratch);
}

static void measure(const struct grid *grid, struct grid_column *column)
{
	column->width = 0;
	for (ptrdiff_t row = -1; row < (ptrdiff_t)grid->row_count; row++)
		column->width = max_size(
			column->width, text_character_count(text_of(grid_text(grid, row, column))));
}

static void shorten_names(const struct grid *grid, struct grid_column *column, size_t room)
{
	name_t *cells;

	if (column->kind->type != COLUMN_TEXT || column->width <= room)
		return;
	cells = xreallocarray(NULL, grid->row_count, sizeof(*cells));
	for (size_t row = 0; row < grid->row_count; row++)
		cells[row] = table_row(grid->table, row)[column->index].name;
	short_names_free(column->short_names);
	column->short_names = short_names_new(grid->names, cells, grid->row_count, room);
	free(cells);
	measure(grid, column);
}

static bool is_whole(const struct table *table)
{
	return table->kind->brief_rows == LAYOUT_UNLIMITED;
}

static bool has_anything(const struct table *table, size_t column)
{
	for (size_t row = 0; row < shown_rows(table); row++)
		if (cell_is_known(table->kind->columns[column].type, table_row(table, row)[column]))
			return true;
	return false;
}

static struct grid grid_of(const struct names *names, const struct table *table, bool with_prose)
{
	struct grid grid = { names, table, shown_rows(table) };

	for (size_t i = 0; i < table->kind->column_count; i++) {
		const struct column *kind = &table->kind->columns[i];

		if (!kind->title || !has_anything(table, i) || (kind->is_prose && !with_prose) ||
		    (kind->if_it_varies && !table_text_varies(table, kind->key)))
			continue;
		*vec_push(&grid.columns) = (struct grid_column){ kind, i };
		measure(&grid, vec_last(&grid.columns));
		if (!is_whole(table))
			shorten_names(&grid, vec_last(&grid.columns), READABLE_NAME_LENGTH);
	}
	return grid;
}

static void grid_free(struct grid *grid)
{
	vec_for_each(column, &grid->columns)
		short_names_free(column->short_names);
	vec_free(&grid->columns);
}

/* The width of the table, were its text columns no wider than @room. */
static size_t width_with(const struct grid *grid, size_t room)
{
	size_t total = 0;

	for_each_column(column, grid)
		total += GAP + (column->kind->type == COLUMN_TEXT ? min_size(column->width, room)
								  : column->width);
	return total;
}

/* How wide a text column may be, for the table to fit @width. */
static size_t room_for_text(const struct grid *grid, size_t width)
{
	size_t room = width;

	while (room > NARROWEST_TEXT && width_with(grid, room) > width)
		room--;
	return room;
}

static bool drop_optional_column(struct grid *grid)
{
	for (size_t i = grid->columns.count; i-- && !is_whole(grid->table);) {
		struct grid_column *column = &grid->columns.at[i];

		if (!column->kind->is_optional)
			continue;
		short_names_free(column->short_names);
		memmove(column, column + 1, (--grid->columns.count - i) * sizeof(*column));
		return true;
	}
	return false;
}

static bool repeats(const struct grid *grid, const struct grid_column *column, size_t row)
{
	return row && table_row(grid->table, row)[column->index].name ==
			      table_row(grid->table, row - 1)[column->index].name;
}

/* Whether the first column says only where the next belongs, as a device does for an engine. */
static bool begins_with_place(const struct grid *grid)
{
	const struct grid_column *first = grid->columns.at + grid->heading_count;
	bool has_repeats = false;

	if (grid->heading_count + 2 > grid->columns.count || first[0].kind->type != COLUMN_TEXT ||
	    first[1].kind->type != COLUMN_TEXT)
		return false;
	for (size_t row = 0; row < grid->row_count; row++)
		has_repeats |= repeats(grid, first, row);
	return has_repeats || first->kind->if_it_varies;
}

/*
 * Long places become headings; then names are shortened; then optional columns go; and what is
 * still too wide is folded.
 */
static void fit(struct grid *grid, size_t width)
{
	size_t room;

	if (width_with(grid, LAYOUT_UNLIMITED) <= width)
		return;
	while (begins_with_place(grid) &&
	       grid->columns.at[grid->heading_count].width > room_for_text(grid, width))
		grid->heading_count++;
	do {
		room = room_for_text(grid, width);
		for_each_column(column, grid)
			shorten_names(grid, column, room);
	} while (width_with(grid, LAYOUT_UNLIMITED) > width && drop_optional_column(grid));
	room = room_for_text(grid, width);
	for_each_column(column, grid)
		if (column->kind->type == COLUMN_TEXT)
			column->width = min_size(column->width, room);
}

static void put_headings(struct sink *out, struct grid *grid, size_t row, size_t width)
{
	bool is_new = false;

	for (size_t i = 0; i < grid->heading_count; i++) {
		is_new |= !repeats(grid, &grid->columns.at[i], row);
		if (is_new)
			fold_paragraph(out, grid_text(grid, (ptrdiff_t)row, &grid->columns.at[i]),
				       1, width);
	}
}

static void put_row(struct sink *out, struct grid *grid, ptrdiff_t row)
{
	size_t indent = 0, left;

	for_each_column(column, grid)
		column->rest = text_of(grid_text(grid, row, column));
	do {
		size_t blanks = 0;

		left = 0;
		for_each_column(column, grid) {
			size_t own_indent = column->rest.length ? indent : 0;
			struct text part = fold_line(&column->rest, column->width - own_indent);
			size_t padding = column->width - text_character_count(part);
			size_t before = column->kind->type == COLUMN_TEXT ? own_indent : padding;

			blanks += GAP + before;
			if (part.length) {
				sink_printf(out, "%*s", (int)blanks, "");
				sink_text(out, part);
				blanks = 0;
			}
			blanks += padding - before;
			left += column->rest.length;
		}
		sink_char(out, '\n');
		indent = FOLD_INDENT;
	} while (left);
}

/* Such as "Calls (8 of 31)". The caller frees it. */
static char *title_of(const struct table *table)
{
	if (shown_rows(table) == table_row_count(table))
		return xstrdup(table->kind->title);
	return xasprintf("%s (%zu of %s)", table->kind->title, shown_rows(table),
			 units_count((int64_t)table_row_count(table)).text);
}

void layout_text_table(struct sink *out, const struct names *names, const struct table *table,
		       size_t width)
{
	struct grid grid;
	char *title;

	if (!shown_rows(table))
		return;
	grid = grid_of(names, table, is_whole(table));
	fit(&grid, width);
	title = title_of(table);
	sink_char(out, '\n');
	fold_paragraph(out, title, 0, width);
	free(title);
	put_row(out, &grid, -1);
	for (size_t row = 0; row < grid.row_count; row++) {
		put_headings(out, &grid, row, width);
		put_row(out, &grid, (ptrdiff_t)row);
	}
	grid_free(&grid);
}

void layout_markdown_text(struct sink *out, const char *string)
{
	for (; *string; string++) {
		/* A zero-width space keeps GitHub from making links of addresses and mentions. */
		if (*string == '@' || !strncmp(string, "://", 3) || !strncmp(string, "ww.", 3))
			sink_printf(out, "%c&#8203;", *string);
		else
			sink_printf(out, "%s%c", strchr("\\`*_[]<>|&~#!$", *string) ? "\\" : "",
				    *string);
	}
}

void layout_markdown_table(struct sink *out, const struct names *names, const struct table *table)
{
	struct grid grid;
	char *title;

	if (!shown_rows(table))
		return;
	grid = grid_of(names, table, true);
	title = title_of(table);
	sink_string(out, "\n### ");
	layout_markdown_text(out, title);
	sink_string(out, "\n\n");
	free(title);
	for (ptrdiff_t row = -1; row < (ptrdiff_t)grid.row_count; row++) {
		vec_for_each(column, &grid.columns) {
			sink_string(out, "| ");
			layout_markdown_text(out, grid_text(&grid, row, column));
			sink_char(out, ' ');
		}
		sink_string(out, "|\n");
		if (row >= 0)
			continue;
		vec_for_each(column, &grid.columns)
			sink_string(out, column->kind->type == COLUMN_TEXT ? "|---" : "|--:");
		sink_string(out, "|\n");
	}
	grid_free(&grid);
}
