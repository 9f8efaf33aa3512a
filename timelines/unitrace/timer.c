#include "timelines/unitrace/timer.h"

#include <math.h>

#include "base/units.h"

#define LONGEST_UPTIME_NS (NS_PER_S * 60 * 60 * 24 * 45)
#define GRID_SHARE 0.8
/* Beyond this a duration fits many high halves, and a match means nothing. */
#define LONGEST_TORN_NS (20 * NS_PER_S)

/* The rates that parts are known to use come first, then a crystal's other divisions. */
#define USUAL_RATES 6
static const uint64_t rates_hz[TIMER_RATES] = {
	19200000, 12500000, 12000000, 24000000, 25000000, 38400000,
	9600000,  6250000,  6000000,  4800000,	3125000,  2400000,
};

static bool is_on_grid(uint64_t hz, int64_t ns)
{
	uint64_t rest = (uint64_t)(ns % NS_PER_S) * hz % NS_PER_S;

	/* Ticks are truncated to nanoseconds, so the next tick is at most one away. */
	return !rest || NS_PER_S - rest <= hz;
}

struct timer timer_infer(const int64_t *durations_ns, size_t count)
{
	struct timer timer = { .whole_us = true };

	for (size_t i = 0; i < count; i++)
		timer.whole_us &= durations_ns[i] % NS_PER_US == 0;
	for (size_t rate = 0; rate < TIMER_RATES && !timer.whole_us; rate++) {
		size_t fitting = 0;

		for (size_t i = 0; i < count; i++)
			fitting += is_on_grid(rates_hz[rate], durations_ns[i]);
		if ((double)fitting >= GRID_SHARE * (double)count)
			timer.rates |= 1U << rate;
	}
	timer.round_samples = count && timer.whole_us;
	timer.has_grid = timer.rates;
	if (!timer.has_grid)
		timer.rates = (1U << USUAL_RATES) - 1;
	return timer;
}

void timer_free(struct timer *timer)
{
	for (size_t rate = 0; rate < TIMER_RATES; rate++)
		vec_free(&timer->torn[rate]);
}

bool timer_fits_no_rate(const struct timer *timer, int64_t duration_ns)
{
	for (size_t rate = 0; rate < TIMER_RATES; rate++)
		if (timer->rates >> rate & 1 && is_on_grid(rates_hz[rate], duration_ns))
			return false;
	return timer->has_grid || (timer->round_samples && !timer->whole_us);
}

bool timer_is_off_grid(const struct timer *timer, int64_t duration_ns)
{
	return timer->has_grid && timer_fits_no_rate(timer, duration_ns);
}

static int64_t counter_wrap_ns(uint64_t hz)
{
	return (int64_t)(((uint64_t)NS_PER_S << 32) / hz);
}

/* Up to 2026-02, unitrace multiplied ticks by 10^9 in 64 bits, which wraps too. */
static int64_t product_wrap_ns(uint64_t hz)
{
	return (int64_t)(UINT64_MAX / hz);
}

int64_t timer_wraps_ns(const struct timer *timer, int64_t ns, int64_t below_ns, int64_t above_ns,
		       int64_t most)
{
	for (size_t i = 0; i < 2 * TIMER_RATES; i++) {
		int64_t period_ns = (i % 2 ? product_wrap_ns : counter_wrap_ns)(rates_hz[i / 2]);
		int64_t wraps = add_saturating(ns, below_ns) / period_ns;

		if (timer->rates >> i / 2 & 1 && wraps >= 1 && wraps <= most &&
		    ns - wraps * period_ns <= above_ns)
			return wraps * period_ns;
	}
	return 0;
}

/* What a missing high half adds to the product of the ticks and 10^9. */
static uint64_t torn_offset(uint64_t high_half)
{
	return -(high_half << 32) * NS_PER_S;
}

static const keyed_vec *torn_offsets(struct timer *timer, size_t rate)
{
	keyed_vec *offsets = &timer->torn[rate];
	uint64_t hz = rates_hz[rate];

	if (!offsets->count) {
		for (uint32_t high = 1; high <= LONGEST_UPTIME_NS / counter_wrap_ns(hz); high++)
			keyed_add(offsets, (int64_t)(torn_offset(high) / hz), high);
		keyed_sort(offsets);
	}
	return offsets;
}

/* The true duration if the high half was @high_half, or -1 if no whole ticks give @recorded_ns. */
static int64_t exact_duration_ns(uint64_t hz, uint64_t high_half, int64_t recorded_ns)
{
	uint64_t offset = torn_offset(high_half), product = (uint64_t)recorded_ns * hz;
	uint64_t ticks = product > offset ? (product - offset - 1) / NS_PER_S + 1 : 0;

	if ((offset + ticks * NS_PER_S) / hz != (uint64_t)recorded_ns)
		return -1;
	return (int64_t)(ticks * NS_PER_S / hz);
}

static void decode_at_rate(struct timer *timer, size_t rate, int64_t recorded_ns, int64_t limit_ns,
			   struct torn_end *best)
{
	uint64_t hz = rates_hz[rate];
	const keyed_vec *offsets = torn_offsets(timer, rate);
	int64_t cut_ns = timer->whole_us ? NS_PER_US - 1 : 0;

	for (size_t i = keyed_search(offsets, recorded_ns - limit_ns);
	     i < offsets->count && offsets->at[i].key <= recorded_ns + cut_ns; i++) {
		struct keyed high = offsets->at[i];
		int64_t true_ns = timer->whole_us ? max_i64(recorded_ns - high.key + cut_ns / 2, 0)
						  : exact_duration_ns(hz, high.index, recorded_ns);
		/* The share of all values that this high half or a lower one explains as shorter.
		 */
		double chance = high.index * (double)(true_ns + NS_PER_US) /
				(double)product_wrap_ns(hz) *
				(timer->whole_us ? 1 : (double)hz / NS_PER_S);

		if (true_ns >= 0 && chance < best->chance)
			*best = (struct torn_end){ true_ns, high.index * counter_wrap_ns(hz),
						   counter_wrap_ns(hz), chance,
						   !timer->whole_us &&
							   is_on_grid(hz, recorded_ns) };
	}
}

bool timer_decode_torn(struct timer *timer, int64_t recorded_ns, int64_t limit_ns,
		       struct torn_end *best)
{
	best->chance = INFINITY;
	for (size_t rate = 0; rate < TIMER_RATES; rate++)
		if (timer->rates >> rate & 1 && recorded_ns > 0 && limit_ns >= 0 &&
		    recorded_ns <= product_wrap_ns(rates_hz[rate]))
			decode_at_rate(timer, rate, recorded_ns, min_i64(limit_ns, LONGEST_TORN_NS),
				       best);
	return isfinite(best->chance);
}
