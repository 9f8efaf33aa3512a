#include "analysis/ranks.h"

static const struct column rank_columns[] = {
	{ "rank", "Rank", COLUMN_ID },
	{ "process", "Process", COLUMN_TEXT },
	{ "commands", "Commands", COLUMN_COUNT },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "above_mean_percent", "Above mean", COLUMN_PERCENT },
	{ "subject", NULL, COLUMN_PROCESS },
};

static const struct table_kind ranks_table = {
	"ranks",
	"Rank imbalance",
	TABLE_COLUMNS(rank_columns),
	.brief_rows = 8,
};

static union cell cell_of(const struct table *table, size_t row, const char *key)
{
	return table_row(table, row)[table_column(table, key)];
}

/* Launchers such as torchrun set no rank, so without any, each process counts as one. */
void ranks_summarise(struct view *view)
{
	const struct table *processes = tables_find(&view->tables, "processes");
	struct table *table = view_table(view, &ranks_table);
	VEC(size_t) rows = { 0 };
	bool any_ranked = false;
	double total_ns = 0;

	vec_for_each(process, &view->store->processes)
		any_ranked |= process->rank != UNKNOWN;
	for (size_t row = 0; row < table_row_count(processes); row++) {
		if (cell_of(processes, row, "busy_ns").integer == UNKNOWN ||
		    (any_ranked && cell_of(processes, row, "rank").integer == UNKNOWN))
			continue;
		*vec_push(&rows) = row;
		total_ns += (double)cell_of(processes, row, "busy_ns").integer;
	}
	for (size_t i = 0; rows.count > 1 && total_ns > 0 && i < rows.count; i++) {
		union cell busy = cell_of(processes, rows.at[i], "busy_ns");

		table_add(table, cell_of(processes, rows.at[i], "rank"),
			  cell_of(processes, rows.at[i], "name"),
			  cell_of(processes, rows.at[i], "requests"), busy,
			  { .real = 100 *
				    ((double)busy.integer * (double)rows.count / total_ns - 1) },
			  cell_of(processes, rows.at[i], "process"));
	}
	vec_free(&rows);
}
