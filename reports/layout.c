#include "reports/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"

#define GAP 2
#define NARROWEST_TEXT 10
#define ELLIPSIS "..."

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

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t character_count(struct text text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += starts_character(text.at[i]);
	return count;
}

static const char *skip_characters(const char *string, size_t count)
{
	while (count--)
		do
			string++;
		while (!starts_character(*string));
	return string;
}

static size_t shown_rows(const struct table *table)
{
	return table->kind->title ? min_size(table_row_count(table), table->kind->brief_rows) : 0;
}

static bool varies(const struct table *table, size_t column)
{
	for (size_t row = 1; row < table_row_count(table); row++)
		if (table_row(table, row)[column].name != table_row(table, 0)[column].name)
			return true;
	return false;
}

/* The width that each column needs; 0 for one that is for JSON only or holds nothing known. */
static size_t *natural_widths(const struct names *names, const struct table *table)
{
	size_t *widths = xcalloc(table->kind->column_count, sizeof(*widths));

	for (size_t i = 0; i < table->kind->column_count; i++) {
		const struct column *column = &table->kind->columns[i];

		if (!column->title || (column->if_it_varies && !varies(table, i)))
			continue;
		for (size_t row = 0; row < shown_rows(table); row++) {
			union cell cell = table_row(table, row)[i];
			struct quantity scratch;

			if (cell_is_known(column->type, cell))
				widths[i] =
					max_size(max_size(widths[i], strlen(column->title)),
						 character_count(text_of(cell_text(
							 names, column->type, cell, &scratch))));
		}
	}
	return widths;
}

/* Narrows the widest text column, a character at a time, until the table fits. */
static void fit_widths(const struct table_kind *kind, size_t *widths, size_t width)
{
	for (size_t i = 0; i < kind->column_count; i++)
		widths[i] = min_size(widths[i], width);
	for (;;) {
		size_t total = 0, *widest = NULL;

		for (size_t i = 0; i < kind->column_count; i++) {
			total += widths[i] ? widths[i] + GAP : 0;
			if (kind->columns[i].type == COLUMN_TEXT && widths[i] > NARROWEST_TEXT &&
			    (!widest || widths[i] > *widest))
				widest = &widths[i];
		}
		if (total <= width || !widest)
			return;
		--*widest;
	}
}

/* Long names tend to differ at both ends, so it is the middle that gives way. */
static void put_aligned(struct sink *out, const char *string, size_t width, bool left)
{
	size_t length = character_count(text_of(string));
	int padding = (int)(width - min_size(length, width));

	sink_printf(out, "%*s", GAP + (left ? 0 : padding), "");
	if (length > width) {
		size_t kept = width - strlen(ELLIPSIS), front = (kept + 1) / 2;

		sink_text(out, text_between(string, skip_characters(string, front)));
		sink_string(out, ELLIPSIS);
		string = skip_characters(string, length - (kept - front));
	}
	sink_printf(out, "%s%*s", string, left ? padding : 0, "");
}

/* Row -1 holds the titles. */
static const char *grid_text(const struct names *names, const struct table *table, ptrdiff_t row,
			     size_t column, struct quantity *scratch)
{
	const struct column *kind = &table->kind->columns[column];

	return row < 0 ? kind->title
		       : cell_text(names, kind->type, table_row(table, row)[column], scratch);
}

static void put_title(struct sink *out, const struct table *table)
{
	sink_string(out, table->kind->title);
	if (shown_rows(table) < table_row_count(table))
		sink_printf(out, " (%zu of %s)", shown_rows(table),
			    units_count((int64_t)table_row_count(table)).text);
	sink_char(out, '\n');
}

void layout_text_table(struct sink *out, const struct names *names, const struct table *table,
		       size_t width)
{
	struct sink line = sink_to(SINK_MEMORY);
	struct quantity scratch;
	size_t *widths;

	if (!shown_rows(table))
		return;
	widths = natural_widths(names, table);
	for (size_t i = 0; i < table->kind->column_count; i++)
		if (table->kind->columns[i].is_prose)
			widths[i] = 0;
	fit_widths(table->kind, widths, width);
	sink_char(out, '\n');
	put_title(out, table);
	for (ptrdiff_t row = -1; row < (ptrdiff_t)shown_rows(table); row++) {
		line.bytes.count = 0;
		for (size_t i = 0; i < table->kind->column_count; i++)
			if (widths[i])
				put_aligned(&line, grid_text(names, table, row, i, &scratch),
					    widths[i], table->kind->columns[i].type == COLUMN_TEXT);
		sink_text(out, text_trim_end(sink_contents(&line)));
		sink_char(out, '\n');
	}
	sink_free(&line);
	free(widths);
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
	const struct table_kind *kind = table->kind;
	struct quantity scratch;
	size_t *widths;

	if (!shown_rows(table))
		return;
	widths = natural_widths(names, table);
	sink_string(out, "\n### ");
	put_title(out, table);
	sink_char(out, '\n');
	for (ptrdiff_t row = -1; row < (ptrdiff_t)shown_rows(table); row++) {
		for (size_t i = 0; i < kind->column_count; i++) {
			if (!widths[i])
				continue;
			sink_string(out, "| ");
			layout_markdown_text(out, grid_text(names, table, row, i, &scratch));
			sink_char(out, ' ');
		}
		sink_string(out, "|\n");
		for (size_t i = 0; row < 0 && i < kind->column_count; i++)
			if (widths[i])
				sink_string(out,
					    kind->columns[i].type == COLUMN_TEXT ? "|---" : "|--:");
		sink_string(out, row < 0 ? "|\n" : "");
	}
	free(widths);
}

void layout_paragraph(struct sink *out, const char *prose, size_t indent, size_t width)
{
	size_t column = 0;

	while (*(prose += strspn(prose, " "))) {
		struct text word = { prose, strcspn(prose, " ") };
		size_t length = character_count(word);

		if (column && column + 1 + length > width) {
			sink_char(out, '\n');
			column = 0;
		}
		sink_printf(out, "%*s", column ? 1 : (int)indent, "");
		sink_text(out, word);
		column += (column ? 1 : indent) + length;
		prose = text_end(word);
	}
	sink_char(out, '\n');
}
