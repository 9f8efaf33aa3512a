/* The GPU's timer: its frequency, as durations show it, and the periods at which it wraps. */
#pragma once

#include "base/util.h"

#define TIMER_RATES 12

extern const uint64_t timer_rates_hz[TIMER_RATES];

/* What the durations of one input show of its timer. */
struct timer {
	unsigned int rates; /* a bit for each of timer_rates_hz that it may have */
	bool has_grid;	    /* whether nearly all durations are whole ticks at those */
	bool whole_us;	    /* the durations were cut to microseconds */
};

struct timer timer_infer(const int64_t *durations_ns, size_t count);

bool timer_is_whole_ticks(uint64_t hz, int64_t ns);

/* Whether the timer has a grid, and @duration_ns is not on it. */
bool timer_is_off_grid(const struct timer *timer, int64_t duration_ns);

/* The period of a 32-bit counter. */
int64_t timer_counter_wrap_ns(uint64_t hz);

/* Up to 2026-02, unitrace multiplied ticks by 10^9 in 64 bits, which wraps too. */
int64_t timer_product_wrap_ns(uint64_t hz);

/* The whole wraps, up to @most, in @ns, to within -@below_ns and +@above_ns. Gives 0 for none. */
int64_t timer_wraps_ns(const struct timer *timer, int64_t ns, int64_t below_ns, int64_t above_ns,
		       int64_t most);
