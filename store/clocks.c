#include "store/clocks.h"

#include "base/units.h"
#include "store/recorded.h"

/* The empty time between unrelated sources, as a share of what comes before. */
#define GAP_DIVISOR 20

struct placement {
	struct extent extent;
	uint32_t leader; /* the first source on the same clock */
	bool has_offset;
	struct extent group; /* of a leader: that of all on its clock */
};

static void measure(const struct store *store, struct placement *placements)
{
	for (size_t i = 0; i < store->sources.count; i++) {
		placements[i].extent = store->sources.at[i].recorded;
		placements[i].group = NO_EXTENT;
	}
	vec_for_each(span, &store->spans)
		extent_widen(&placements[store->works.at[span->work].source].extent,
			     span_extent(span));
	vec_for_each(series, &store->series)
		if (series->points.count &&
		    store->sources.at[series->source].capabilities.has_continuous_series)
			extent_widen(&placements[series->source].extent, series_extent(series));
}

/* Reports shorten an absolute path to its end, and the user may do the same. */
static bool ends_in_path(struct text path, struct text end)
{
	return text_ends_with(path, end) &&
	       (path.length == end.length || path.at[path.length - end.length - 1] == '/');
}

static bool names_path(struct text input, struct text path)
{
	return ends_in_path(path, input) || (input.at[0] == '/' && ends_in_path(input, path));
}

int64_t clocks_offset_for(const offset_vec *offsets, const char *path, bool is_last)
{
	for (size_t i = offsets ? offsets->count : 0; i--;)
		if (offsets->at[i].input.length ? names_path(offsets->at[i].input, text_of(path))
						: is_last)
			return offsets->at[i].ns;
	return 0;
}

static int apply_offset(struct store *store, struct placement *placements, struct offset offset,
			struct error *error)
{
	struct text input = offset.input.length
				    ? offset.input
				    : names_text(&store->names, vec_last(&store->sources)->path);
	bool found = false;

	vec_for_each(source, &store->sources) {
		if (names_path(input, names_text(&store->names, source->path))) {
			source->shift_ns = source->offset_ns = offset.ns;
			found = placements[source - store->sources.at].has_offset = true;
		}
	}
	return found ? 0
		     : error_set(error, "--offset names %.*s, which is not an input",
				 (int)input.length, input.at);
}

static void group_by_clock(const struct store *store, struct placement *placements)
{
	uint32_t *leaders = xreallocarray(NULL, store->sources.count, sizeof(*leaders));
	uint32_t reference = 0;

	memset(leaders, 0xff, store->sources.count * sizeof(*leaders));
	while (reference + 1 < store->sources.count &&
	       (placements[reference].has_offset || extent_is_empty(placements[reference].extent)))
		reference++;
	for (uint32_t i = 0; i < store->sources.count; i++) {
		const struct source *source = &store->sources.at[i];
		struct placement *own = &placements[i];

		if (own->has_offset || extent_is_empty(own->extent))
			own->leader = reference;
		else if (leaders[source->timebase] == NONE)
			own->leader = leaders[source->timebase] = i;
		else
			own->leader = leaders[source->timebase];
		own->extent = extent_moved(own->extent, source->offset_ns);
		extent_widen(&placements[own->leader].group, own->extent);
	}
	free(leaders);
}

/*
 * Every boot and every machine starts such a clock afresh, and perf's default is not quite the
 * monotonic one.
 */
static void report_assumption(struct store *store, const struct source *source,
			      const struct source *leader)
{
	if (source != leader && !source->offset_ns && source->clock == leader->clock &&
	    (source->clock == CLOCK_KIND_KERNEL || source->clock == CLOCK_KIND_RAW))
		finding_count(store, FINDING_CLOCK_ASSUMED, 1);
}

