#include "timelines/mesa/rate.h"

#include <math.h>

#include "base/sort.h"
#include "base/units.h"

#define MOST_LENGTHS 10000
#define MOST_TICKS (UINT64_C(1) << 35)
/* A tick lasts from 1 ns to 1 us. Real ones last 26 to 84 ns. */
#define MOST_NS_PER_TICK 1000
/* Timestamp clocks run at multiples of this. */
#define ROUND_HZ 1e5

void mesa_add_length(mesa_lengths *lengths, uint64_t ticks, uint64_t ns)
{
	if (lengths->count < MOST_LENGTHS && ticks && ticks < MOST_TICKS && ns >= ticks &&
	    ns <= ticks * MOST_NS_PER_TICK)
		*vec_push(lengths) = (struct mesa_length){ (int64_t)ticks, (int64_t)ns };
}

static double hz_of(double ticks, double ns)
{
	return ticks * NS_PER_S / ns;
}

static struct mesa_length median_by_rate(const mesa_lengths *lengths)
{
	keyed_vec order = { 0 };
	struct mesa_length median;

	vec_for_each(length, lengths)
		keyed_add(&order, (int64_t)hz_of((double)length->ticks, (double)length->ns),
			  length - lengths->at);
	keyed_sort(&order);
	median = lengths->at[order.at[(order.count - 1) / 2].index];
	vec_free(&order);
	return median;
}

double mesa_tick_hz(const mesa_lengths *lengths)
{
	double ticks = 0, ns = 0, count = 0, hz, round_hz;
	struct mesa_length median;

	if (!lengths->count)
		return 0;
	median = median_by_rate(lengths);
	vec_for_each(length, lengths) {
		double times = (double)length->ticks / (double)median.ticks;

		/* Both may be a nanosecond short. A greater difference is a damaged row. */
		if (fabs(times * (double)median.ns - (double)length->ns) > times + 1)
			continue;
		ticks += (double)length->ticks;
		ns += (double)length->ns + 0.5;
		count++;
	}
	hz = hz_of(ticks, ns);
	round_hz = round(hz / ROUND_HZ) * ROUND_HZ;
	return fabs(round_hz - hz) <= hz * count / ns ? round_hz : hz;
}
