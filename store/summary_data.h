/*
 * A summary as `diff`, `trend` and the index read it: by its JSON keys, whether it comes from a
 * view or from a file. What it lacks is unknown.
 */
#pragma once

#include "store/saved.h"

struct summary_data {
	json_t *head; /* the members that are no tables, such as "duration_ns" and "findings" */
	struct names *names;
	table_vec tables;
};

struct row_cursor {
	const struct names *names;
	const struct table *table; /* NULL if the summary lacks it */
	size_t number;
};

static inline struct row_cursor summary_first_row(const struct summary_data *summary,
						  const char *table_key)
{
	return (struct row_cursor){ summary->names, tables_find(&summary->tables, table_key) };
}

static inline bool row_exists(const struct row_cursor *row)
{
	return row->table && row->number * row->table->kind->column_count < row->table->cells.count;
}

/* Declares @row, and sets it to each row of the table @table_key in turn. */
#define summary_for_each(row, summary, table_key)                                                \
	for (struct row_cursor(row) = summary_first_row(summary, table_key); row_exists(&(row)); \
	     (row).number++)

/* NULL unless the row exists, and has a column @key that is text or not as @is_text says. */
static inline const union cell *row_cell(const struct row_cursor *row, const char *key,
					 bool is_text)
{
	for (size_t i = 0; row_exists(row) && i < row->table->kind->column_count; i++) {
		const struct column *column = &row->table->kind->columns[i];

		if (*column->key == *key && (column->type == COLUMN_TEXT) == is_text &&
		    !column_is_subject(column->type) && !strcmp(column->key, key))
			return &table_row(row->table, row->number)[i];
	}
	return NULL;
}

/* The text under @key, which is printable; or "". */
static inline const char *row_string(const struct row_cursor *row, const char *key)
{
	const union cell *cell = row_cell(row, key, true);

	return cell ? names_string(row->names, cell->name) : "";
}

static inline bool row_is(const struct row_cursor *row, const char *key, const char *string)
{
	return !strcmp(row_string(row, key), string);
}

/* The count or duration under @key, or UNKNOWN. */
static inline int64_t row_amount(const struct row_cursor *row, const char *key)
{
	const union cell *cell = row_cell(row, key, false);

	return cell && cell->integer >= 0 ? cell->integer : UNKNOWN;
}
