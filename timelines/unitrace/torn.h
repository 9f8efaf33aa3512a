/*
 * Torn ends: 64-bit end timestamps that were read while their high half was still zero.
 * unitrace up to 2026-02 turns one into the true duration plus a constant that depends only on the
 * missing half, so trying each half that a GPU's uptime allows gives the duration back.
 */
#pragma once

#include "base/sort.h"
#include "timelines/unitrace/timer.h"

struct torn_end {
	/* The caller gives these. */
	uint32_t command;
	uint32_t device;
	int64_t start_ns;
	int64_t recorded_ns;
	int64_t limit_ns;   /* the longest that it can really have taken */
	bool is_impossible; /* the trace contradicts the recorded duration */

	int64_t duration_ns; /* the true one, or UNKNOWN if the end is not torn */
	int64_t origin_ns;   /* when the GPU's counter began, to within @wrap_ns */
	int64_t wrap_ns;
	double chance; /* that an unrelated value would be explained this well */
};

/* Sets the duration of each of @ends. They go together, since those of one device must agree. */
void torn_decode(const struct timer *timer, struct torn_end *ends, size_t count);
