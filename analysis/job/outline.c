#include "analysis/job/outline.h"

#include "analysis/job/legs.h"
#include "analysis/path/causes.h"

/* The only process that has a rank or takes part in collectives. NONE if there is no such one. */
static uint32_t find_rank(const struct store *store, const keyed_vec *parts)
{
	uint32_t found = parts->count ? work_process(store, parts->at->index) : NONE;

	vec_for_each(part, parts)
		if (work_process(store, part->index) != found)
			return NONE;
	for (uint32_t i = 0; i < store->processes.count; i++) {
		/* A rank's children inherit its number, but run nothing on the device. */
		if (i == found || store->processes.at[i].rank == UNKNOWN ||
		    (!store_process_timeline(store, i).count && !store_steps_of(store, i).count))
			continue;
		if (found != NONE)
			return NONE;
		found = i;
	}
	return found;
}

static const struct source *source_of(const struct store *store, uint32_t process)
{
	const struct track *track = store->tracks.at;

	while (track->process != process)
		track++;
	return &store->sources.at[track->source];
}

static int64_t count_commands(const struct view *view, uint32_t process)
{
	const struct table *processes = tables_find(&view->tables, "processes");

	for (size_t i = 0; i < table_row_count(processes); i++)
		if (table_cell(processes, i, "process").integer == process)
			return table_cell(processes, i, "requests").integer;
	return 0;
}

static void add_steps(struct outline *outline, const struct store *store, uint32_t process)
{
	struct step_list steps = store_steps_of(store, process);
	struct step_figures *figures = xcalloc(steps.count, sizeof(*figures));

	steps_measure(store, process, figures);
	vec_for_each(step, &steps)
		*vec_push(&outline->steps) = (struct outline_step){
			step->extent,
			step->number,
			step->work == NONE ? ROLE_NONE : store->works.at[step->work].role,
			figures[step - steps.at],
		};
	free(figures);
}

static void add_part(struct outline *outline, const struct store *store, uint32_t index)
{
	const struct work *work = &store->works.at[index];
	const union argument_value *group = work_argument(store, work, KEY_GROUP);
	const union argument_value *bytes = work_argument(store, work, KEY_BYTES);

	*vec_push(&outline->parts) = (struct outline_part){
		store_launch_ns(store, index),	   store_work_extent(store, index),
		work->kind == WORK_COMMAND,	   work_kernel_name(store, work),
		work_collective_name(store, work), group ? group->name : 0,
		bytes ? bytes->integer : UNKNOWN,
	};
}

/* Adds to each of @loads how much of it the commands that compute, or else all but parts, cover. */
static void measure_loads(struct outline *outline, const struct store *store, uint32_t process,
			  bool of_compute)
{
	struct span_order executions = store_process_timeline(store, process);
	struct outline_load *load = outline->loads.at;
	int64_t covered_until_ns = load->start_ns;

	vec_for_each(index, &executions) {
		const struct span *span = &store->spans.at[*index];
		const struct work *work = &store->works.at[span->work];

		if (of_compute ? !work_computes(work) : work->role == ROLE_COMMUNICATION)
			continue;
		covered_until_ns = max_i64(covered_until_ns, span->start_ns);
		while (covered_until_ns < span->end_ns && load < vec_last(&outline->loads)) {
			int64_t end_ns = min_i64(span->end_ns, load[1].start_ns);
			int64_t *ns = of_compute ? &load->compute_ns : &load->other_ns;

			if (end_ns <= covered_until_ns) {
				load++;
				continue;
			}
			*ns = add_saturating(*ns, sub_saturating(end_ns, covered_until_ns));
			covered_until_ns = end_ns;
		}
	}
}

static void add_loads(struct outline *outline, const struct view *view, uint32_t process)
{
	struct extent window = extent_overlap(view->window, view->worked);
	keyed_vec cuts = { 0 };
	size_t kept = 0;

	keyed_add(&cuts, window.start_ns, 0);
	keyed_add(&cuts, window.end_ns, 0);
	vec_for_each(part, &outline->parts) {
		keyed_add(&cuts, part->extent.start_ns, 0);
		keyed_add(&cuts, part->extent.end_ns, 0);
	}
	keyed_sort(&cuts);
	vec_for_each(cut, &cuts)
		*vec_push(&outline->loads) = (struct outline_load){ cut->key };
	measure_loads(outline, view->store, process, true);
	measure_loads(outline, view->store, process, false);
	vec_for_each(load, &outline->loads) {
		load->other_ns -= load->compute_ns;
		if (load->compute_ns || load->other_ns)
			outline->loads.at[kept++] = *load;
	}
	outline->loads.count = kept;
	vec_free(&cuts);
}

static void add_failures(struct outline *outline, const struct view *view)
{
	const struct table *verdict = tables_find(&view->tables, "verdict");

	for (size_t i = 0; i < table_row_count(verdict); i++)
		if (table_cell(verdict, i, "cause").name ==
		    view_name(view, cause_name(CAUSE_FAILURE)))
			*vec_push(&outline->failures) = (struct outline_failure){
				table_cell(verdict, i, "subject").name,
				table_cell(verdict, i, "message").name,
			};
}

bool outline_of(struct outline *outline, const struct view *view, const keyed_vec *parts)
{
	const struct store *store = view->store;
	uint32_t process = view->is_filtered ? NONE : find_rank(store, parts);
	const struct source *source = process == NONE ? NULL : source_of(store, process);

	/* Ranks are compared by time. A source is shifted if it follows one on another clock. */
	if (!source || source->untimed || source->clock == CLOCK_KIND_NONE || source->shift_ns)
		return false;
	*outline = (struct outline){
		{ store->processes.at[process].rank, source->clock, count_commands(view, process),
		  source->capabilities.may_be_no_gpu, view->origin_ns, view->window, view->worked },
		store->processes.at[process].name,
		.own_times = stragglers_own_times(view, process),
	};
	add_steps(outline, store, process);
	vec_for_each(part, parts)
		add_part(outline, store, part->index);
	add_loads(outline, view, process);
	add_failures(outline, view);
	legs_record(outline, view, parts);
	return true;
}

void outline_free(struct outline *outline)
{
	vec_free(&outline->steps);
	vec_free(&outline->parts);
	vec_free(&outline->loads);
	vec_free(&outline->legs);
	vec_free(&outline->sums);
	vec_free(&outline->own_times);
	vec_free(&outline->failures);
}
