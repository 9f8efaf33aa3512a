#include "analysis/steps.h"

#include "analysis/pace.h"
#include "base/sort.h"

static const struct column columns[] = {
	{ "rank", "Rank", COLUMN_ID },
	{ "process", "Process", COLUMN_TEXT, .if_it_varies = true },
	{ "step", "Step", COLUMN_ID },
	{ "at_ns", "At", COLUMN_TIME },
	{ "duration_ns", "Length", COLUMN_DURATION },
	{ "compute_ns", "Compute", COLUMN_DURATION },
	{ "communication_ns", "Communication", COLUMN_DURATION },
	{ "overlap_ns", "Overlap", COLUMN_DURATION },
	{ "idle_ns", "Idle", COLUMN_DURATION },
	{ "wait_for_ranks_ns", "Waiting for ranks", COLUMN_DURATION },
	{ "owner", NULL, COLUMN_PROCESS },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind steps_table = { "steps", "Steps", TABLE_COLUMNS(columns),
					       .brief_rows = 8 };

struct step_usage {
	/* Of the commands that the step launched, whenever they ran. */
	struct coverage compute;
	struct coverage communication;
	struct coverage either;
	struct coverage busy; /* during the step, with any of the process's commands */
	struct coverage waiting;
};

/* By step, in the order of store.steps. */
static struct step_usage *usage_at(const struct store *store, struct step_usage *usages,
				   uint32_t process, int64_t time_ns)
{
	const struct step *step = store_step_at(store, process, time_ns);

	return step ? &usages[step - store->steps.at] : NULL;
}

static void add_commands(const struct store *store, struct step_usage *usages, uint32_t process)
{
	struct span_order executions = store_process_timeline(store, process);
	struct step_list steps = store_steps_of(store, process);
	const struct step *step = steps.at, *end = steps.at + steps.count;

	vec_for_each(index, &executions) {
		const struct span *span = &store->spans.at[*index];
		const struct work *work = &store->works.at[span->work];
		struct step_usage *usage =
			usage_at(store, usages, process, store_launch_ns(store, span->work));

		if (usage && (work_computes(work) || work->role == ROLE_COMMUNICATION)) {
			coverage_add(work_computes(work) ? &usage->compute : &usage->communication,
				     span->start_ns, span->end_ns);
			coverage_add(&usage->either, span->start_ns, span->end_ns);
		}
		/* A step that is full, or over, needs no more. */
		for (const struct step *during = step;
		     during < end && during->extent.start_ns < span->end_ns; during++) {
			struct extent part = extent_overlap(span_extent(span), during->extent);

			if (!extent_is_empty(part))
				coverage_add(&usages[during - store->steps.at].busy, part.start_ns,
					     part.end_ns);
			if (during->extent.end_ns <= span->start_ns)
				step = during + 1;
		}
	}
}

static void add_waiting(const struct store *store, struct step_usage *usages)
{
	keyed_vec waits = { 0 };

	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_COLLECTIVE)
			keyed_add(&waits, store_work_extent(store, edge->to).start_ns,
				  edge - store->edges.at);
	keyed_sort(&waits);
	vec_for_each(wait, &waits) {
		const struct edge *edge = &store->edges.at[wait->index];
		struct step_usage *usage = usage_at(store, usages, work_process(store, edge->to),
						    store_launch_ns(store, edge->to));

		if (usage)
			coverage_add(&usage->waiting, wait->key,
				     store_work_extent(store, edge->from).start_ns);
	}
	vec_free(&waits);
}

static void add_row(struct view *view, const struct step *step, const struct step_usage *usage,
		    bool has_commands)
{
	const struct process *process = &view->store->processes.at[step->process];
	int64_t length_ns = extent_length_ns(step->extent);
	int64_t overlap_ns = sub_saturating(
		add_saturating(usage->compute.covered_ns, usage->communication.covered_ns),
		usage->either.covered_ns);

	table_add(view_table(view, &steps_table), { .integer = process->rank },
		  { .name = process->name }, { .integer = step->number },
		  { .integer = sub_saturating(step->extent.start_ns, view->origin_ns) },
		  { .integer = length_ns },
		  { .integer = has_commands ? usage->compute.covered_ns : UNKNOWN },
		  { .integer = has_commands ? usage->communication.covered_ns : UNKNOWN },
		  { .integer = has_commands ? overlap_ns : UNKNOWN },
		  { .integer = has_commands ? length_ns - usage->busy.covered_ns : UNKNOWN },
		  { .integer = usage->waiting.covered_ns }, cell_of_index(step->process),
		  { .integer = step->extent.start_ns }, { .integer = step->extent.end_ns });
}

void steps_summarise(struct view *view)
{
	const struct store *store = view->store;
	struct step_usage *usages = xcalloc(store->steps.count, sizeof(*usages));
	struct step_list longest = { 0 };
	int64_t longest_ns = 0, process_count = 0;
	keyed_vec by_rank = { 0 };

	if (store->steps.count)
		add_waiting(store, usages);
	for (uint32_t i = 0; store->steps.count && i < store->processes.count; i++)
		keyed_add(&by_rank, store->processes.at[i].rank, i);
	keyed_sort(&by_rank);
	vec_for_each(item, &by_rank) {
		struct step_list steps = view_steps_of(view, item->index);
		int64_t total_ns = 0;

		if (!steps.count ||
		    (view->selected_processes && !view->selected_processes[item->index]))
			continue;
		add_commands(store, usages, item->index);
		vec_for_each(step, &steps) {
			add_row(view, step, &usages[step - store->steps.at],
				store_process_timeline(store, item->index).count);
			total_ns = add_saturating(total_ns, extent_length_ns(step->extent));
		}
		process_count++;
		if (total_ns > longest_ns) {
			longest = steps;
			longest_ns = total_ns;
		}
	}
	if (longest.count)
		pace_add_steps(view, longest, process_count);
	vec_free(&by_rank);
	free(usages);
}
