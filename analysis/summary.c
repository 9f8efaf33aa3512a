#include "analysis/summary.h"

#include "analysis/critical_path.h"
#include "analysis/frames.h"
#include "analysis/frequency.h"
#include "analysis/idle.h"
#include "analysis/named.h"
#include "analysis/ranks.h"
#include "analysis/sequences.h"
#include "analysis/slowest.h"
#include "analysis/steps.h"
#include "analysis/stragglers.h"
#include "analysis/threads.h"
#include "analysis/transfers.h"
#include "analysis/usage.h"
#include "analysis/verdict.h"
#include "base/parallel.h"

#define SPANS_WORTH_A_THREAD 5000

static const struct column source_columns[] = {
	{ "path", "Input", COLUMN_TEXT },
	{ "format", "Format", COLUMN_TEXT },
	{ "variant", "From", COLUMN_TEXT },
};

static const struct table_kind sources_table = {
	"sources",
	"Inputs",
	TABLE_COLUMNS(source_columns),
	.brief_rows = 4,
};

static void add_sources(struct view *view)
{
	struct table *table = view_table(view, &sources_table);

	vec_for_each(source, &view->store->sources)
		table_add(table, { .name = source->path }, { .name = source->format },
			  { .name = source->variant });
}

/* The general tables, as they are shown. Any other comes after them. */
static const char *const table_order[] = {
	"verdict",  "sources", "engines", "phases",    "processes", "contexts",
	"commands", "calls",   "idle",	  "idle_gaps", "slowest",   "critical_path",
};

static void order_tables(struct view *view)
{
	struct table **tables = view->tables.at;
	size_t placed = 0;

	for (size_t rank = 0; rank < ARRAY_SIZE(table_order); rank++) {
		for (size_t i = placed; i < view->tables.count; i++) {
			struct table *table = tables[i];

			if (strcmp(table->kind->key, table_order[rank]) != 0)
				continue;
			memmove(tables + placed + 1, tables + placed,
				(i - placed) * sizeof(*tables));
			tables[placed++] = table;
		}
	}
}

struct summary {
	struct view *view;
	struct critical_path *path; /* or NULL */
	struct usage *usage;
	struct busy_times *busy;
	struct idle_sweep *idle; /* or NULL */
	struct displays_judged *displays;
	bool has_commands;
};

static bool has_marked_steps(const struct store *store)
{
	return store->steps.count && store->steps.at->work != NONE;
}

static bool has_commands_with_roles(const struct store *store)
{
	vec_for_each(work, &store->works)
		if (work->kind == WORK_COMMAND && work->role)
			return true;
	return false;
}

/* The one task that adds names and tables to the view. The others read neither. */
static void add_tables(void *data)
{
	struct summary *summary = data;
	struct view *view = summary->view;

	named_summarise(view);
	if (view->store->engines.count)
		slowest_summarise(view);
	/* Frames are a better unit than the cycles that submissions seem to have. */
	if (!view_has_frames(view) || has_marked_steps(view->store))
		steps_summarise(view);
	sequences_summarise(view);
	threads_summarise(view);
	frequency_summarise(view);
	summary->has_commands = has_commands_with_roles(view->store);
	if (summary->has_commands)
		transfers_summarise(view);
	summary->displays = frames_judge(view);
}

static void walk_critical_path(void *data)
{
	struct summary *summary = data;

	if (summary->path)
		critical_path_walk(summary->path);
}

static void measure_engines(void *data)
{
	struct summary *summary = data;
	const struct view *view = summary->view;
	keyed_vec by_start = busy_spans_by_start(view);

	summary->busy = busy_measure(view, &by_start);
	/* With some work left out, an engine would seem idle while it ran that. */
	if (view->store->engines.count && !view->is_filtered)
		summary->idle = idle_sweep(view, &by_start, summary->busy);
	vec_free(&by_start);
}

static void count_requests(void *data)
{
	struct summary *summary = data;

	summary->usage = usage_count(summary->view);
}

void summarise(struct view *view, unsigned int threads)
{
	struct summary summary = { view, critical_path_new(view) };
	struct collectives collectives = collectives_of(view);

	add_sources(view);
	/* The longest come first, so that the threads end together. */
	parallel_tasks(TASKS(add_tables, walk_critical_path, measure_engines, count_requests),
		       view->spans.count > SPANS_WORTH_A_THREAD ? threads : 1, &summary);
	usage_summarise(view, summary.usage, summary.busy);
	free(summary.busy);
	if (summary.idle)
		idle_summarise(view, summary.idle);
	if (summary.has_commands || collectives.all.count)
		ranks_summarise(view, &collectives);
	collectives_summarise(view, &collectives);
	vec_for_each(analysis, &view->store->analyses)
		(*analysis)(view);
	findings_sort(&view->findings);

	verdict_begin(view);
	frames_summarise(view, summary.displays);
	stragglers_offer(view, &collectives);
	if (summary.path)
		critical_path_summarise(view, summary.path);
	verdict_finish(view);
	order_tables(view);
	collectives_free(&collectives);
}
