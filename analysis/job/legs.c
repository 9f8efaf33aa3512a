#include "analysis/job/legs.h"

#include "analysis/job/restore.h"

struct recorder {
	const struct view *view;
	struct outline *outline;
	struct map parts;	 /* from a work, to its place in outline.parts */
	keyed_vec cuts;		 /* the times at which a leg must end; the last is the next */
	struct outline_leg leg;	 /* being walked */
	struct path_tally tally; /* of that leg */
	struct segment latest;	 /* the piece that was tallied last */
	struct path_row carried; /* what the leg's first row counts again of the leg before */
};

static void close_leg(struct recorder *recorder)
{
	const struct view *view = recorder->view;
	struct outline *outline = recorder->outline;

	recorder->leg.first_sum = (int64_t)outline->sums.count;
	recorder->leg.sum_count = (int64_t)recorder->tally.rows.count;
	if (!recorder->leg.sum_count)
		return;
	*vec_push(&outline->legs) = recorder->leg;
	recorder->tally.rows.at->segments -= recorder->carried.segments;
	recorder->tally.rows.at->bursts -= recorder->carried.bursts;
	recorder->tally.rows.at->launched_ns -= recorder->carried.launched_ns;
	vec_for_each(row, &recorder->tally.rows)
		*vec_push(&outline->sums) = (struct outline_sum){
			view_name(view, cause_name(row->cause)),
			row->subject,
			row->total_ns,
			row->cause == CAUSE_GPU_WORK ? 0 : row->total_ns - row->exposed_ns,
			row->segments,
			row->bursts,
			row->launched_ns,
			row->longest.work != NONE &&
				view->store->works.at[row->longest.work].kind == WORK_CALL &&
				view->store->works.at[row->longest.work].role != ROLE_STEP,
		};
	tally_clear(&recorder->tally);
	recorder->leg.extent = NO_EXTENT;
}

/* The part in whose execution, or inside whose call, @segment lies; or UNKNOWN. */
static int64_t part_of(const struct recorder *recorder, const struct segment *segment)
{
	const struct store *store = recorder->view->store;

	for (uint32_t work = segment->cause == CAUSE_COMMUNICATION ? segment->work : NONE;
	     work != NONE; work = store->index.parents[work]) {
		uint32_t part = map_get(&recorder->parts, work);

		if (part != NONE &&
		    segment->extent.end_ns > recorder->outline->parts.at[part].extent.start_ns)
			return part;
	}
	return UNKNOWN;
}

/* The end of a leg ends no burst, and makes no two segments of one. */
static void add_piece(struct recorder *recorder, const struct segment *piece,
		      bool continues_segment)
{
	bool is_first = !recorder->tally.rows.count;

	extent_widen(&recorder->leg.extent, piece->extent);
	tally_add(&recorder->tally, piece);
	if (is_first) {
		recorder->carried =
			continues_segment ? *recorder->tally.rows.at : (struct path_row){ 0 };
		recorder->carried.bursts = piece->cause == recorder->latest.cause &&
					   piece->subject == recorder->latest.subject;
	}
	recorder->latest = *piece;
}

static void take_segment(const struct segment *segment, void *data)
{
	struct recorder *recorder = data;
	keyed_vec *cuts = &recorder->cuts;
	struct segment piece = *segment;

	while (piece.extent.end_ns > segment->extent.start_ns) {
		int64_t part = part_of(recorder, &piece);

		if (part != recorder->leg.part)
			close_leg(recorder);
		for (; vec_last(cuts)->key >= piece.extent.end_ns; cuts->count--)
			close_leg(recorder);
		piece.extent.start_ns = max_i64(segment->extent.start_ns, vec_last(cuts)->key);
		recorder->leg.part = part;
		add_piece(recorder, &piece, piece.extent.end_ns < segment->extent.end_ns);
		piece.extent.end_ns = piece.extent.start_ns;
	}
}

