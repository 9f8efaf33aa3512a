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
	{ "start", NULL, COLUMN_START }, /* of the slowest, if no work marks it */
	{ "end", NULL, COLUMN_END },
	SPREAD_COLUMNS,
};

static const struct table_kind pace_table = { "pace", "Pace", TABLE_COLUMNS(columns),
					      .brief_rows = 4 };

static void add_row(struct view *view, const char *unit, name_t subject, const sample_vec *lengths,
		    int64_t process_count, const struct step *unmarked)
{
	struct stats *stats = stats_by_group(lengths, 1, view->names);

	table_add(view_table(view, &pace_table), { .name = view_name(view, unit) },
		  { .name = subject }, { .integer = process_count }, { .integer = stats->count },
		  { .integer = stats->total_ns }, { .integer = stats->p50_ns },
		  { .integer = stats->p99_ns }, { .integer = stats->max_ns },
		  cell_of_index(stats->slowest),
		  { .integer = unmarked ? unmarked->extent.start_ns : UNKNOWN },
		  { .integer = unmarked ? unmarked->extent.end_ns : UNKNOWN },
		  SPREAD_CELLS(stats->spread));
	free(stats);
}

void pace_add(struct view *view, const char *unit, name_t subject, const sample_vec *lengths,
	      int64_t process_count)
{
	add_row(view, unit, subject, lengths, process_count, NULL);
}

void pace_add_steps(struct view *view, struct step_list steps, int64_t process_count)
{
	const struct step *slowest = steps.at;
	sample_vec lengths = { 0 };

	vec_for_each(step, &steps) {
		*vec_push(&lengths) =
			(struct sample){ extent_length_ns(step->extent), 0, step->work };
		if (extent_length_ns(step->extent) > extent_length_ns(slowest->extent))
			slowest = step;
	}
	add_row(view, step_noun(steps.at), view->store->processes.at[steps.at->process].name,
		&lengths, process_count, slowest->work == NONE ? slowest : NULL);
	vec_free(&lengths);
}
