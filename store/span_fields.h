/* A span as a row: the columns of the CSV, and the further ones of the SQL table `spans`. */
#pragma once

#include "store/recorded.h"
#include "store/value.h"
#include "store/view.h"

enum span_field {
	/* These depend only on the span's work and engine. */
	FIELD_SOURCE,
	FIELD_DEVICE,
	FIELD_ENGINE,
	FIELD_CONTEXT,
	FIELD_PROCESS,
	FIELD_ID,
	FIELD_NAME,
	/* These are the span's own. */
	FIELD_PHASE,
	FIELD_START,
	FIELD_END,
	FIELD_QUALITY,
	FIELD_RAW_START,
	FIELD_RAW_DURATION,
	FIELD_REASON,
	/* These are the work's again. */
	FIELD_DETAIL,
	FIELD_EARLIEST_END,
	FIELD_LATEST_END,
	CSV_FIELD_COUNT,
	FIELD_DURATION = CSV_FIELD_COUNT,
	FIELD_AT,
	FIELD_RANK,
	FIELD_BYTES,
	FIELD_KERNEL,
	FIELD_OP,
	FIELD_ROLE,
	FIELD_WORK,
	SPAN_FIELD_COUNT,
};

extern const struct field span_fields[SPAN_FIELD_COUNT];

/* The value of a field from CSV_FIELD_COUNT on. Call span_value(), which has them all. */
struct value span_further_value(const struct view *view, const struct span *span,
				enum span_field field);

static inline const struct work *span_subject_work(const struct store *store,
						   const struct span *span)
{
	return &store->works.at[span_subject(store, span)];
}

static inline struct value value_of_unsigned(uint64_t integer)
{
	return (struct value){ integer > INT64_MAX ? VALUE_UNSIGNED : VALUE_INTEGER,
			       .integer = (int64_t)integer };
}

/* @time_ns on the clock of the input that @span is from, plus any offset that the user gave. */
static inline struct value span_time_value(const struct store *store, const struct span *span,
					   int64_t time_ns)
{
	return value_of_integer(
		sub_saturating(time_ns, source_placement_ns(span_source(store, span))));
}

static inline struct value span_bound_value(const struct store *store, const struct span *span,
					    bool latest)
{
	struct extent end = store_end_of_request(store, span_subject(store, span));

	if (extent_is_empty(end) || (latest && end.end_ns == INT64_MAX))
		return NULL_VALUE;
	return span_time_value(store, span, latest ? end.end_ns : end.start_ns);
}

static inline struct value work_id_value(const struct store *store, const struct work *work)
{
	if (work->id_kind == ID_NUMBER)
		return value_of_unsigned(work->id);
	return value_of_name(&store->names, work->id_kind == ID_NAME ? (name_t)work->id : 0);
}

/* Inline, so that a caller who names the field pays nothing for the choice. */
static ALWAYS_INLINE struct value span_value(const struct view *view, const struct span *span,
					     enum span_field field)
{
	const struct store *store = view->store;
	const struct names *names = &store->names;
	const struct track *tracks = store->tracks.at;

	switch (field) {
	case FIELD_SOURCE:
		return value_of_name(names, span_source(store, span)->path);
	case FIELD_DEVICE:
		return value_of_name(names, span->engine == NONE ? 0 : tracks[span->engine].device);
	case FIELD_ENGINE:
		return value_of_name(names, span->engine == NONE ? 0 : tracks[span->engine].name);
	case FIELD_CONTEXT:
		return value_of_name(names, tracks[span_subject_work(store, span)->track].name);
	case FIELD_PROCESS:
		return value_of_name(
			names,
			track_process_name(store, &tracks[span_subject_work(store, span)->track]));
	case FIELD_ID:
		return work_id_value(store, span_subject_work(store, span));
	case FIELD_NAME:
		return value_of_name(names, span_subject_work(store, span)->name);
	case FIELD_PHASE:
		return value_of_string(phase_names[span->phase]);
	case FIELD_START:
		return span_time_value(store, span, span->start_ns);
	case FIELD_END:
		return span_time_value(store, span, span->end_ns);
	case FIELD_QUALITY:
		return value_of_string(quality_names[span->quality]);
	case FIELD_RAW_START:
		return span->flags & SPAN_RAW_START_UNSIGNED
			       ? value_of_unsigned((uint64_t)span_recorded(store, span).start_ns)
			       : span_time_value(store, span, span_recorded(store, span).start_ns);
	case FIELD_RAW_DURATION:
		return span->flags & SPAN_RAW_DURATION_UNSIGNED
			       ? value_of_unsigned((uint64_t)span_recorded(store, span).duration_ns)
			       : value_of_integer(span_recorded(store, span).duration_ns);
	case FIELD_REASON:
		return value_of_name(names, span_reason(store, span));
	case FIELD_DETAIL:
		return value_of_name(names, span_subject_work(store, span)->detail);
	case FIELD_EARLIEST_END:
	case FIELD_LATEST_END:
		return span_bound_value(store, span, field == FIELD_LATEST_END);
	default:
		return span_further_value(view, span, field);
	}
}