static void place_groups(struct store *store, struct placement *placements)
{
	int64_t *shifts_ns = xcalloc(store->sources.count, sizeof(*shifts_ns));
	struct extent all = NO_EXTENT;
	bool has_timed = false;

	for (uint32_t i = 0; i < store->sources.count; i++) {
		struct extent *group = &placements[i].group;
		/* A source without times has no clock to warn of. */
		bool is_timed = !extent_is_empty(*group) && !store->sources.at[i].untimed;

		if (!extent_is_empty(*group) && !extent_is_empty(all)) {
			int64_t gap_ns = sub_saturating(all.end_ns, all.start_ns) / GAP_DIVISOR + 1;

			shifts_ns[i] =
				sub_saturating(add_saturating(all.end_ns, gap_ns), group->start_ns);
			*group = extent_moved(*group, shifts_ns[i]);
			store->has_unrelated_clocks = true;
			finding_state(store, FINDING_CLOCKS_UNRELATED, is_timed && has_timed, NONE,
				      "%s (%s) is on a clock that cannot be related to those "
				      "before it. It is shown after them.",
				      store_string(store, store->sources.at[i].path),
				      store_string(store, store->sources.at[i].format));
		}
		extent_widen(&all, *group);
		has_timed |= is_timed;
	}
	vec_for_each(source, &store->sources) {
		const struct placement *own = &placements[source - store->sources.at];

		source->shift_ns = add_saturating(source->shift_ns, shifts_ns[own->leader]);
		if (!extent_is_empty(own->extent))
			report_assumption(store, source, &store->sources.at[own->leader]);
	}
	free(shifts_ns);
}

/* Gives each track and process an axis that covers those of all the clocks that it is on. */
static void assign_axes(struct store *store, const struct placement *placements)
{
	vec_for_each(track, &store->tracks)
		track->axis = placements[placements[track->source].leader].group;
	vec_for_each(span, &store->spans) {
		const struct work *work = &store->works.at[span->work];
		struct extent axis = placements[placements[work->source].leader].group;

		extent_widen(&store->tracks.at[work->track].axis, axis);
		if (span->engine != NONE)
			extent_widen(&store->tracks.at[span->engine].axis, axis);
	}
	vec_for_each(process, &store->processes)
		process->axis = NO_EXTENT;
	vec_for_each(track, &store->tracks)
		if (track->process != NONE)
			extent_widen(&store->processes.at[track->process].axis, track->axis);
}

static void shift(int64_t *time_ns, const struct store *store, uint32_t source)
{
	*time_ns = add_saturating(*time_ns, store->sources.at[source].shift_ns);
}

static void apply_shifts(struct store *store)
{
	vec_for_each(span, &store->spans) {
		uint32_t source = store->works.at[span->work].source;
		struct recorded *aside = span_aside(store, span);

		shift(&span->start_ns, store, source);
		shift(&span->end_ns, store, source);
		if (aside && !(span->flags & SPAN_RAW_START_UNSIGNED))
			aside->start_ns =
				add_saturating(aside->start_ns, store->sources.at[source].shift_ns);
	}
	vec_for_each(bounds, &store->bounds)
		bounds_shift(bounds,
			     store->sources.at[store->works.at[bounds->work].source].shift_ns);
	vec_for_each(series, &store->series)
		vec_for_each(point, &series->points)
			shift(&point->time_ns, store, series->source);
	vec_for_each(spot, &store->blind_spots) {
		shift(&spot->start_ns, store, spot->source);
		shift(&spot->end_ns, store, spot->source);
	}
	vec_for_each(source, &store->sources)
		source->recorded = extent_moved(source->recorded, source->shift_ns);
	vec_for_each(mark, &store->marks)
		shift(&mark->time_ns, store, mark->source);
}

int clocks_align(struct store *store, const offset_vec *offsets, struct error *error)
{
	struct placement *placements;
	int status = 0;

	if (store->sources.count < 2 && !offsets->count)
		return 0;
	placements = xcalloc(store->sources.count, sizeof(*placements));
	for (size_t i = 0; i < offsets->count && !status; i++)
		status = apply_offset(store, placements, offsets->at[i], error);
	if (!status) {
		measure(store, placements);
		group_by_clock(store, placements);
		place_groups(store, placements);
		if (offsets->count || store->has_unrelated_clocks)
			apply_shifts(store);
		if (store->has_unrelated_clocks)
			assign_axes(store, placements);
	}
	free(placements);
	return status;
}
