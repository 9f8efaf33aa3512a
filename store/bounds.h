/* What the evidence allows for a request whose start or end was not recorded. */
#pragma once

#include "store/extent.h"

struct store;

/* Any of the times is INT64_MAX if nothing bounds it. */
struct bounds {
	/*
	 * These three stand in for the work's spans that are SPAN_BOUNDED. If it has none, they are
	 * INT64_MAX.
	 */
	int64_t earliest_start_ns;
	int64_t engine_busy_from_ns;  /* it was runnable, so it or work ahead of it was running */
	int64_t context_busy_from_ns; /* no other context can still have been ahead of it */

	int64_t earliest_end_ns;
	int64_t latest_end_ns;
	uint32_t work;
};

/* When the work may have been running. */
static inline struct extent bounds_possible(const struct bounds *bounds)
{
	return (struct extent){ bounds->earliest_start_ns, bounds->latest_end_ns };
}

/* When its engine was certainly busy. */
static inline struct extent bounds_certain_for_engine(const struct bounds *bounds)
{
	return (struct extent){ bounds->engine_busy_from_ns, bounds->earliest_end_ns };
}

/* When its context certainly had the engine. */
static inline struct extent bounds_certain_for_context(const struct bounds *bounds)
{
	return (struct extent){ bounds->context_busy_from_ns, bounds->earliest_end_ns };
}

/* The bounds of @work, or NULL if its spans say all. */
const struct bounds *store_bounds_of(const struct store *store, uint32_t work);

/* From the earliest to the latest end of the request @work. Empty if it is no request. */
struct extent store_end_of_request(const struct store *store, uint32_t work);

void bounds_shift(struct bounds *bounds, int64_t by_ns);
