/* Places OA reports on the CPU's clock, by way of the recording's correlations. */
#include "base/units.h"
#include "timelines/oa/recording.h"

#define CORRELATION_WRAP (INT64_C(1) << 36)
/* Keeps sums of times and ticks from overflowing. */
#define MOST_CLOCK_VALUE (INT64_C(1) << 62)
/* The device record's rate is that of the correlations, doubled up to this many times. */
#define MOST_SHIFT 3
/* How far apart the two readings of one correlation may be. */
#define JITTER_NS 1e6

static double header_ns(const struct oa_recording *recording, int64_t ticks)
{
	return (double)ticks * NS_PER_S / (double)recording->device.header_hz;
}

bool oa_add_correlation(struct oa_recording *recording, uint64_t cpu_ns, uint64_t ticks)
{
	struct oa_correlation added = { (int64_t)cpu_ns, (int64_t)(ticks % CORRELATION_WRAP) };

	if (cpu_ns >= MOST_CLOCK_VALUE)
		return false;
	if (recording->correlations.count) {
		const struct oa_correlation *last = vec_last(&recording->correlations);
		int64_t step = (added.ticks - last->ticks) & (CORRELATION_WRAP - 1);
		double step_ns = (double)(added.cpu_ns - last->cpu_ns);

		if (step_ns < header_ns(recording, step) / 2 - JITTER_NS ||
		    step_ns > header_ns(recording, step) * (2 << MOST_SHIFT) + JITTER_NS ||
		    last->ticks >= MOST_CLOCK_VALUE)
			return false;
		/* The correlation agrees with the last, but follows it too soon to add anything. */
		if (!step || step_ns <= 0)
			return true;
		added.ticks = last->ticks + step;
	}
	*vec_push(&recording->correlations) = added;
	return true;
}

/* Sets the tick rate, and returns by how many bits timestamps count faster than ticks. */
static unsigned int measure_rate(struct oa_recording *recording)
{
	const struct oa_device *device = &recording->device;
	const struct oa_correlation *first = recording->correlations.at;
	unsigned int shift = device->platform->timestamp_shift;

	recording->tick_hz = (double)(oa_device_timestamp_hz(device) >> shift);
	if (recording->correlations.count > 1) {
		const struct oa_correlation *last = vec_last(&recording->correlations);
		double ratio = (double)(last->cpu_ns - first->cpu_ns) /
			       header_ns(recording, last->ticks - first->ticks);
		int measured = (int)clamp_i64(llround(log2(ratio)), 0, MOST_SHIFT);

		recording->tick_hz = ldexp((double)device->header_hz, -measured);
		shift = measured ? (unsigned int)measured : shift;
	}
	return shift;
}

/* Of the ticks that the anchor's timestamp may stand for, the nearest to its correlation. */
static int64_t ticks_of(const struct oa_recording *recording, const struct oa_sample *sample,
			unsigned int shift)
{
	const struct oa_anchor *anchor = &recording->anchors.at[sample->anchor];
	unsigned int unused_bits = 64 - recording->device.layout->timestamp_bits + shift;
	uint64_t anchored = anchor->timestamp >> shift;
	int64_t ahead =
		(int64_t)((anchored - (uint64_t)anchor->ticks) << unused_bits) >> unused_bits;

	return add_saturating(anchor->ticks + ahead,
			      (int64_t)((sample->timestamp >> shift) - anchored));
}

/* On the line through the two correlations around @ticks, or else through the nearest two. */
static int64_t cpu_ns_at(const struct oa_recording *recording, int64_t ticks, size_t *pair)
{
	const struct oa_correlation *all = recording->correlations.at;
	size_t count = recording->correlations.count;
	double ns_per_tick = NS_PER_S / recording->tick_hz, since_ns;
	struct oa_correlation from = { 0 };

	while (*pair + 2 < count && all[*pair + 1].ticks <= ticks)
		++*pair;
	if (count)
		from = all[*pair];
	if (count > 1)
		ns_per_tick = (double)(all[*pair + 1].cpu_ns - from.cpu_ns) /
			      (double)(all[*pair + 1].ticks - from.ticks);
	since_ns = (double)sub_saturating(ticks, from.ticks) * ns_per_tick;
	return from.cpu_ns + (int64_t)floor(fmax(-0x1p61, fmin(since_ns, 0x1p61)));
}

void oa_place_samples(struct oa_recording *recording)
{
	unsigned int shift = measure_rate(recording);
	size_t pair = 0;

	vec_for_each(sample, &recording->samples) {
		const struct oa_sample *before;

		sample->time_ns = cpu_ns_at(recording, ticks_of(recording, sample, shift), &pair);
		if (sample == recording->samples.at)
			continue;
		before = sample - 1;
		sample->time_ns = max_i64(sample->time_ns, before->time_ns);
		sample->sums[OA_TICKS] = before->sums[OA_TICKS];
		sample->sums[OA_CONTEXT_NS] = before->sums[OA_CONTEXT_NS];
		if (before->flags & OA_SAMPLE_GAP)
			continue;
		sample->sums[OA_TICKS] +=
			(sample->timestamp >> shift) - (before->timestamp >> shift);
		if (before->context != OA_IDLE)
			sample->sums[OA_CONTEXT_NS] +=
				(uint64_t)(sample->time_ns - before->time_ns);
	}
}
