/* Draws an OA recording: a span each time a context runs, and plots of the main metrics. */
#include <inttypes.h>

#include "store/recorded.h"
#include "timelines/oa/metrics.h"

static const struct plot {
	unsigned int metric;
	const char *unit;
	double scale;
} plots[] = {
	{ OA_BUSY, "%", 1 },
	{ OA_ACTIVE, "%", 1 },
	{ OA_STALL, "%", 1 },
	{ OA_FREQUENCY, "MHz", 1e-6 },
};

static uint32_t context_for(struct store *store, struct map *contexts, uint32_t source, uint32_t id)
{
	uint32_t *index = map_put(contexts, id);

	if (*index == NONE) {
		struct track context = track_named(TRACK_CONTEXT, source, NONE,
						   names_printf(&store->names, "%" PRIu32, id));

		context.label = names_printf(&store->names, "hardware context %" PRIu32, id);
		*index = store_add_track(store, context);
	}
	return *index;
}

static void add_span(struct store *store, const struct oa_sample *from, const struct oa_sample *to)
{
	struct span *span = store_add_span(store, PHASE_EXECUTE, from->time_ns, to->time_ns);

	if (to->flags & OA_SAMPLE_UNCERTAIN) {
		span->quality = QUALITY_ESTIMATED;
		span->finding = FINDING_OA_REPORTS_LOST;
		span_set_reason(
			store, span,
			store_name(store, "a context switch may be among the lost reports"));
	} else if (!(from->flags & to->flags & OA_SAMPLE_SWITCH)) {
		span->quality = QUALITY_INCOMPLETE;
		span_set_reason(store, span, store_name(store, "it ran on beyond the reports"));
	}
}

static void add_spans(struct store *store, const struct oa_recording *recording)
{
	const struct oa_sample *from = recording->samples.at;
	struct map contexts = { 0 };
	uint32_t engine =
		store_add_track(store, engine_named(recording->source, recording->device.name,
						    recording->device.engine));

	vec_for_each(to, &recording->samples) {
		if (to == from || !(to->flags & OA_SAMPLE_BOUNDARY))
			continue;
		if (from->context != OA_IDLE && !(from->flags & OA_SAMPLE_GAP)) {
			store_add_work(
				store, WORK_REQUEST, 0,
				context_for(store, &contexts, recording->source, from->context),
				engine);
			add_span(store, from, to);
		}
		from = to;
	}
	map_free(&contexts);
}

static void add_plots(struct store *store, const struct oa_recording *recording)
{
	uint32_t series[ARRAY_SIZE(plots)];

	for (size_t i = 0; i < ARRAY_SIZE(plots); i++) {
		const struct oa_metric_kind *kind = &oa_metric_kinds[plots[i].metric];

		series[i] = NONE;
		if (!recording->device.terms[kind->needs].count)
			continue;
		series[i] = store_add_series(store, recording->source,
					     store_name(store, kind->name), plots[i].unit);
		vec_reserve(&store->series.at[series[i]].points, recording->samples.count);
	}
	vec_for_each(sample, &recording->samples) {
		struct oa_usage usage = { 0 };

		if (!(sample->flags & OA_SAMPLE_GAP))
			oa_usage_add_samples(&usage, recording, sample, sample + 1);
		for (size_t i = 0; i < ARRAY_SIZE(plots); i++)
			if (series[i] != NONE)
				*vec_push(&store->series.at[series[i]].points) = (struct point){
					sample->time_ns,
					oa_metric(&usage, plots[i].metric) * plots[i].scale,
				};
	}
}

/* Where reports were lost, the engine may have been busy or idle. */
static void add_blind_spots(struct store *store, const struct oa_recording *recording)
{
	const struct oa_sample *last = vec_last(&recording->samples);

	for (const struct oa_sample *sample = recording->samples.at; sample < last; sample++)
		if (sample->flags & OA_SAMPLE_GAP)
			*vec_push(&store->blind_spots) =
				(struct blind_spot){ sample->time_ns, sample[1].time_ns,
						     recording->source };
}

void oa_add_timelines(struct store *store, const struct oa_recording *recording)
{
	store->sources.at[recording->source].recorded =
		(struct extent){ recording->samples.at->time_ns,
				 vec_last(&recording->samples)->time_ns };
	if (recording->device.layout->context_at)
		add_spans(store, recording);
	add_blind_spots(store, recording);
	add_plots(store, recording);
}
