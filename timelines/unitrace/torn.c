#include "timelines/unitrace/torn.h"

#include <math.h>

#include "base/map.h"
#include "base/units.h"
#include "store/table.h"

#define LONGEST_UPTIME_NS (NS_PER_S * 60 * 60 * 24 * 45)
/* Beyond this a duration fits many high halves, and a match means nothing. */
#define LONGEST_TORN_NS (20 * NS_PER_S)
/* A decoding is believed if chance would give it less often than this. */
#define MOST_CHANCE 0.002
/* How much rarer it must be if nothing else speaks against the recorded duration. */
#define UNCONTRADICTED_FACTOR 100

/* What a missing high half adds to the product of the ticks and 10^9. */
static uint64_t product_offset(uint64_t high_half)
{
	return -(high_half << 32) * NS_PER_S;
}

/* The true duration if the high half was @high_half, or -1 if no whole ticks give @recorded_ns. */
static int64_t exact_duration_ns(uint64_t hz, uint64_t high_half, int64_t recorded_ns)
{
	uint64_t offset = product_offset(high_half), product = (uint64_t)recorded_ns * hz;
	uint64_t ticks = product > offset ? (product - offset - 1) / NS_PER_S + 1 : 0;

	if ((offset + ticks * NS_PER_S) / hz != (uint64_t)recorded_ns)
		return -1;
	return (int64_t)(ticks * NS_PER_S / hz);
}

/* @halves has each high half, keyed by the nanoseconds that its loss adds. */
static void try_halves(uint64_t hz, bool whole_us, const keyed_vec *halves, struct torn_end *end)
{
	int64_t cut_ns = whole_us ? NS_PER_US - 1 : 0, wrap_ns = timer_counter_wrap_ns(hz);
	int64_t limit_ns =
		min_i64(clamp_i64(end->limit_ns, 0, LONGEST_TORN_NS), end->recorded_ns / 2);

	if (end->recorded_ns > timer_product_wrap_ns(hz) ||
	    (!end->is_impossible && (whole_us || timer_is_whole_ticks(hz, end->recorded_ns))))
		return;
	for (size_t i = keyed_search(halves, end->recorded_ns - limit_ns);
	     i < halves->count && halves->at[i].key <= end->recorded_ns + cut_ns; i++) {
		struct keyed half = halves->at[i];
		int64_t true_ns = whole_us ? max_i64(end->recorded_ns - half.key + cut_ns / 2, 0)
					   : exact_duration_ns(hz, half.index, end->recorded_ns);
		/* The share of all values that a half up to this one explains as shorter. */
		double chance = half.index * (double)(true_ns + NS_PER_US) /
				(double)timer_product_wrap_ns(hz) *
				(whole_us ? 1 : (double)hz / NS_PER_S) *
				(end->is_impossible ? 1 : UNCONTRADICTED_FACTOR);

		if (true_ns >= 0 && chance < end->chance) {
			end->duration_ns = true_ns;
			end->origin_ns = sub_saturating(end->start_ns, half.index * wrap_ns);
			end->wrap_ns = wrap_ns;
			end->chance = chance;
		}
	}
}

static void try_rate(uint64_t hz, bool whole_us, struct torn_end *ends, size_t count)
{
	keyed_vec halves = { 0 };

	for (uint32_t half = 1; half <= LONGEST_UPTIME_NS / timer_counter_wrap_ns(hz); half++)
		keyed_add(&halves, (int64_t)(product_offset(half) / hz), half);
	keyed_sort(&halves);
	for (size_t i = 0; i < count; i++)
		try_halves(hz, whole_us, &halves, &ends[i]);
	vec_free(&halves);
}

static bool share_origin(const struct torn_end *a, const struct torn_end *b)
{
	return a->duration_ns != UNKNOWN &&
	       llabs(sub_saturating(a->origin_ns, b->origin_ns)) <= a->wrap_ns + NS_PER_S;
}

/* The likeliest decoding on each device names its counter's origin, and the rest must share it. */
static void require_agreement(struct torn_end *ends, size_t count)
{
	struct map likeliest = { 0 };
	size_t unexplained = 0;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++) {
		uint32_t *best = map_put(&likeliest, ends[i].device);

		if (*best == NONE || ends[i].chance < ends[*best].chance)
			*best = i;
	}
	for (struct torn_end *end = ends; end < ends + count; end++) {
		if (!share_origin(end, &ends[map_get(&likeliest, end->device)])) {
			end->duration_ns = UNKNOWN;
			unexplained++;
		}
	}
	/* Each value that stays unexplained was another try at a chance match. */
	for (struct torn_end *end = ends; end < ends + count; end++)
		if (ends[map_get(&likeliest, end->device)].chance * (double)(unexplained + 1) >=
		    MOST_CHANCE)
			end->duration_ns = UNKNOWN;
	map_free(&likeliest);
}

void torn_decode(const struct timer *timer, struct torn_end *ends, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		ends[i].duration_ns = UNKNOWN;
		ends[i].chance = INFINITY;
	}
	for (size_t rate = 0; count && rate < TIMER_RATES; rate++)
		if (timer->rates >> rate & 1)
			try_rate(timer_rates_hz[rate], timer->whole_us, ends, count);
	require_agreement(ends, count);
}
