#include "analysis/steps.h"

#include "analysis/pace.h"
#include "base/sort.h"

static const struct column columns[] = {
	{ "rank", "Rank", COLUMN_ID },
	{ "process", "Process", COLUMN_TEXT, .if_it_varies = true },
	{ "step", "Step", COLUMN_ID },
	{ "at_ns", "At", COLUMN_TIME, .is_optional = true },
	{ "duration_ns", "Length", COLUMN_DURATION },
	{ "compute_ns", "Compute", COLUMN_DURATION },
	{ "communication_ns", "Communication", COLUMN_DURATION },
	{ "overlap_ns", "Overlap", COLUMN_DURATION, .is_optional = true },
	{ "idle_ns", "Idle", COLUMN_DURATION },
	{ "wait_for_ranks_ns", "Waited", COLUMN_DURATION },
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
	int64_t busy_ns; /* during the step, with any of the process's commands */
};

/* Adds @busy, which is after all that was added before, to the steps that it lies in. */
static void add_busy(struct step_usage *usages, struct step_list steps, struct extent busy)
{
	for (size_t i = vec_lower_bound(&steps, extent.end_ns, busy.start_ns);
	     i < steps.count && steps.at[i].extent.start_ns < busy.end_ns; i++)
		usages[i].busy_ns += extent_length_ns(extent_overlap(busy, steps.at[i].extent));
}

/* @usages are those of the steps of @process. */
static void add_commands(const struct store *store, struct step_usage *usages, uint32_t process)
{
	struct span_order executions = store_process_timeline(store, process);
	struct step_list steps = store_steps_of(store, process);
	int64_t busy_until_ns = INT64_MIN;

	vec_for_each(index, &executions) {
		const struct span *span = &store->spans.at[*index];
		const struct work *work = &store->works.at[span->work];
		const struct step *launcher =
			store_step_at(store, process, store_launch_ns(store, span->work));

		if (launcher && (work_computes(work) || work->role == ROLE_COMMUNICATION)) {
			struct step_usage *usage = &usages[launcher - steps.at];

			coverage_add(work_computes(work) ? &usage->compute : &usage->communication,
				     span->start_ns, span->end_ns);
			coverage_add(&usage->either, span->start_ns, span->end_ns);
		}
		if (span->end_ns > busy_until_ns) {
			add_busy(usages, steps,
				 (struct extent){ max_i64(span->start_ns, busy_until_ns),
						  span->end_ns });
			busy_until_ns = span->end_ns;
		}
	}
}

void steps_measure(const struct store *store, uint32_t process, struct step_figures *figures)
{
	struct step_list steps = store_steps_of(store, process);
	struct step_usage *usages = xcalloc(steps.count, sizeof(*usages));

	if (steps.count)
		add_commands(store, usages, process);
	for (size_t i = 0; i < steps.count; i++) {
		const struct step_usage *usage = &usages[i];
		int64_t sum_ns =
			add_saturating(usage->compute.covered_ns, usage->communication.covered_ns);

		figures[i] = (struct step_figures){
			usage->compute.covered_ns,
			usage->communication.covered_ns,
			sub_saturating(sum_ns, usage->either.covered_ns),
			extent_length_ns(steps.at[i].extent) - usage->busy_ns,
		};
		if (!store_process_timeline(store, process).count)
			figures[i] = (struct step_figures){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
	}
	free(usages);
}

/* How long each of the store's steps waited for other ranks. The caller frees it. */
static struct coverage *measure_waiting(const struct store *store)
{
	struct coverage *waiting = xcalloc(store->steps.count, sizeof(*waiting));
	keyed_vec waits = { 0 };

	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_COLLECTIVE)
			keyed_add(&waits, store_work_extent(store, edge->to).start_ns,
				  edge - store->edges.at);
	keyed_sort(&waits);
	vec_for_each(wait, &waits) {
		const struct edge *edge = &store->edges.at[wait->index];
		const struct step *step = store_step_at(store, work_process(store, edge->to),
							store_launch_ns(store, edge->to));

		if (step)
			coverage_add(&waiting[step - store->steps.at], wait->key,
				     store_work_extent(store, edge->from).start_ns);
	}
	vec_free(&waits);
	return waiting;
}

static void add_row(struct view *view, const struct step *step, const struct step_figures *figures,
		    int64_t waiting_ns)
{
	const struct process *process = &view->store->processes.at[step->process];

	table_add(view_table(view, &steps_table), { .integer = process->rank },
		  { .name = process->name }, { .integer = step->number },
		  { .integer = sub_saturating(step->extent.start_ns, view->origin_ns) },
		  { .integer = extent_length_ns(step->extent) }, { .integer = figures->compute_ns },
		  { .integer = figures->communication_ns }, { .integer = figures->overlap_ns },
		  { .integer = figures->idle_ns }, { .integer = waiting_ns },
		  cell_of_index(step->process), { .integer = step->extent.start_ns },
		  { .integer = step->extent.end_ns });
}

void steps_summarise_figures(struct view *view, const struct step_figures *figures)
{
	const struct store *store = view->store;
	struct step_list longest = { 0 };
	int64_t longest_ns = 0, process_count = 0;
	keyed_vec by_rank = { 0 };
	struct coverage *waiting;

	if (!store->steps.count)
		return;
	waiting = measure_waiting(store);
	for (uint32_t i = 0; i < store->processes.count; i++)
		keyed_add(&by_rank, store->processes.at[i].rank, i);
	keyed_sort(&by_rank);
	vec_for_each(item, &by_rank) {
		struct step_list steps = view_steps_of(view, item->index);
		int64_t total_ns = 0;

		if (!steps.count || !view_selects_process(view, item->index))
			continue;
		vec_for_each(step, &steps) {
			add_row(view, step, &figures[step - store->steps.at],
				waiting[step - store->steps.at].covered_ns);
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
	free(waiting);
}

void steps_summarise(struct view *view)
{
	const struct store *store = view->store;
	struct step_figures *figures = xcalloc(store->steps.count, sizeof(*figures));

	for (size_t first = 0; first < store->steps.count;) {
		uint32_t process = store->steps.at[first].process;

		steps_measure(store, process, figures + first);
		first += store_steps_of(store, process).count;
	}
	steps_summarise_figures(view, figures);
	free(figures);
}
