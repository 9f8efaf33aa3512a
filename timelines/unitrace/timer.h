/* The arithmetic of the GPU's timer, and of what unitrace makes of a timer that steps backwards. */
#pragma once

#include "base/sort.h"

#define TIMER_RATES 12

/* What the durations of one input show of its timer. */
struct timer {
	unsigned int rates;	     /* a bit for each frequency that it may have */
	bool has_grid;		     /* whether nearly all durations are whole ticks at those */
	bool whole_us;		     /* the durations were cut to microseconds */
	bool round_samples;	     /* those that it was inferred from were whole microseconds */
	keyed_vec torn[TIMER_RATES]; /* made when needed */
};

/* A duration explained as an end whose high half was still zero. */
struct torn_end {
	int64_t duration_ns;
	int64_t uptime_ns; /* of the GPU, at least and to within @wrap_ns */
	int64_t wrap_ns;
	double chance;	     /* that an unrelated value would be explained this well */
	bool could_be_sound; /* the recorded value is whole ticks as well */
};

struct timer timer_infer(const int64_t *durations_ns, size_t count);
void timer_free(struct timer *timer);

/* Whether @duration_ns cannot be a whole number of ticks. */
bool timer_is_off_grid(const struct timer *timer, int64_t duration_ns);

/* Likewise, but round samples, which single out no frequency, leave all the usual ones to try. */
bool timer_fits_no_rate(const struct timer *timer, int64_t duration_ns);

/* The whole wraps, up to @most, in @ns, to within -@below_ns and +@above_ns. Gives 0 for none. */
int64_t timer_wraps_ns(const struct timer *timer, int64_t ns, int64_t below_ns, int64_t above_ns,
		       int64_t most);

/* Finds the likeliest torn end that gives @recorded_ns, for a true duration up to @limit_ns. */
bool timer_decode_torn(struct timer *timer, int64_t recorded_ns, int64_t limit_ns,
		       struct torn_end *best);
