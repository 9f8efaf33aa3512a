#include "store/table.h"

#include <assert.h>

#include "base/sort.h"

struct table *tables_get(table_vec *tables, const struct table_kind *kind)
{
	struct table *added;

	vec_for_each(table, tables)
		if ((*table)->kind == kind)
			return *table;
	added = xcalloc(1, sizeof(*added));
	added->kind = kind;
	*vec_push(tables) = added;
	return added;
}

/* The linker defines these around a section whose name is an identifier, if there is one. */
extern const struct table_kind *const summary_kinds[] __asm__("__start_summary_kinds")
	__attribute__((weak));
extern const struct table_kind *const summary_kinds_end[] __asm__("__stop_summary_kinds")
	__attribute__((weak));

const struct table_kind *table_kind_after(const struct table_kind *previous)
{
	const struct table_kind *next = NULL;

	for (const struct table_kind *const *kind = summary_kinds; kind < summary_kinds_end; kind++)
		if ((!previous || strcmp((*kind)->key, previous->key) > 0) &&
		    (!next || strcmp((*kind)->key, next->key) < 0))
			next = *kind;
	return next;
}

const struct table_kind *table_kind_find(struct text key)
{
	for (const struct table_kind *const *kind = summary_kinds; kind < summary_kinds_end; kind++)
		if (text_equal(text_of((*kind)->key), key))
			return *kind;
	return NULL;
}

const struct table *tables_find(const table_vec *tables, const char *key)
{
	vec_for_each(table, tables)
		if (!strcmp((*table)->kind->key, key))
			return *table;
	return NULL;
}

void tables_free(table_vec *tables)
{
	vec_for_each(table, tables) {
		vec_free(&(*table)->cells);
		free(*table);
	}
	vec_free(tables);
}

void table_add_cells(struct table *table, const union cell *cells, size_t count)
{
	assert(count == table->kind->column_count);
	vec_reserve(&table->cells, count);
	memcpy(table->cells.at + table->cells.count, cells, count * sizeof(*cells));
	table->cells.count += count;
}

size_t table_column(const struct table *table, const char *key)
{
	size_t column = 0;

	while (strcmp(table->kind->columns[column].key, key) != 0) {
		column++;
		assert(column < table->kind->column_count);
	}
	return column;
}

bool table_text_varies(const struct table *table, const char *key)
{
	size_t column = table_column(table, key);

	for (size_t row = 1; row < table_row_count(table); row++)
		if (table_row(table, row)[column].name != table_row(table, 0)[column].name)
			return true;
	return false;
}

void table_sort(struct table *table, const char *key, int64_t (*order_of)(int64_t))
{
	size_t column = table_column(table, key);
	keyed_vec order = { 0 };

	for (size_t row = 0; row < table_row_count(table); row++)
		keyed_add(&order, order_of(table_row(table, row)[column].integer), row);
	keyed_arrange(&order, table->cells.at, table->kind->column_count * sizeof(union cell));
}

void table_sort_descending(struct table *table, const char *key)
{
	table_sort(table, key, greatest_first);
}
