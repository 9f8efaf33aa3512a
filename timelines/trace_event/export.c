/*
 * gtline's own export. It says all that was concluded, so nothing is inferred or repaired. What it
 * refers to is checked, since the file may have been cut or edited.
 */
#include "timelines/trace_event/export.h"

#include "store/recorded.h"

struct restore {
	struct store *store;
	struct export_file *export;
	int64_t origin_ns;
	/* From the file's numbers to the store's. */
	struct map sources;
	struct map processes;
	struct map tracks;
	struct map records; /* from a source in the store to its description in the file */
	int64_t lost;
};

/* From the time axis of the file back to the clock of @source. INT64_MAX is no time. */
static int64_t unshifted(const struct restore *restore, uint32_t source, int64_t time_ns)
{
	const struct source *written =
		described_at(restore->export, DESCRIBED_SOURCE, map_get(&restore->records, source));

	return time_ns == INT64_MAX ? time_ns : sub_saturating(time_ns, written->shift_ns);
}

static int64_t time_of(const struct restore *restore, uint32_t source, int64_t ts_ns)
{
	return unshifted(restore, source, add_saturating(restore->origin_ns, ts_ns));
}

/* Sources that the file keeps apart stay so, even if their clocks are of one kind. */
static void add_sources(struct restore *restore, const char *path)
{
	const struct described *described = &restore->export->described[DESCRIBED_SOURCE];
	struct store *store = restore->store;
	bool is_taken[CLOCK_KIND_COUNT] = { 0 };

	for (size_t i = 0; i < described->numbers.count; i++) {
		const struct source *written = described_at(restore->export, DESCRIBED_SOURCE, i);
		uint32_t leader = map_get(&restore->sources, written->timebase);
		uint32_t index =
			store_add_source(store, path, export_dialect.format, written->clock);
		struct source *source = &store->sources.at[index];

		*map_put(&restore->sources, described->numbers.at[i]) = index;
		*map_put(&restore->records, index) = i;
		source->variant = names_printf(&store->names, "gtline, from %s (%s)",
					       store_string(store, written->path),
					       store_string(store, written->format));
		source->capabilities = written->capabilities;
		source->untimed = written->untimed;
		if (!extent_is_empty(written->recorded))
			source->recorded = (struct extent){
				unshifted(restore, index, written->recorded.start_ns),
				unshifted(restore, index, written->recorded.end_ns)
			};
		if (leader != NONE)
			source->timebase = store->sources.at[leader].timebase;
		else if (is_taken[written->clock])
			source->timebase = index;
		is_taken[written->clock] = true;
	}
}

static void add_tracks(struct restore *restore)
{
	const struct export_file *export = restore->export;
	const struct described *processes = &export->described[DESCRIBED_PROCESS];
	const struct described *tracks = &export->described[DESCRIBED_TRACK];

	for (size_t i = 0; i < processes->numbers.count; i++)
		*map_put(&restore->processes, processes->numbers.at[i]) = store_add_process(
			restore->store,
			*(struct process *)described_at(export, DESCRIBED_PROCESS, i));
	for (size_t i = 0; i < tracks->numbers.count; i++) {
		struct track track = *(struct track *)described_at(export, DESCRIBED_TRACK, i);

		track.source = map_get(&restore->sources, track.source);
		track.process = map_get(&restore->processes, track.process);
		track.parent = map_get(&restore->tracks, track.parent);
		if (track.source != NONE)
			*map_put(&restore->tracks, tracks->numbers.at[i]) =
				store_add_track(restore->store, track);
	}
}

static uint32_t track_of_kind(const struct restore *restore, uint32_t number, enum track_kind kind)
{
	uint32_t track = map_get(&restore->tracks, number);

	return track != NONE && restore->store->tracks.at[track].kind == kind ? track : NONE;
}

static void add_work(struct restore *restore, struct exported_work *exported)
{
	struct store *store = restore->store;
	struct work work = exported->work;
	struct bounds *bounds;

	work.source = map_get(&restore->sources, work.source);
	work.track = map_get(&restore->tracks, work.track);
	work.thread = map_get(&restore->tracks, work.thread);
	work.engine = track_of_kind(restore, work.engine, TRACK_ENGINE);
	if (work.source == NONE || work.track == NONE)
		return;
	exported->index = store->works.count;
	*vec_push(&store->works) = work;
	if (exported->bounds == NONE)
		return;
	bounds = vec_push(&store->bounds);
	*bounds = restore->export->bounds.at[exported->bounds];
	bounds->work = exported->index;
	bounds_shift(bounds, unshifted(restore, work.source, 0));
}

static struct exported_work *exported_work(const struct restore *restore, uint32_t number)
{
	uint32_t place = map_get(&restore->export->work_by_number, number);

	return place == NONE ? NULL : &restore->export->works.at[place];
}

