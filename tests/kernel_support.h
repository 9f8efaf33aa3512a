/* A shorthand for small kernel traces, and for the spans that are expected from them. */
#pragma once

#include "tests/support.h"

#define BEFORE_5_4 "dev=0, engine=0:0, hw_id=1, global=0"
#define SINCE_5_4 "dev=0, engine=0:0"

/*
 * Builds a store from @steps, which are separated by semicolons. "20 in 7/1 port=0" is an
 * i915_request_in at 20 us for seqno 1 of context 7, with @identity before its own fields.
 * "init", "listen", "signal" and "fence_wait_start" or "_end" are dma_fence events, and "probe" is
 * the submit probe. A step like "30 !name: payload" is taken as it is. The thread is demo[42], or
 * with "20 other:retire 7/1" other[43].
 */
struct store kernel_store(const char *identity, const char *steps, const struct options *options);

/* Checks the spans of @phase against @expected, such as "7/1 20-50 measured; 7/2 50-90 split". */
void assert_spans(const struct store *store, enum phase phase, const char *expected);

/* Checks the rules that hold for any kernel trace: one at a time, in order, and never over 100%. */
void assert_kernel_rules(const struct store *store);
