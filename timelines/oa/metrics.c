#include "timelines/oa/metrics.h"

#include "base/units.h"

/* Counters are not all latched in the same clock, so a share may come out a little over. */
#define MOST_PERCENT 102
/* Several times what any GPU reaches. */
#define MOST_HZ 2e10
#define PIXELS_PER_QUAD 4

const char *const oa_metric_names[OA_FREQUENCY + 1] = {
	[OA_CLOCKS] = "GpuCoreClocks", [OA_BUSY] = "GpuBusy",
	[OA_ACTIVE] = "EuActive",      [OA_STALL] = "EuStall",
	[OA_VS_THREADS] = "VsThreads", [OA_CS_THREADS] = "CsThreads",
	[OA_PS_THREADS] = "PsThreads", [OA_PIXEL_QUADS] = "RasterizedPixels",
	[OA_TICKS] = "GpuTime",	       [OA_FREQUENCY] = "AvgGpuCoreFrequency",
};

/* Adds the amounts @steps, which are in the units of samples. */
static void add_steps(struct oa_usage *usage, const struct oa_recording *recording, double *steps)
{
	const struct oa_device *device = &recording->device;

	steps[OA_TICKS] = steps[OA_TICKS] * NS_PER_S / recording->tick_hz;
	for (size_t quantity = 0; quantity < OA_QUANTITY_COUNT; quantity++) {
		bool per_eu = quantity == OA_ACTIVE || quantity == OA_STALL;

		if ((quantity < OA_COUNTED && !device->terms[quantity].count) ||
		    (per_eu && !device->eu_count))
			continue;
		usage->sums[quantity] +=
			per_eu ? steps[quantity] / device->eu_count : steps[quantity];
		usage->clocks[quantity] += steps[OA_CLOCKS];
		usage->known |= 1U << quantity;
	}
	if (device->terms[OA_CLOCKS].count)
		usage->clocked_ns += steps[OA_TICKS];
}

static void add_share(double *steps, const struct oa_sample *from, const struct oa_sample *to,
		      double share)
{
	for (size_t quantity = 0; quantity < OA_QUANTITY_COUNT; quantity++)
		steps[quantity] += share * (double)(to->sums[quantity] - from->sums[quantity]);
}

void oa_usage_add_samples(struct oa_usage *usage, const struct oa_recording *recording,
			  const struct oa_sample *from, const struct oa_sample *to)
{
	double steps[OA_QUANTITY_COUNT] = { 0 };

	add_share(steps, from, to, 1);
	add_steps(usage, recording, steps);
}

/* The last sample at or before @time_ns, which must lie within the recording. */
static const struct oa_sample *sample_at(const struct oa_recording *recording, int64_t time_ns)
{
	const struct oa_sample *sample = recording->samples.at;

	for (size_t count = recording->samples.count; count > 1; count -= count / 2)
		if (sample[count / 2].time_ns <= time_ns)
			sample += count / 2;
	return sample;
}

int64_t oa_sample_spacing_ns(const struct oa_recording *recording, int64_t time_ns)
{
	const struct oa_sample *sample = sample_at(recording, time_ns);

	return time_ns < sample->time_ns || sample == vec_last(&recording->samples)
		       ? 0
		       : sample[1].time_ns - sample->time_ns;
}

/* Adds @sign times the part of the step after @sample that lies before @time_ns. */
static void add_part(double *steps, const struct oa_sample *sample, int64_t time_ns, int sign)
{
	if (time_ns > sample->time_ns)
		add_share(steps, sample, sample + 1,
			  sign * (double)(time_ns - sample->time_ns) /
				  (double)(sample[1].time_ns - sample->time_ns));
}

void oa_usage_add_time(struct oa_usage *usage, const struct oa_recording *recording,
		       int64_t start_ns, int64_t end_ns)
{
	double steps[OA_QUANTITY_COUNT] = { 0 };
	const struct oa_sample *from, *to;

	start_ns = max_i64(start_ns, recording->samples.at[0].time_ns);
	end_ns = min_i64(end_ns, vec_last(&recording->samples)->time_ns);
	if (start_ns >= end_ns)
		return;
	from = sample_at(recording, start_ns);
	to = sample_at(recording, end_ns);
	add_share(steps, from, to, 1);
	add_part(steps, to, end_ns, 1);
	add_part(steps, from, start_ns, -1);
	add_steps(usage, recording, steps);
}

double oa_metric(const struct oa_usage *usage, unsigned int metric)
{
	double value;

	if (!(usage->known >> (metric == OA_FREQUENCY ? OA_CLOCKS : metric) & 1))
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
