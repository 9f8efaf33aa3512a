/* A row of a summary, read by its JSON keys, whether it is saved or still a table of a view. */
#pragma once

#include "store/saved.h"

struct record {
	const json_t *saved; /* or NULL, and then: */
	const struct names *names;
	const struct table_kind *kind;
	const union cell *cells;
};

/* NULL if the table has no such column. */
static inline const union cell *record_cell(const struct record *record, const char *key)
{
	for (size_t i = 0; i < record->kind->column_count; i++)
		if (!strcmp(record->kind->columns[i].key, key))
			return &record->cells[i];
	return NULL;
}

/* The string under @key, or "". */
static inline const char *record_string(const struct record *record, const char *key)
{
	const union cell *cell;

	if (record->saved)
		return saved_string(record->saved, key);
	cell = record_cell(record, key);
	return cell ? names_string(record->names, cell->name) : "";
}

/* The count or duration under @key, or UNKNOWN. */
static inline int64_t record_amount(const struct record *record, const char *key)
{
	const union cell *cell;

	if (record->saved)
		return saved_amount(record->saved, key);
	cell = record_cell(record, key);
	return cell && cell->integer >= 0 ? cell->integer : UNKNOWN;
}
