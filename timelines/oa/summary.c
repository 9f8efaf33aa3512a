/* The summary's figures from OA recordings: raw counters, and metrics in all and per context. */
#include <inttypes.h>

#include "timelines/oa/metrics.h"

static const struct column counter_columns[] = {
	{ "name", "Counter", COLUMN_TEXT },
	{ "total", "Total", COLUMN_COUNT },
};

static const struct column metric_columns[] = {
	{ "name", "Metric", COLUMN_TEXT },
	{ "value", "Value", COLUMN_NUMBER },
	{ "unit", "Unit", COLUMN_TEXT },
};

static const struct column context_columns[] = {
	{ "source", "Input", COLUMN_TEXT, .if_it_varies = true },
	{ "context", "Context", COLUMN_TEXT },
	{ "track", NULL, COLUMN_TRACK },
	OA_METRIC_COLUMNS,
};

static const struct table_kind counters_table = {
	"counters",
	"Raw counters",
	TABLE_COLUMNS(counter_columns),
	.is_object = true,
};

/* Where there are no equations, the raw counters are all that there is to read. */
static const struct table_kind shown_counters_table = {
	"counters",
	"Raw counters",
	TABLE_COLUMNS(counter_columns),
	.brief_rows = OA_MAX_COUNTERS,
	.is_object = true,
	.topic = TOPIC_METRICS,
};

static const struct table_kind metrics_table = {
	"metrics",	 "Metrics",	    TABLE_COLUMNS(metric_columns),
	.brief_rows = 6, .is_object = true, .topic = TOPIC_METRICS,
};

static const struct table_kind contexts_table = {
	"context_metrics", "Metrics by hardware context", TABLE_COLUMNS(context_columns),
	.brief_rows = 5,   .topic = TOPIC_OWNERS,
};

void oa_recording_free(struct oa_recording *recording)
{
	vec_free(&recording->samples);
	vec_free(&recording->correlations);
	vec_free(&recording->anchors);
}

static void release_recordings(void *state)
{
	oa_recordings *recordings = state;

	vec_for_each(recording, recordings)
		oa_recording_free(recording);
	vec_free(recordings);
}

static const struct annex_kind recordings_annex = { sizeof(oa_recordings), release_recordings };

/* A counter means the same in two recordings only if the GPU and the metric set are the same. */
static bool all_alike(const oa_recordings *recordings)
{
	const struct oa_device *first = &recordings->at[0].device;

	vec_for_each(recording, recordings)
		if (recording->device.name != first->name ||
		    recording->device.layout != first->layout ||
		    recording->device.metric_set != first->metric_set)
			return false;
	return true;
}

static void add_counters(struct view *view, const oa_recordings *recordings)
{
	bool alike = all_alike(recordings);
	struct table *table = recordings->at[0].device.equations->sets
				      ? view_table(view, &counters_table)
				      : view_table(view, &shown_counters_table);
	struct map rows = { 0 };

	vec_for_each(recording, recordings) {
		const struct oa_layout *layout = recording->device.layout;
		const char *variant =
			view_string(view, view->store->sources.at[recording->source].variant);

		for (size_t i = 0; i < oa_counter_count(layout); i++) {
			name_t name =
				names_printf(view->names, "%s%s%s", alike ? "" : variant,
					     alike ? "" : ": ", oa_counter_at(layout, i).name);
			uint32_t *row = map_put(&rows, name);
			int64_t *total;

			if (*row == NONE) {
				*row = table_row_count(table);
				table_add(table, { .name = name }, { .integer = 0 });
			}
			total = &table_row(table, *row)[1].integer;
			if (*total == UNKNOWN ||
			    __builtin_add_overflow(*total, recording->totals[i], total))
				*total = UNKNOWN;
		}
	}
	map_free(&rows);
}

