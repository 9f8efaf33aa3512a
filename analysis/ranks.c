#include "analysis/ranks.h"

#include "base/sort.h"
#include "store/stats.h"

static const struct column rank_columns[] = {
	{ "rank", "Rank", COLUMN_ID },
	{ "process", "Process", COLUMN_TEXT },
	{ "commands", "Commands", COLUMN_COUNT, .is_optional = true },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "wait_for_ranks_ns", "Waited", COLUMN_DURATION },
	{ "waited_for_ns", "Held others up", COLUMN_DURATION },
	{ "own_ns", NULL, COLUMN_DURATION },
	{ "above_mean_percent", "Above mean", COLUMN_PERCENT },
	{ "owner", NULL, COLUMN_PROCESS },
};

static const struct table_kind ranks_table = {
	"ranks",	 "Rank imbalance",     TABLE_COLUMNS(rank_columns),
	.brief_rows = 8, .topic = TOPIC_RANKS,
};

struct rank {
	bool is_listed;
	int64_t commands;
	int64_t busy_ns; /* or UNKNOWN */
	struct coverage waiting;
	struct coverage waiting_on_device;
	/* Ranks are compared by this: the time not spent waiting; with no collectives, busy_ns. */
	int64_t own_ns;
};

static void read_processes(const struct view *view, struct rank *ranks)
{
	const struct table *processes = tables_find(&view->tables, "processes");

	for (size_t i = 0; i < view->store->processes.count; i++)
		ranks[i].busy_ns = UNKNOWN;
	for (size_t i = 0; i < table_row_count(processes); i++) {
		struct rank *rank = &ranks[table_cell(processes, i, "process").integer];

		rank->commands = table_cell(processes, i, "requests").integer;
		rank->own_ns = rank->busy_ns = table_cell(processes, i, "busy_ns").integer;
		rank->is_listed = rank->busy_ns != UNKNOWN;
	}
}

/* In each collective, a rank waits from its own arrival until that of the last rank. */
static void add_waiting(const struct view *view, const struct collectives *collectives,
			struct rank *ranks)
{
	const struct store *store = view->store;
	keyed_vec order = { 0 };
	VEC(struct arrival) waits = { 0 };

	vec_for_each(collective, &collectives->all) {
		for (size_t i = 0; i < collective->count; i++) {
			struct arrival wait = collective->arrivals[i];

			wait.extent.end_ns = collective_last(collective)->extent.start_ns;
			wait.extent = extent_overlap(wait.extent, view->window);
			keyed_add(&order, wait.extent.start_ns, waits.count);
			*vec_push(&waits) = wait;
		}
	}
	keyed_sort(&order);
	for (size_t i = 0; i < waits.count; i++) {
		const struct arrival *wait = &waits.at[order.at[i].index];
		struct rank *rank = &ranks[wait->process];

		rank->is_listed = true;
		coverage_add(&rank->waiting, wait->extent.start_ns, wait->extent.end_ns);
		if (store->works.at[wait->work].kind == WORK_COMMAND)
			coverage_add(&rank->waiting_on_device, wait->extent.start_ns,
				     wait->extent.end_ns);
	}
	vec_free(&order);
	vec_free(&waits);
}

/* A kernel that waits for other ranks is not busy, but others may be running beside it. */
static int64_t busy_ns_without_waiting(const struct view *view, uint32_t process)
{
	const struct store *store = view->store;
	struct span_order executions = store_process_timeline(store, process);
	struct coverage busy = { 0 };
	keyed_vec order = { 0 };

	vec_for_each(index, &executions) {
		const struct span *span = &store->spans.at[*index];
		uint32_t last = store_origin_of(store, span->work, EDGE_COLLECTIVE);

		if (view_counts_work(view, span->work))
			keyed_add(&order,
				  last == NONE ? span->start_ns
					       : store_work_extent(store, last).start_ns,
				  *index);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		coverage_add(&busy, max_i64(item->key, view->window.start_ns),
			     min_i64(store->spans.at[item->index].end_ns, view->window.end_ns));
	vec_free(&order);
	return busy.covered_ns;
}

/* Collectives bind the ranks to one pace, so all run from the first work to the last. */
static int64_t run_ns_of(const struct view *view, const struct process *process)
{
	return extent_length_ns(extent_overlap(view_window_on(view, process->axis), view->worked));
}

/* Launchers such as torchrun set no rank, so without any, each process counts as one. */
static keyed_vec list_ranks(const struct view *view, struct rank *ranks, bool has_collectives)
{
	const struct store *store = view->store;
	keyed_vec order = { 0 };
	bool any_ranked = false;

	vec_for_each(process, &store->processes)
		any_ranked |= process->rank != UNKNOWN;
	for (uint32_t i = 0; i < store->processes.count; i++) {
		struct rank *rank = &ranks[i];

		if (!rank->is_listed || (any_ranked && store->processes.at[i].rank == UNKNOWN) ||
		    !view_selects_process(view, i))
			continue;
		if (rank->waiting_on_device.covered_ns && rank->busy_ns != UNKNOWN)
			rank->busy_ns = busy_ns_without_waiting(view, i);
		if (has_collectives)
			rank->own_ns =
				run_ns_of(view, &store->processes.at[i]) - rank->waiting.covered_ns;
		keyed_add(&order, -rank->own_ns, i);
	}
	keyed_sort(&order);
	return order;
}

void ranks_summarise(struct view *view, const struct collectives *collectives)
{
	const struct store *store = view->store;
	struct rank *ranks = xcalloc(store->processes.count, sizeof(*ranks));
	struct table *table = view_table(view, &ranks_table);
	bool has_collectives = collectives->all.count;
	double total_ns = 0;
	keyed_vec order;

	read_processes(view, ranks);
	add_waiting(view, collectives, ranks);
	order = list_ranks(view, ranks, has_collectives);
	vec_for_each(item, &order)
		total_ns += (double)ranks[item->index].own_ns;
	for (size_t i = 0; order.count > 1 && total_ns > 0 && i < order.count; i++) {
		uint32_t index = order.at[i].index;
		const struct rank *rank = &ranks[index];

		table_add(table, { .integer = store->processes.at[index].rank },
			  { .name = store->processes.at[index].name },
			  { .integer = rank->commands }, { .integer = rank->busy_ns },
			  { .integer = has_collectives ? rank->waiting.covered_ns : UNKNOWN },
			  { .integer = has_collectives ? collectives->delays[index].covered_ns
						       : UNKNOWN },
			  { .integer = rank->own_ns },
			  { .real = 100 *
				    ((double)rank->own_ns * (double)order.count / total_ns - 1) },
			  cell_of_index(index));
	}
	vec_free(&order);
	free(ranks);
}
