/* The figures of a store: how busy each engine was, with what, and how long things took. */
#pragma once

#include "store/store.h"

/* Fills in the store's tables and busy time from its selected spans, and sorts its findings. */
void summarise(struct store *store, unsigned int threads);

/* The length of the stretch that is reported on; UNKNOWN if no source has times. */
int64_t summary_duration_ns(const struct store *store);
