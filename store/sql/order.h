/*
 * Sorts rows as ORDER BY and GROUP BY ask. SQLite's own sorter copies every row and compares their
 * text, which takes several times as long as reading the trace; this compares each text only with
 * the other distinct ones.
 */
#pragma once

#include "store/sql/lookup.h"

static inline bool order_can_sort(const struct field *field)
{
	return field->type == VALUE_INTEGER || field->type == VALUE_TEXT;
}

/* Sorts @rows by @field, with null as the least value. Rows that tie keep their order. */
void order_rows(struct relation *relation, size_t field, bool descending, row_vec *rows);