/* Adds what happened between two samples, as far as it is in the stretch that is reported on. */
static void add_visible(struct oa_usage *usage, const struct view *view,
			const struct oa_recording *recording, const struct oa_sample *from,
			const struct oa_sample *to)
{
	int64_t shift_ns = view->store->sources.at[recording->source].shift_ns;

	if (view->narrowed)
		oa_usage_add_time(
			usage, recording,
			max_i64(from->time_ns, sub_saturating(view->window.start_ns, shift_ns)),
			min_i64(to->time_ns, sub_saturating(view->window.end_ns, shift_ns)));
	else
		oa_usage_add_samples(usage, recording, from, to);
}

static void add_metric(struct view *view, const char *name, const struct oa_usage *usage,
		       unsigned int metric)
{
	struct table *table = view_table(view, &metrics_table);

	table_add(table, { .name = view_name(view, name) }, { .real = oa_metric(usage, metric) },
		  { .name = view_name(view, oa_metric_kinds[metric].unit) });
}

static void add_metrics(struct view *view, const oa_recordings *recordings)
{
	static const unsigned int order[] = {
		OA_BUSY,   OA_ACTIVE,	  OA_STALL,	 OA_FREQUENCY,	OA_TICKS,
		OA_CLOCKS, OA_VS_THREADS, OA_CS_THREADS, OA_PS_THREADS, OA_PIXEL_QUADS,
	};
	const char *const *own_names = recordings->at[0].device.platform->own_names;
	struct oa_usage usage = { 0 };

	vec_for_each(recording, recordings)
		add_visible(&usage, view, recording, recording->samples.at,
			    vec_last(&recording->samples));
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		const char *name = oa_metric_kinds[order[i]].name;

		add_metric(view, name, &usage, order[i]);
		view_state(view, FINDING_OA_IMPOSSIBLE_METRIC,
			   oa_usage_has(&usage, order[i]) && isnan(oa_metric(&usage, order[i])),
			   NONE, "The counters give an impossible %s.", name);
	}
	for (size_t metric = 0; metric < OA_COUNTED; metric++)
		if (own_names[metric])
			add_metric(view, own_names[metric], &usage, metric);
}

struct context_usage {
	uint32_t id;
	struct oa_usage usage;
};

static void add_contexts(struct view *view, const struct oa_recording *recording)
{
	struct table *table = view_table(view, &contexts_table);
	const struct oa_sample *from = recording->samples.at;
	VEC(struct context_usage) contexts = { 0 };
	struct map by_id = { 0 }, tracks = { 0 };

	vec_for_each(to, &recording->samples) {
		if (!(to->flags & OA_SAMPLE_BOUNDARY))
			continue;
		if (from->context != OA_IDLE) {
			uint32_t *index = map_put(&by_id, from->context);

			if (*index == NONE) {
				*index = contexts.count;
				*vec_push(&contexts) = (struct context_usage){ from->context };
			}
			add_visible(&contexts.at[*index].usage, view, recording, from, to);
		}
		from = to;
	}
	vec_for_each(track, &view->store->tracks)
		if (track->kind == TRACK_CONTEXT && track->source == recording->source)
			*map_put(&tracks, track->name) = track - view->store->tracks.at;
	vec_for_each(context, &contexts) {
		name_t name = names_printf(view->names, "%" PRIu32, context->id);

		if (oa_usage_ns(&context->usage))
			table_add(table,
				  { .name = view->store->sources.at[recording->source].path },
				  { .name = name }, cell_of_index(map_get(&tracks, name)),
				  OA_METRIC_CELLS(&context->usage));
	}
	map_free(&tracks);
	vec_free(&contexts);
	map_free(&by_id);
}

static void summarise_recordings(struct view *view)
{
	const oa_recordings *recordings = store_find_annex(view->store, &recordings_annex);

	add_metrics(view, recordings);
	vec_for_each(recording, recordings)
		add_contexts(view, recording);
	table_sort_descending(view_table(view, &contexts_table), "GpuTime");
	oa_attribute(view, recordings);
	add_counters(view, recordings);
	view_count(view, FINDING_OA_WHOLE_COUNTERS, view->narrowed);
}

void oa_keep_recording(struct store *store, const struct oa_recording *recording)
{
	oa_recordings *recordings = store_annex(store, &recordings_annex);

	*vec_push(recordings) = *recording;
	store_request_analysis(store, summarise_recordings);
}
