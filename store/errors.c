#include "store/errors.h"

#include "store/view.h"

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
	{ "process", NULL, COLUMN_PROCESS },
};

static const struct table_kind errors_table = {
	"errors",
	"Failed calls",
	TABLE_COLUMNS(error_columns),
	.brief_rows = 8,
	.topic = TOPIC_FAILED_CALLS,
};

typedef VEC(struct failed_call) failure_vec;

static void release(void *state)
{
	vec_free((failure_vec *)state);
}

static const struct annex_kind failures_annex = { sizeof(failure_vec), release };

static bool is_selected(const struct view *view, const struct failed_call *failure)
{
	if (failure->work != NONE)
		return view_counts_work(view, failure->work);
	return view_selects(view, failure->source, failure->process, failure->call,
			    failure->time_ns);
}

static void summarise_errors(struct view *view)
{
	const failure_vec *failures = store_find_annex(view->store, &failures_annex);
	struct table *table = view_table(view, &errors_table);
	struct map rows = { 0 };

	vec_for_each(failure, failures) {
		uint32_t *row;

		if (!is_selected(view, failure))
			continue;
		row = map_put(&rows, map_key(failure->call, failure->result));
		if (*row == NONE) {
			*row = table_row_count(table);
			table_add(table, { .name = failure->call }, { .name = failure->result },
				  { .integer = 0 }, cell_of_index(failure->work),
				  cell_of_index(failure->process));
		}
		table_row(table, *row)[COUNT].integer++;
	}
	map_free(&rows);
}

void errors_add(struct store *store, struct failed_call failure)
{
	failure_vec *failures = store_annex(store, &failures_annex);

	*vec_push(failures) = failure;
	store_request_analysis(store, summarise_errors);
}

bool errors_test_failed(const char *status)
{
	static const char *const failing[] = { "FAIL", "XPASS", "UNRESOLVED", "TIMEOUT" };

	for (size_t i = 0; i < ARRAY_SIZE(failing); i++)
		if (!strcmp(status, failing[i]))
			return true;
	return false;
}
