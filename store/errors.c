#include "store/errors.h"

enum {
	CALL,
	RESULT,
	COUNT
};

static const struct column error_columns[] = {
	[CALL] = { "call", "Call", COLUMN_TEXT },
	[RESULT] = { "result", "Result", COLUMN_TEXT },
	[COUNT] = { "count", "Count", COLUMN_COUNT },
	{ "work", NULL, COLUMN_WORK },
};

static const struct table_kind errors_table = {
	"errors",
	"Failed calls",
	TABLE_COLUMNS(error_columns),
	.brief_rows = 8,
};

/* Until the store is summarised, the table has a row for each failure. */
static void merge_rows(struct store *store)
{
	struct table *table = store_table(store, &errors_table);
	struct table merged = { .kind = &errors_table };
	struct map rows = { 0 };

	for (size_t i = 0; i < table_row_count(table); i++) {
		const union cell *cells = table_row(table, i);
		uint32_t *row = map_put(&rows, map_key(cells[CALL].name, cells[RESULT].name));

		if (*row == NONE) {
			*row = table_row_count(&merged);
			table_add_cells(&merged, cells, ARRAY_SIZE(error_columns));
		} else {
			table_row(&merged, *row)[COUNT].integer += cells[COUNT].integer;
		}
	}
	map_free(&rows);
	vec_free(&table->cells);
	*table = merged;
	table_sort_descending(table, "count");
}

bool errors_is_failure(const struct store *store, name_t result)
{
	return !text_equal(names_text(&store->names, result), TEXT("ZE_RESULT_NOT_READY"));
}

void errors_count(struct store *store, name_t call, name_t result, uint32_t work)
{
	if (!errors_is_failure(store, result))
		return;
	table_add(store_table(store, &errors_table), { .name = call }, { .name = result },
		  { .integer = 1 }, { .integer = work == NONE ? UNKNOWN : (int64_t)work });
	store_request_analysis(store, merge_rows);
}

bool errors_test_failed(const char *status)
{
	static const char *const failing[] = { "FAIL", "XPASS", "UNRESOLVED", "TIMEOUT" };

	for (size_t i = 0; i < ARRAY_SIZE(failing); i++)
		if (!strcmp(status, failing[i]))
			return true;
	return false;
}
