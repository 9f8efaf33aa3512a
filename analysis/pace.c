#include "analysis/pace.h"

static const struct column columns[] = {
	{ "name", "Unit", COLUMN_TEXT },
	{ "subject", "Of", COLUMN_TEXT },
	{ "processes", "Processes", COLUMN_COUNT },
	{ "count", "Count", COLUMN_COUNT },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "p50_ns", "p50", COLUMN_DURATION },
	{ "p99_ns", "p99", COLUMN_DURATION },
	{ "max_ns", "Max", COLUMN_DURATION },
	{ "slowest", NULL, COLUMN_WORK },
	SPREAD_COLUMNS,
};

static const struct table_kind pace_table = { "pace", "Pace", TABLE_COLUMNS(columns),
					      .brief_rows = 4 };

void pace_add(struct view *view, const char *unit, name_t subject, const sample_vec *lengths,
	      int64_t process_count)
{
	struct stats *stats = stats_by_group(lengths, 1, view->names);

	table_add(view_table(view, &pace_table), { .name = view_name(view, unit) },
		  { .name = subject }, { .integer = process_count }, { .integer = stats->count },
		  { .integer = stats->total_ns }, { .integer = stats->p50_ns },
		  { .integer = stats->p99_ns }, { .integer = stats->max_ns },
		  cell_of_index(stats->slowest), SPREAD_CELLS(stats->spread));
	free(stats);
}

void pace_add_steps(struct view *view, struct step_list steps, int64_t process_count)
{
	sample_vec lengths = { 0 };

	vec_for_each(step, &steps)
		*vec_push(&lengths) =
			(struct sample){ extent_length_ns(step->extent), 0, step->work };
	pace_add(view, steps.at->work == NONE ? "cycle" : "step",
		 view->store->processes.at[steps.at->process].name, &lengths, process_count);
	vec_free(&lengths);
}
