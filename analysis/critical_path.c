#include "analysis/critical_path.h"

#include "analysis/frames.h"
#include "analysis/path/remedies.h"
#include "base/sort.h"

static const struct column columns[] = {
	{ "cause", "Cause", COLUMN_TEXT },
	{ "subject", "Subject", COLUMN_TEXT },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "percent", "Of the path", COLUMN_PERCENT },
	{ "per_step_ns", NULL, COLUMN_DURATION }, /* of what lies within steps, on average */
	{ "advice", NULL, COLUMN_TEXT },	  /* for an unknown cause: how to find it out */
	{ "work", NULL, COLUMN_WORK },
	{ "track", NULL, COLUMN_TRACK },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind path_table = {
	"critical_path", "Critical path",     TABLE_COLUMNS(columns),
	.brief_rows = 8, .topic = TOPIC_PATH,
};

struct critical_path {
	const struct view *view;
	struct walker *walker;
	struct path_tally tally;
	struct turns turns;
	struct route route;	/* its parts are the rows of the tally */
	struct step_list steps; /* of the process in which the path ends */
	uint32_t track;		/* on which the path ends, or NONE */
	size_t steps_left;	/* those that the walk has not passed */
};

/* By store_process_slot(): those that have a span in the window, or all if none has. */
static bool *find_shown_processes(const struct view *view)
{
	const struct store *store = view->store;
	bool *is_shown = xcalloc(store->processes.count + 1, sizeof(*is_shown));

	if (!view->narrowed || !view->spans.count)
		memset(is_shown, true, store->processes.count + 1);
	else
		vec_for_each(span, &view->spans)
			is_shown[store_process_slot(store, work_process(store, span->work))] = true;
	return is_shown;
}

/* The window chooses only processes, so that its path is a part of the whole run's. */
static bool is_chosen(const struct view *view, const struct span *span, const bool *is_shown)
{
	return view_selects_work(view, span->work) &&
	       is_shown[store_process_slot(view->store, work_process(view->store, span->work))];
}

/*
 * On a machine's own engines, programs run side by side and the last to finish is so by chance. The
 * path is then that of the program with the most time on them. NONE if any process will do.
 */
static uint32_t main_process(const struct view *view, const bool *is_shown)
{
	const struct store *store = view->store;
	int64_t *busy_ns = xcalloc(store->processes.count, sizeof(*busy_ns));
	uint32_t busiest = NONE;

	vec_for_each(span, &store->spans) {
		uint32_t process;

		if ((span->phase != PHASE_EXECUTE && span->phase != PHASE_PENDING) ||
		    !is_chosen(view, span, is_shown))
			continue;
		if (!span_source(store, span)->capabilities.has_exclusive_engines) {
			busiest = NONE;
			break;
		}
		process = span_track(store, span)->process;
		if (process == NONE)
			continue;
		if (span->phase == PHASE_EXECUTE)
			busy_ns[process] = add_saturating(busy_ns[process], span_duration_ns(span));
		if (busiest == NONE || busy_ns[process] > busy_ns[busiest])
			busiest = process;
	}
	free(busy_ns);
	return busiest;
}

/* By track. A thread that neither submits nor runs operators only watches, and holds nothing up. */
static bool *find_working_threads(const struct store *store)
{
	bool *is_working = xcalloc(store->tracks.count, sizeof(*is_working));

	vec_for_each(work, &store->works)
		if (work->kind == WORK_CALL && !work_is_api_call(work))
			is_working[work->track] = true;
	vec_for_each(edge, &store->edges)
		if (edge->kind == EDGE_SUBMIT)
			is_working[store->works.at[edge->from].track] = true;
	return is_working;
}

/* With a @busiest process, only its requests may end the path. */
static bool may_end_path(const struct store *store, const struct span *span, uint32_t busiest,
			 const bool *is_working)
{
	const struct work *work = &store->works.at[span->work];

	if (span->phase == PHASE_EXECUTE && busiest == NONE)
		return true;
	if (span->phase == PHASE_EXECUTE || span->phase == PHASE_PENDING)
		return work_process(store, span->work) == busiest;
	return span->phase == PHASE_CALL && busiest == NONE && is_working[work->track] &&
	       !(span->flags & SPAN_INSTANT) && work->role != ROLE_FRAME;
}

const struct span *critical_path_last_span(const struct view *view)
{
	const struct store *store = view->store;
	bool *is_working = find_working_threads(store);
	bool *is_shown = find_shown_processes(view);
	uint32_t busiest = main_process(view, is_shown);
	const struct span *last = NULL;

	/* Backwards, few spans end late enough to need a closer look. */
	for (size_t i = store->spans.count; i--;) {
		const struct span *span = &store->spans.at[i];

		if ((!last || span->end_ns >= last->end_ns) &&
		    may_end_path(store, span, busiest, is_working) &&
		    is_chosen(view, span, is_shown))
			last = span;
	}
	free(is_shown);
	free(is_working);
	return last;
}

static void add_to_steps(struct critical_path *path, const struct segment *segment, uint32_t row)
{
	for (; path->steps_left; path->steps_left--) {
		struct extent step = path->steps.at[path->steps_left - 1].extent;
		struct segment part = *segment;

		part.extent = extent_overlap(segment->extent, step);
		if (extent_length_ns(part.extent))
			tally_add_to_cycle(&path->tally, &part, row, path->steps_left - 1);
		if (step.start_ns < segment->extent.start_ns)
			return;
	}
}