static void reverse_legs(struct outline *outline)
{
	for (size_t i = 0, last = outline->legs.count - 1; i < outline->legs.count / 2; i++) {
		struct outline_leg leg = outline->legs.at[i];

		outline->legs.at[i] = outline->legs.at[last - i];
		outline->legs.at[last - i] = leg;
	}
}

void legs_record(struct outline *outline, const struct view *view, const keyed_vec *parts)
{
	struct recorder recorder = { view, outline, .leg = { NO_EXTENT, UNKNOWN } };
	const struct span *last = critical_path_last_span(view);
	struct extent stretch = view->window;
	struct walker *walker;

	if (!last)
		return;
	keyed_add(&recorder.cuts, INT64_MIN, 0);
	for (uint32_t i = 0; i < parts->count; i++) {
		*map_put(&recorder.parts, parts->at[i].index) = i;
		keyed_add(&recorder.cuts, outline->parts.at[i].extent.start_ns, 0);
	}
	vec_for_each(step, &outline->steps)
		keyed_add(&recorder.cuts, step->extent.end_ns, 0);
	if (outline->steps.count)
		keyed_add(&recorder.cuts, outline->steps.at->extent.start_ns, 0);
	keyed_sort(&recorder.cuts);

	tally_init(&recorder.tally, view->store);
	walker = walker_new(view);
	stretch.end_ns = min_i64(stretch.end_ns, last->end_ns);
	walk_path(walker, place_of_work(view->store, last->work), stretch, take_segment, &recorder);
	close_leg(&recorder);
	reverse_legs(outline);
	walker_free(walker);
	tally_free(&recorder.tally);
	map_free(&recorder.parts);
	vec_free(&recorder.cuts);
}

/* A cause that this release does not know is unknown. */
static enum cause cause_named(const char *name)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (!strcmp(cause_name(cause), name))
			return cause;
	return CAUSE_UNKNOWN;
}

static int64_t share_of(int64_t amount, int64_t part_ns, int64_t whole_ns)
{
	return part_ns == whole_ns ? amount
				   : (int64_t)((double)min_i64(amount, INT64_MAX / 2) *
					       (double)part_ns / (double)whole_ns);
}

/* The order within a leg is lost, so each sum is given as one segment, end to end with the rest. */
void legs_replay(struct critical_path *path, const struct view *view, const struct outline *outline,
		 const struct outline_leg *leg, struct extent stretch, uint32_t process)
{
	struct extent left = extent_overlap(leg->extent, stretch);
	int64_t part_ns = extent_length_ns(left), whole_ns = extent_length_ns(leg->extent);

	for (int64_t i = 0; i < leg->sum_count && extent_length_ns(left); i++) {
		const struct outline_sum *sum = &outline->sums.at[leg->first_sum + i];
		enum cause cause = cause_named(view_string(view, sum->cause));
		int64_t ns = i + 1 < leg->sum_count
				     ? min_i64(share_of(sum->total_ns, part_ns, whole_ns),
					       extent_length_ns(left))
				     : extent_length_ns(left);
		int64_t hidden_ns =
			cause == CAUSE_GPU_WORK ? ns : share_of(sum->hidden_ns, part_ns, whole_ns);
		struct path_row row = {
			.cause = cause,
			.subject = sum->subject,
			.total_ns = ns,
			.exposed_ns = max_i64(ns - hidden_ns, 0),
			.segments = share_of(sum->segments, part_ns, whole_ns),
			.bursts = share_of(sum->bursts, part_ns, whole_ns),
			.launched_ns = share_of(sum->launched_ns, part_ns, whole_ns),
			.longest = { { left.end_ns - ns, left.end_ns },
				     cause,
				     sum->subject,
				     sum->is_in_call ? RESTORED_CALL : NONE,
				     process,
				     cause == CAUSE_GPU_WORK ? restored_engine(view->store, process)
							     : NONE },
		};

		critical_path_add_sum(path, &row);
		left.end_ns -= ns;
	}
}
