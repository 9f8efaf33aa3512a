/* How the engines were used and by whom: the tables of engines, phases, processes and contexts. */
#pragma once

#include "store/stats.h"
#include "store/store.h"

/* What one engine, context or process did in the stretch that is reported on. */
struct usage {
	uint32_t source;
	int64_t requests;
	int64_t executed; /* those of the requests that have an execute span */
	struct coverage busy;
	int64_t phase_ns[PHASE_COUNT]; /* summed, so overlaps count twice */
	int64_t whole_ns[PHASE_COUNT]; /* with the parts of spans that reach outside the stretch */
	unsigned int phases;	       /* a bit for each phase that occurs */
};

/* The usage of each of the store's engines. The caller frees it. */
struct usage *usage_of_engines(const struct store *store);

/* Whether the summary has a row for the engine number @index, whose usage is @usage. */
static inline bool usage_is_listed(const struct store *store, size_t index,
				   const struct usage *usage)
{
	return usage->requests || usage->phases || engine_is_kept(store, &store->engines.at[index]);
}

struct tally;

/* The two halves of the figures. They only read the store, and may be taken at the same time. */
struct tally *usage_new(const struct store *store);
void usage_count_requests(struct tally *tally);
/*
 * Returns the spans that tell what the engines were doing, keyed by start. The caller frees them.
 */
keyed_vec usage_measure_busy(struct tally *tally);

/* Adds the tables, sets the store's busy time, and frees @tally. */
void usage_summarise(struct store *store, struct tally *tally);
