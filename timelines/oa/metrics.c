#include "timelines/oa/metrics.h"

#include "base/units.h"

/* Counters are not all latched in the same clock, so a percentage may come out a little over. */
#define MOST_PERCENT 102
/* Several times what any GPU reaches. */
#define MOST_HZ 2e10
#define PIXELS_PER_QUAD 4

const struct oa_metric_kind oa_metric_kinds[OA_FREQUENCY + 1] = {
	[OA_CLOCKS] = { "GpuCoreClocks", "clocks", OA_CLOCKS },
	[OA_BUSY] = { "GpuBusy", "%", OA_BUSY },
	[OA_ACTIVE] = { "EuActive", "%", OA_ACTIVE },
	[OA_STALL] = { "EuStall", "%", OA_STALL },
	[OA_VS_THREADS] = { "VsThreads", "threads", OA_VS_THREADS },
	[OA_CS_THREADS] = { "CsThreads", "threads", OA_CS_THREADS },
	[OA_PS_THREADS] = { "PsThreads", "threads", OA_PS_THREADS },
	[OA_PIXEL_QUADS] = { "RasterizedPixels", "pixels", OA_PIXEL_QUADS },
	[OA_TICKS] = { "GpuTime", "ns", OA_TICKS },
	[OA_FREQUENCY] = { "AvgGpuCoreFrequency", "Hz", OA_CLOCKS },
};

/* @deltas has one for each quantity, in the units of oa_sample.sums. */
static void add_deltas(struct oa_usage *usage, const struct oa_recording *recording, double *deltas)
{
	const struct oa_device *device = &recording->device;

	deltas[OA_TICKS] = deltas[OA_TICKS] * NS_PER_S / recording->tick_hz;
	for (size_t quantity = 0; quantity < OA_QUANTITY_COUNT; quantity++) {
		bool per_eu = oa_is_per_eu(quantity);

		if ((quantity < OA_COUNTED && !device->terms[quantity].count) ||
		    (per_eu && !device->eu_count))
			continue;
		usage->sums[quantity] +=
			per_eu ? deltas[quantity] / device->eu_count : deltas[quantity];
		usage->clocks[quantity] += deltas[OA_CLOCKS];
		usage->known |= 1U << quantity;
	}
	if (device->terms[OA_CLOCKS].count)
		usage->clocked_ns += deltas[OA_TICKS];
}

static void add_fraction(double *deltas, const struct oa_sample *from, const struct oa_sample *to,
			 double fraction)
{
	for (size_t quantity = 0; quantity < OA_QUANTITY_COUNT; quantity++)
		deltas[quantity] += fraction * (double)(to->sums[quantity] - from->sums[quantity]);
}

void oa_usage_add_samples(struct oa_usage *usage, const struct oa_recording *recording,
			  const struct oa_sample *from, const struct oa_sample *to)
{
	double deltas[OA_QUANTITY_COUNT] = { 0 };

	add_fraction(deltas, from, to, 1);
	add_deltas(usage, recording, deltas);
}

/* The last sample at or before @time_ns, or else the first. */
static const struct oa_sample *sample_at(const struct oa_recording *recording, int64_t time_ns)
{
	size_t after = vec_lower_bound(&recording->samples, time_ns, add_saturating(time_ns, 1));

	return &recording->samples.at[after ? after - 1 : 0];
}

int64_t oa_sample_spacing_ns(const struct oa_recording *recording, int64_t time_ns)
{
	const struct oa_sample *sample = sample_at(recording, time_ns);

	return time_ns < sample->time_ns || sample == vec_last(&recording->samples)
		       ? 0
		       : sample[1].time_ns - sample->time_ns;
}

/* Adds @sign times the part of the step after @sample that lies before @time_ns. */
static void add_part(double *deltas, const struct oa_sample *sample, int64_t time_ns, int sign)
{
	if (time_ns > sample->time_ns)
		add_fraction(deltas, sample, sample + 1,
			     sign * (double)(time_ns - sample->time_ns) /
				     (double)(sample[1].time_ns - sample->time_ns));
}

void oa_usage_add_time(struct oa_usage *usage, const struct oa_recording *recording,
		       int64_t start_ns, int64_t end_ns)
{
	double deltas[OA_QUANTITY_COUNT] = { 0 };
	const struct oa_sample *from, *to;

	start_ns = max_i64(start_ns, recording->samples.at[0].time_ns);
	end_ns = min_i64(end_ns, vec_last(&recording->samples)->time_ns);
	if (start_ns >= end_ns)
		return;
	from = sample_at(recording, start_ns);
	to = sample_at(recording, end_ns);
	add_fraction(deltas, from, to, 1);
	add_part(deltas, to, end_ns, 1);
	add_part(deltas, from, start_ns, -1);
	add_deltas(usage, recording, deltas);
}

double oa_metric(const struct oa_usage *usage, unsigned int metric)
{
	double value;

	if (!oa_usage_has(usage, metric))
		return NAN;
	switch (metric) {
	case OA_FREQUENCY:
		value = floor(usage->sums[OA_CLOCKS] * NS_PER_S / floor(usage->clocked_ns));
		return value <= MOST_HZ ? value : NAN;
	case OA_BUSY:
	case OA_ACTIVE:
	case OA_STALL:
		/* Asleep, the GPU counts no clocks. */
		value = usage->sums[metric] > 0 ? 100 * usage->sums[metric] / usage->clocks[metric]
						: 0;
		return value <= MOST_PERCENT ? fmin(value, 100) : NAN;
	case OA_PIXEL_QUADS:
		return round(usage->sums[metric] * PIXELS_PER_QUAD);
	case OA_TICKS:
		return floor(usage->sums[metric]);
	default:
		return round(usage->sums[metric]);
	}
}
