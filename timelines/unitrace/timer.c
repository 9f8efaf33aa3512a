#include "timelines/unitrace/timer.h"

#include "base/units.h"

#define GRID_SHARE 0.8

/* The rates that parts are known to use come first, then a crystal's other divisions. */
#define USUAL_RATES 6
const uint64_t timer_rates_hz[TIMER_RATES] = {
	19200000, 12500000, 12000000, 24000000, 25000000, 38400000,
	9600000,  6250000,  6000000,  4800000,	3125000,  2400000,
};

bool timer_is_whole_ticks(uint64_t hz, int64_t ns)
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
			fitting += timer_is_whole_ticks(timer_rates_hz[rate], durations_ns[i]);
		if ((double)fitting >= GRID_SHARE * (double)count)
			timer.rates |= 1U << rate;
	}
	timer.has_grid = timer.rates;
	if (!timer.has_grid)
		timer.rates = (1U << USUAL_RATES) - 1;
	return timer;
}

bool timer_is_off_grid(const struct timer *timer, int64_t duration_ns)
{
	for (size_t rate = 0; rate < TIMER_RATES; rate++)
		if (timer->rates >> rate & 1 &&
		    timer_is_whole_ticks(timer_rates_hz[rate], duration_ns))
			return false;
	return timer->has_grid;
}

int64_t timer_counter_wrap_ns(uint64_t hz)
{
	return (int64_t)(((uint64_t)NS_PER_S << 32) / hz);
}

int64_t timer_product_wrap_ns(uint64_t hz)
{
	return (int64_t)(UINT64_MAX / hz);
}

int64_t timer_wraps_ns(const struct timer *timer, int64_t ns, int64_t below_ns, int64_t above_ns,
		       int64_t most)
{
	for (size_t i = 0; i < 2 * TIMER_RATES; i++) {
		int64_t period_ns = (i % 2 ? timer_product_wrap_ns
					   : timer_counter_wrap_ns)(timer_rates_hz[i / 2]);
		int64_t wraps = add_saturating(ns, below_ns) / period_ns;

		if (timer->rates >> i / 2 & 1 && wraps >= 1 && wraps <= most &&
		    ns - wraps * period_ns <= above_ns)
			return wraps * period_ns;
	}
	return 0;
}
