/*
 * A span's reason, and its times as they were recorded. Few spans differ from what was recorded, so
 * those times are kept aside, together with the reason whose place in the span leads to them.
 */
#pragma once

#include "store/store.h"

/* In span.note: the rest is an index in store.recorded, and not a name. */
#define NOTE_IS_ASIDE (UINT32_C(1) << 31)

static inline struct recorded *span_aside(const struct store *store, const struct span *span)
{
	return span->note & NOTE_IS_ASIDE ? &store->recorded.at[span->note - NOTE_IS_ASIDE] : NULL;
}

static inline struct recorded span_recorded(const struct store *store, const struct span *span)
{
	if (span->note & NOTE_IS_ASIDE)
		return *span_aside(store, span);
	return (struct recorded){ span->start_ns, span_duration_ns(span), span->note };
}

static inline name_t span_reason(const struct store *store, const struct span *span)
{
	return span_recorded(store, span).reason;
}

static inline void span_set_reason(struct store *store, struct span *span, name_t reason)
{
	if (span->note & NOTE_IS_ASIDE)
		span_aside(store, span)->reason = reason;
	else
		span->note = reason;
}

/* Call this before a span is moved from where it was recorded. */
static inline struct recorded *span_keep_recorded(struct store *store, struct span *span)
{
	if (!(span->note & NOTE_IS_ASIDE)) {
		*vec_push(&store->recorded) = span_recorded(store, span);
		span->note = NOTE_IS_ASIDE + store->recorded.count - 1;
	}
	return span_aside(store, span);
}

static inline bool span_is_as_recorded(const struct span *span, int64_t start_ns,
				       int64_t duration_ns)
{
	return start_ns == span->start_ns && duration_ns == span_duration_ns(span);
}

static inline void span_set_recorded(struct store *store, struct span *span, int64_t start_ns,
				     int64_t duration_ns)
{
	if (span->note & NOTE_IS_ASIDE || !span_is_as_recorded(span, start_ns, duration_ns)) {
		struct recorded *recorded = span_keep_recorded(store, span);

		recorded->start_ns = start_ns;
		recorded->duration_ns = duration_ns;
	}
}

/* Recorded times, with the @flags of their span, saturated to fit and with no negative length. */
static inline struct extent recorded_extent(int64_t start_ns, int64_t duration_ns,
					    unsigned int flags)
{
	if (flags & SPAN_RAW_START_UNSIGNED)
		start_ns = INT64_MAX;
	return (struct extent){ start_ns,
				flags & SPAN_RAW_DURATION_UNSIGNED
					? INT64_MAX
					: add_saturating(start_ns, max_i64(duration_ns, 0)) };
}

static inline struct extent span_recorded_extent(const struct store *store, const struct span *span)
{
	struct recorded recorded = span_recorded(store, span);

	return recorded_extent(recorded.start_ns, recorded.duration_ns, span->flags);
}
