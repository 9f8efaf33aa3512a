#include "timelines/oa/sampler.h"

#define REASON_CONTEXT_SWITCH (UINT32_C(1) << 22)
/* From Gen12 on. Such a report has a marker in place of its context id. */
#define REASON_MMIO_TRIGGER (UINT32_C(1) << 25)

/* Drops every other sample that bounds no span. */
static void thin_samples(struct oa_sampler *sampler)
{
	struct oa_recording *recording = &sampler->recording;
	size_t kept = 0, inner = 0;

	vec_for_each(sample, &recording->samples)
		if (sample->flags & OA_SAMPLE_BOUNDARY || inner++ % 2)
			recording->samples.at[kept++] = *sample;
	recording->samples.count = kept;
	sampler->inner_samples = inner / 2;
	sampler->thinning++;
}

/* Makes a sample of the latest report, unless it is one, and gives it @flags. */
static void keep_sample(struct oa_sampler *sampler, uint32_t flags)
{
	struct oa_recording *recording = &sampler->recording;

	if (!sampler->sampled) {
		struct oa_sample *added;

		if (sampler->inner_samples >= OA_MOST_INNER_SAMPLES)
			thin_samples(sampler);
		added = vec_push(&recording->samples);
		*added = (struct oa_sample){ .timestamp = sampler->timestamp,
					     .anchor = recording->anchors.count - 1,
					     .context = sampler->context };
		for (size_t quantity = 0; quantity < OA_COUNTED; quantity++) {
			const struct oa_terms *terms = &recording->device.terms[quantity];

			for (size_t i = 0; i < terms->count; i++)
				added->sums[quantity] += recording->totals[terms->first + i];
		}
		sampler->inner_samples += !flags;
		sampler->unsampled = 0;
		sampler->sampled = true;
	}
	if (flags && sampler->span_uncertain) {
		flags |= OA_SAMPLE_UNCERTAIN;
		sampler->span_uncertain = false;
	}
	vec_last(&recording->samples)->flags |= flags;
}

void oa_sampler_stop(struct oa_sampler *sampler)
{
	if (sampler->has_previous)
		keep_sample(sampler, OA_SAMPLE_BOUNDARY | OA_SAMPLE_GAP);
	sampler->has_previous = false;
}

void oa_sampler_lost_reports(struct oa_sampler *sampler)
{
	sampler->span_uncertain = sampler->has_previous;
	sampler->context_in_doubt = true;
}

/* Reports that came before the first correlation, as in a ring dump, are anchored to it now. */
void oa_sampler_correlated(struct oa_sampler *sampler)
{
	struct oa_recording *recording = &sampler->recording;

	if (sampler->anchored_correlations || !recording->anchors.count)
		return;
	recording->anchors.at[0] =
		(struct oa_anchor){ sampler->timestamp, recording->correlations.at[0].ticks };
	sampler->anchored_correlations = 1;
}

/* The first report after a correlation is anchored to it; those that follow count on from there. */
static void anchor_report(struct oa_sampler *sampler)
{
	struct oa_recording *recording = &sampler->recording;
	size_t count = recording->correlations.count;

	if (recording->anchors.count && count == sampler->anchored_correlations)
		return;
	*vec_push(&recording->anchors) = (struct oa_anchor){
		sampler->timestamp,
		count ? vec_last(&recording->correlations)->ticks : 0,
	};
	sampler->anchored_correlations = count;
}

/* The context that runs from @report on. @latest is the report before it. */
static uint32_t context_of(struct oa_sampler *sampler, const char *latest, const char *report)
{
	const struct oa_device *device = &sampler->recording.device;
	enum oa_context_rule rule = device->platform->context_rule;
	uint32_t flags = load_le32(report), id = load_le32(report + device->layout->context_at);
	bool valid = flags >> device->platform->valid_bit & 1;
	bool is_switch = flags & REASON_CONTEXT_SWITCH;

	if (rule == OA_CONTEXT_NEVER || !device->layout->context_at)
		return OA_IDLE;
	if (rule == OA_CONTEXT_EVERY_REPORT)
		return valid ? id : OA_IDLE;
	if (flags & REASON_MMIO_TRIGGER && !is_switch)
		return sampler->context;
	sampler->valid_bit_in_all |= rule == OA_CONTEXT_AS_SEEN && valid && !is_switch;
	if (is_switch || sampler->valid_bit_in_all) {
		sampler->context_in_doubt = false;
		return valid ? id : OA_IDLE;
	}
	if (!sampler->context_in_doubt)
		return sampler->context;
	sampler->context_in_doubt = false;
	/* An idle GPU leaves the last id in place, so only a new one shows a switch. */
	return sampler->has_previous && id == load_le32(latest + device->layout->context_at)
		       ? sampler->context
		       : id;
}

/* From the latest report's timestamp to that of @report, the shorter way round. */
static int64_t timestamp_step(const struct oa_sampler *sampler, const char *report)
{
	const struct oa_layout *layout = sampler->recording.device.layout;
	unsigned int unused_bits = 64 - layout->timestamp_bits;

	return (int64_t)((load_le64(report + layout->timestamp_at) - sampler->timestamp)
			 << unused_bits) >>
	       unused_bits;
}

static void take_report(struct oa_sampler *sampler, const char *latest, const char *report)
{
	struct oa_recording *recording = &sampler->recording;
	int64_t step = timestamp_step(sampler, report);
	uint32_t before = sampler->context;
	bool makes_step;

	if (step < 0 && sampler->has_previous) {
		sampler->backward_steps++;
		oa_sampler_stop(sampler);
	}
	makes_step = sampler->has_previous;
	if (makes_step) {
		oa_add_deltas(recording->device.layout, latest, report, recording->totals);
		sampler->steps++;
		sampler->long_steps += (uint64_t)step > sampler->safe_step;
	} else {
		sampler->context = OA_IDLE;
		sampler->context_in_doubt = true;
	}
	/* The high bit leaves room below for a step backwards. */
	sampler->timestamp += (uint64_t)step + (recording->anchors.count ? 0 : UINT64_C(1) << 62);
	anchor_report(sampler);
	sampler->context = context_of(sampler, latest, report);
	sampler->has_previous = true;
	sampler->sampled = false;
	if (!makes_step && !(load_le32(report) & REASON_CONTEXT_SWITCH))
		keep_sample(sampler, OA_SAMPLE_BOUNDARY);
	else if (!makes_step || sampler->context != before)
		keep_sample(sampler, OA_SAMPLE_BOUNDARY | OA_SAMPLE_SWITCH);
	else if (++sampler->unsampled >> sampler->thinning)
		keep_sample(sampler, 0);
}

void oa_sampler_add(struct oa_sampler *sampler, const char *reports, size_t count, size_t stride)
{
	size_t bytes = sampler->recording.device.layout->bytes;
	const char *latest = sampler->report;

	for (const char *report = reports; count--; latest = report, report += stride) {
		if (sampler->has_previous && !memcmp(latest, report, bytes))
			sampler->repeats++;
		else
			take_report(sampler, latest, report);
	}
	memmove(sampler->report, latest, bytes);
}

static size_t length_without_zeros(const char *bytes, size_t length)
{
	while (length && !bytes[length - 1])
		length--;
	return length;
}

bool oa_sampler_is_cut(const struct oa_sampler *sampler, const char *report)
{
	size_t bytes = sampler->recording.device.layout->bytes;

	return length_without_zeros(report, bytes) < length_without_zeros(sampler->report, bytes);
}
