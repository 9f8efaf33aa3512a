#include "analysis/job/job.h"

#include "analysis/job/legs.h"
#include "analysis/job/restore.h"
#include "analysis/ranks.h"
#include "analysis/usage.h"
#include "analysis/verdict.h"
#include "store/seal.h"

struct member {
	size_t input;
	int64_t commands;
	uint32_t first_part; /* a work */
	size_t part_count;
	struct outline *outline; /* once it has been needed again */
};

struct assembly {
	struct job *job;
	outline_source_fn *fetch;
	void *data;
	VEC(struct member) members;	  /* by process */
	VEC(struct step_figures) figures; /* by step */
	int64_t origin_ns;
	struct extent window;
	struct extent worked;
	struct keyed path_end; /* when, and in which process */
};

static void add_member(struct assembly *assembly, size_t input)
{
	struct store *store = &assembly->job->store;
	struct outline outline;

	if (!assembly->fetch(input, &store->names, &outline, assembly->data))
		return;
	if (outline.legs.count && vec_last(&outline.legs)->extent.end_ns > assembly->path_end.key)
		assembly->path_end = (struct keyed){ vec_last(&outline.legs)->extent.end_ns,
						     assembly->members.count };
	*vec_push(&assembly->members) =
		(struct member){ input, outline.facts.commands, restore_rank(store, &outline),
				 outline.parts.count };
	vec_for_each(step, &outline.steps)
		*vec_push(&assembly->figures) = step->figures;
	assembly->origin_ns = min_i64(assembly->origin_ns, outline.facts.origin_ns);
	extent_widen(&assembly->window, outline.facts.window);
	extent_widen(&assembly->worked, outline.facts.worked);
	outline_free(&outline);
}

/* An outline that can no longer be read is empty. */
static const struct outline *outline_at(struct assembly *assembly, uint32_t process)
{
	struct member *member = &assembly->members.at[process];

	if (!member->outline) {
		member->outline = xmalloc(sizeof(*member->outline));
		if (!assembly->fetch(member->input, &assembly->job->store.names, member->outline,
				     assembly->data))
			*member->outline = (struct outline){ 0 };
	}
	return member->outline;
}

static own_time_vec copy_own_times(const struct view *view, uint32_t process, void *assembly)
{
	const struct outline *outline = outline_at(assembly, process);
	own_time_vec times = { 0 };

	(void)view;
	vec_for_each(time, &outline->own_times)
		*vec_push(&times) = *time;
	return times;
}

/* The leg that was being walked just before @now_ns, or NULL. */
static const struct outline_leg *leg_before(const struct outline *outline, int64_t now_ns)
{
	size_t begun = vec_lower_bound(&outline->legs, extent.start_ns, now_ns);

	return begun ? &outline->legs.at[begun - 1] : NULL;
}

/* The work of the part that @leg is in, or NONE. */
static uint32_t part_of(const struct member *member, const struct outline_leg *leg)
{
	return leg->part >= 0 && (size_t)leg->part < member->part_count
		       ? member->first_part + (uint32_t)leg->part
		       : NONE;
}

/* Takes the time since @start_ns off the end of @left, and returns it. */
static struct extent take_since(struct extent *left, int64_t start_ns)
{
	struct extent taken = { clamp_i64(start_ns, left->start_ns, left->end_ns), left->end_ns };

	left->end_ns = taken.start_ns;
	return taken;
}

static void add_transfer(struct critical_path *path, const struct store *store, uint32_t part,
			 struct extent extent)
{
	struct segment segment = {
		extent,
		CAUSE_COMMUNICATION,
		work_collective_name(store, &store->works.at[part]),
		part,
		work_process(store, part),
		NONE,
	};

	if (extent_length_ns(extent))
		critical_path_add(path, &segment);
}

static void follow_legs(struct assembly *assembly, struct critical_path *path)
{
	const struct view *view = &assembly->job->view;
	const struct store *store = view->store;
	uint32_t process = assembly->path_end.index;
	struct extent left = view->window;
	int64_t changed_ns = INT64_MAX; /* when the path last changed ranks */
	const struct outline_leg *leg;

	critical_path_end_in(path, process);
	while (process != NONE && extent_length_ns(left) &&
	       (leg = leg_before(outline_at(assembly, process), left.end_ns))) {
		uint32_t part = part_of(&assembly->members.at[process], leg);
		uint32_t last = store_origin_of(store, part, EDGE_COLLECTIVE);

		critical_path_add_gap(path, take_since(&left, leg->extent.end_ns));
		if (last != NONE && left.end_ns < changed_ns) {
			add_transfer(path, store, part,
				     take_since(&left, store_work_extent(store, last).start_ns));
			process = work_process(store, last);
			changed_ns = left.end_ns;
		} else {
			legs_replay(path, view, outline_at(assembly, process), leg,
				    take_since(&left, leg->extent.start_ns), process);
		}
	}
	critical_path_add_gap(path, left);
}

/* The restored commands are as long as the real ones, but fewer. */
static void add_usage(struct assembly *assembly)
{
	struct view *view = &assembly->job->view;
	keyed_vec by_start = busy_spans_by_start(view);
	struct busy_times *busy = busy_measure(view, &by_start);
	const struct table *table;

	usage_summarise(view, usage_count(view), busy);
	vec_free(&by_start);
	free(busy);
	table = tables_find(&view->tables, "processes");
	for (size_t i = 0; i < table_row_count(table); i++) {
		union cell *row = table_row(table, i);

		row[table_column(table, "requests")].integer =
			assembly->members.at[row[table_column(table, "process")].integer].commands;
	}
	/* When any device was busy depends on how the commands of the ranks overlapped. */
	view->busy_ns = view->busy_min_ns = view->busy_max_ns = UNKNOWN;
}

static void analyse(struct assembly *assembly)
{
	struct view *view = &assembly->job->view;
	struct collectives collectives = collectives_of(view);
	struct critical_path *path = critical_path_new(view);

	add_usage(assembly);
	steps_summarise_figures(view, assembly->figures.at);
	ranks_summarise(view, &collectives);
	collectives_summarise(view, &collectives);
	verdict_begin(view);
	stragglers_offer_from(view, &collectives, copy_own_times, assembly);
	if (path) {
		follow_legs(assembly, path);
		critical_path_summarise(view, path);
	}
	verdict_finish(view);
	collectives_free(&collectives);
}

bool job_summarise(struct job *job, size_t count, outline_source_fn *fetch, void *data,
		   store_pass_fn *match)
{
	struct assembly assembly = { job,
				     fetch,
				     data,
				     .origin_ns = INT64_MAX,
				     .window = NO_EXTENT,
				     .worked = NO_EXTENT,
				     .path_end = { INT64_MIN, NONE } };
	struct error unused; /* only an offset can be wrong */

	store_init(&job->store);
	for (size_t input = 0; input < count; input++)
		add_member(&assembly, input);
	if (!assembly.members.count) {
		store_free(&job->store);
		return false;
	}
	job->store.last_pass = match;
	store_seal(&job->store, &(struct seal_options){ 0 }, &unused);
	view_init(&job->view, &job->store);
	job->view.origin_ns = assembly.origin_ns;
	job->view.window = assembly.window;
	job->view.worked = assembly.worked;
	analyse(&assembly);

	vec_for_each(member, &assembly.members) {
		if (member->outline)
			outline_free(member->outline);
		free(member->outline);
	}
	vec_free(&assembly.members);
	vec_free(&assembly.figures);
	return true;
}

void job_free(struct job *job)
{
	view_free(&job->view);
	store_free(&job->store);
}