/* @segment has been tallied in @row. */
static void note_segment(struct critical_path *path, const struct segment *segment, uint32_t row)
{
	route_add(&path->route, segment->extent, segment->work, row);
	add_to_steps(path, segment, row);
	if (!walker_is_latency(path->walker, segment->cause, segment->subject))
		turns_add(&path->turns, segment);
}

void critical_path_add(struct critical_path *path, const struct segment *segment)
{
	note_segment(path, segment, tally_add(&path->tally, segment));
}

void critical_path_add_sum(struct critical_path *path, const struct path_row *sum)
{
	note_segment(path, &sum->longest, tally_add_sum(&path->tally, sum));
}

static void take_segment(const struct segment *segment, void *path)
{
	critical_path_add(path, segment);
}

static void take_part_in_window(const struct segment *segment, void *data)
{
	struct critical_path *path = data;
	struct segment part = *segment;

	part.extent = extent_overlap(segment->extent, path->view->window);
	if (extent_length_ns(part.extent))
		critical_path_add(path, &part);
}

void critical_path_add_gap(struct critical_path *path, struct extent gap)
{
	struct segment segment = walker_gap(path->walker, gap);

	take_part_in_window(&segment, path);
}

void critical_path_end_in(struct critical_path *path, uint32_t process)
{
	if (process != NONE)
		path->steps = view_steps_of(path->view, process);
	path->steps_left = path->steps.count;
}

struct critical_path *critical_path_new(const struct view *view)
{
	const struct store *store = view->store;
	struct critical_path *path;

	if ((!store->engines.count && !store->steps.count) || view_duration_ns(view) == UNKNOWN)
		return NULL;
	path = xmalloc(sizeof(*path));
	*path = (struct critical_path){
		view,
		walker_new(view),
		.track = NONE,
		.turns = { xcalloc(store->tracks.count, sizeof(int64_t)), NO_EXTENT, NONE },
	};
	tally_init(&path->tally, store);
	return path;
}

void critical_path_walk(struct critical_path *path)
{
	const struct view *view = path->view;
	const struct span *last = critical_path_last_span(view);
	struct extent window = view->window, stretch;
	struct place place;

	if (!last) {
		critical_path_add_gap(path, window);
		return;
	}
	place = place_of_work(view->store, last->work);
	path->track = view->store->works.at[last->work].track;
	critical_path_end_in(path, place.process);
	critical_path_add_gap(path, (struct extent){ last->end_ns, window.end_ns });
	/* What held the run up inside a window depends on what came before and after it. */
	stretch = (struct extent){ min_i64(window.start_ns, view->origin_ns), last->end_ns };
	walk_path(path->walker, place, stretch,
		  stretch.start_ns < window.start_ns || stretch.end_ns > window.end_ns
			  ? take_part_in_window
			  : take_segment,
		  path);
}

static void add_table(struct view *view, struct critical_path *path)
{
	struct table *table = view_table(view, &path_table);
	int64_t *in_steps_ns = xcalloc(path->tally.rows.count, sizeof(*in_steps_ns));
	int64_t step_count = (int64_t)path->steps.count;
	keyed_vec order = { 0 };

	vec_for_each(share, &path->tally.shares)
		in_steps_ns[share->row] = add_saturating(in_steps_ns[share->row], share->ns);
	vec_for_each(row, &path->tally.rows)
		keyed_add(&order, -row->total_ns, row - path->tally.rows.at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct path_row *row = &path->tally.rows.at[item->index];

		if (vec_last(&order) - item >= FETCH_AHEAD) {
			prefetch_object(&path->tally.rows.at[item[FETCH_AHEAD].index],
					sizeof(*row));
			__builtin_prefetch(&in_steps_ns[item[FETCH_AHEAD].index]);
		}
		table_add(
			table, { .name = view_name(view, cause_name(row->cause)) },
			{ .name = row->subject }, { .integer = row->total_ns },
			{ .real = 100 * (double)row->total_ns /
				  (double)extent_length_ns(view->window) },
			{ .integer = step_count ? in_steps_ns[item->index] / step_count : UNKNOWN },
			{ .name = view_name(view, walker_advice(path->walker, row->subject)) },
			cell_of_index(row->longest.work),
			cell_of_index(row->longest.work == NONE ? path->track : NONE),
			{ .integer = row->longest.extent.start_ns },
			{ .integer = row->longest.extent.end_ns });
	}
	vec_free(&order);
	free(in_steps_ns);
}

static void add_route(struct view *view, struct critical_path *path)
{
	struct route *route = &path->route;

	route->unit = path->steps.count ? step_noun(path->steps.at) : "step";
	route->track = NONE;
	vec_for_each(row, &path->tally.rows)
		*vec_push(&route->parts) =
			(struct route_part){ view_name(view, cause_name(row->cause)), row->subject,
					     true };
	vec_for_each(step, &path->steps)
		*vec_push(&route->cycles) =
			(struct route_cycle){ step->extent, step->number, 0, NONE };
	if (!view_has_frames(view))
		remedies_blame_steps(route, &path->tally, &path->turns, path->steps);
	*vec_push(&view->routes) = *route;
}

void critical_path_summarise(struct view *view, struct critical_path *path)
{
	add_table(view, path);
	if (!view_has_frames(view))
		remedies_offer(view, &path->tally, &path->turns, path->steps);
	add_route(view, path);
	walker_free(path->walker);
	tally_free(&path->tally);
	free(path->turns.engine_ns);
	free(path);
}
