#include "analysis/verdict.h"

#include "base/sort.h"

#define MOST_FAILURES 5
#define MOST_COSTS 8

enum {
	CAUSE,
	SUBJECT,
	RANK,
	COST,
};

static const struct column columns[] = {
	[CAUSE] = { "cause", "Cause", COLUMN_TEXT },
	[SUBJECT] = { "subject", "Subject", COLUMN_TEXT },
	[RANK] = { "rank", "Rank", COLUMN_ID },
	[COST] = { "cost_ns", "Cost", COLUMN_DURATION },
	{ "cost_per_step_ns", "A step", COLUMN_DURATION },
	{ "message", "Verdict", COLUMN_TEXT, .is_prose = true },
	{ "work", NULL, COLUMN_WORK },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind verdict_table = { "verdict", "Verdict", TABLE_COLUMNS(columns),
						 .brief_rows = MOST_COSTS };

void verdict_add(struct view *view, struct verdict_line line, const char *format, ...)
{
	bool has_extent = !extent_is_empty(line.extent);
	va_list arguments;
	char *message;

	va_start(arguments, format);
	message = xvasprintf(format, arguments);
	va_end(arguments);
	table_add(view_table(view, &verdict_table),
		  { .name = view_name(view, cause_name(line.cause)) }, { .name = line.subject },
		  { .integer = line.rank }, { .integer = line.cost_ns },
		  { .integer = line.steps ? line.cost_ns / line.steps : UNKNOWN },
		  { .name = view_name(view, message) }, cell_of_index(line.work),
		  { .integer = has_extent ? line.extent.start_ns : UNKNOWN },
		  { .integer = has_extent ? line.extent.end_ns : UNKNOWN });
	free(message);
}

/* The call that failed; or the process, which for a test has the test's name. */
static struct verdict_line blame(const struct view *view, const struct finding *finding)
{
	const struct store *store = view->store;
	struct verdict_line line = {
		CAUSE_FAILURE, 0, UNKNOWN, UNKNOWN, 0, finding->work, NO_EXTENT
	};
	const struct work *work = finding->work == NONE ? NULL : &store->works.at[finding->work];
	const struct track *track = work ? &store->tracks.at[work->track] : NULL;

	if (work && work->kind == WORK_CALL && finding->kind != FINDING_FAILED_TEST)
		line.subject = work->name;
	else if (track)
		line.subject = track_owner_name(store, track);
	if (track && track->process != NONE)
		line.rank = store->processes.at[track->process].rank;
	return line;
}

void verdict_begin(struct view *view)
{
	const struct table *table = view_table(view, &verdict_table);

	vec_for_each(finding, &view->findings)
		if (finding_table[finding->kind].severity == SEVERITY_ERROR &&
		    table_row_count(table) < MOST_FAILURES)
			verdict_add(view, blame(view, finding), "%s",
				    view_string(view, finding->statement));
}

bool verdict_names(const struct view *view, name_t subject)
{
	const struct table *table = tables_find(&view->tables, verdict_table.key);

	for (size_t i = 0; i < table_row_count(table); i++)
		if (table_row(table, i)[SUBJECT].name == subject &&
		    table_row(table, i)[CAUSE].name == view_name(view, cause_name(CAUSE_STRAGGLER)))
			return true;
	return false;
}

void verdict_finish(struct view *view)
{
	struct table *table = view_table(view, &verdict_table), sorted = { table->kind };
	keyed_vec order = { 0 };
	size_t costs = 0;

	for (size_t i = 0; i < table_row_count(table); i++) {
		int64_t cost_ns = table_row(table, i)[COST].integer;

		keyed_add(&order, cost_ns == UNKNOWN ? INT64_MIN : -cost_ns, i);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		if (item->key == INT64_MIN || costs++ < MOST_COSTS)
			table_add_cells(&sorted, table_row(table, item->index),
					ARRAY_SIZE(columns));
	vec_free(&order);
	vec_free(&table->cells);
	*table = sorted;
}