static bool add_span(struct restore *restore, struct span span, struct recorded recorded)
{
	struct store *store = restore->store;
	struct exported_work *exported = exported_work(restore, span.work);
	uint32_t source;

	span.engine = track_of_kind(restore, span.engine,
				    span.phase == PHASE_RUNNING ? TRACK_CPU : TRACK_ENGINE);
	if (!exported || (span.phase == PHASE_EXECUTE && span.engine == NONE))
		return false;
	if (exported->index == NONE)
		add_work(restore, exported);
	if (exported->index == NONE || exported->index != store->works.count - 1)
		return false;
	source = vec_last(&store->works)->source;
	span.work = exported->index;
	span.start_ns = time_of(restore, source, span.start_ns);
	span.end_ns = time_of(restore, source, span.end_ns);
	if (exported->bounds == NONE)
		span.flags &= ~SPAN_BOUNDED;
	span_set_reason(store, &span, recorded.reason);
	if (recorded.start_ns != UNKNOWN || recorded.duration_ns != UNKNOWN)
		span_set_recorded(store, &span,
				  span.flags & SPAN_RAW_START_UNSIGNED
					  ? recorded.start_ns
					  : unshifted(restore, source, recorded.start_ns),
				  recorded.duration_ns);
	*vec_push(&store->spans) = span;
	return true;
}

static void add_spans_and_edges(struct restore *restore)
{
	struct export_file *export = restore->export;

	keyed_sort(&export->span_order);
	vec_for_each(item, &export->span_order)
		restore->lost += !add_span(restore, export->spans.at[item->index].span,
					   export->spans.at[item->index].recorded);
	vec_for_each(edge, &export->edges) {
		const struct exported_work *from = exported_work(restore, edge->from);
		const struct exported_work *to = exported_work(restore, edge->to);

		if (from && to && edge->kind < EDGE_KIND_COUNT)
			store_add_edge(restore->store, edge->kind, from->index, to->index,
				       edge->quality);
		else
			restore->lost++;
	}
}

static void add_series(struct restore *restore)
{
	const struct export_file *export = restore->export;
	struct store *store = restore->store;
	size_t next = 0;

	for (size_t i = 0; i < export->described[DESCRIBED_SERIES].numbers.count; i++) {
		struct series series = *(struct series *)described_at(export, DESCRIBED_SERIES, i);

		series.source = map_get(&restore->sources, series.source);
		/* Points before the first description have the series SIZE_MAX, which wraps. */
		for (; next < export->points.count && export->points.at[next].series + 1 <= i + 1;
		     next++) {
			struct point point = export->points.at[next].point;

			if (series.source == NONE || export->points.at[next].series != i)
				continue;
			point.time_ns = time_of(restore, series.source, point.time_ns);
			if (!series.points.count ||
			    point.time_ns >= vec_last(&series.points)->time_ns)
				*vec_push(&series.points) = point;
		}
		if (series.source != NONE)
			*vec_push(&store->series) = series;
	}
}

static void add_marks_blind_spots_and_totals(struct restore *restore)
{
	const struct export_file *export = restore->export;
	struct store *store = restore->store;

	vec_for_each(mark, &export->marks) {
		mark->source = map_get(&restore->sources, mark->source);
		mark->track = map_get(&restore->tracks, mark->track);
		if (mark->source == NONE || mark->track == NONE)
			continue;
		mark->time_ns = time_of(restore, mark->source, mark->time_ns);
		*vec_push(&store->marks) = *mark;
	}
	for (size_t i = 0; i < export->described[DESCRIBED_BLIND_SPOT].numbers.count; i++) {
		const struct blind_spot *spot = described_at(export, DESCRIBED_BLIND_SPOT, i);
		uint32_t source = map_get(&restore->sources, spot->source);

		if (source != NONE)
			*vec_push(&store->blind_spots) =
				(struct blind_spot){ unshifted(restore, source, spot->start_ns),
						     unshifted(restore, source, spot->end_ns),
						     source };
	}
	for (size_t i = 0; i < export->described[DESCRIBED_TOTAL].numbers.count; i++) {
		struct total *total = described_at(export, DESCRIBED_TOTAL, i);

		total->source = map_get(&restore->sources, total->source);
		if (total->source != NONE)
			*vec_push(&store->totals) = *total;
	}
}

static int restore_store(struct build *build, struct trace *trace)
{
	struct restore restore = { build->store, trace->state };
	const struct export_header *header = described_at(restore.export, DESCRIBED_HEADER, 0);

	restore.origin_ns = header->origin_ns == UNKNOWN ? 0 : header->origin_ns;
	add_sources(&restore, build->path);
	add_tracks(&restore);
	add_spans_and_edges(&restore);
	add_series(&restore);
	add_marks_blind_spots_and_totals(&restore);
	finding_count(build->store, FINDING_UNREADABLE_RECORDS, restore.lost);
	map_free(&restore.sources);
	map_free(&restore.processes);
	map_free(&restore.tracks);
	map_free(&restore.records);
	return 0;
}

static void release(void *state)
{
	struct export_file *export = state;

	for (size_t i = 0; i < DESCRIPTION_COUNT; i++) {
		vec_free(&export->described[i].words);
		vec_free(&export->described[i].numbers);
	}
	vec_free(&export->works);
	map_free(&export->work_by_number);
	vec_free(&export->bounds);
	vec_free(&export->spans);
	vec_free(&export->span_order);
	vec_free(&export->edges);
	vec_free(&export->marks);
	vec_free(&export->points);
}

const struct dialect export_dialect = {
	"gtline-json", "gtline", .take = export_take, .build = restore_store, .release = release,
};
