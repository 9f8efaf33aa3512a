/*
 * Follows an OA recording from report to report: sums every step of every counter, tracks the
 * running context, and keeps some of the reports as samples.
 */
#pragma once

#include "timelines/oa/recording.h"

/* Besides the ends of spans, about this many samples are kept at most. */
#define OA_MOST_INNER_SAMPLES ((size_t)1 << 16)

/* A zeroed one is at the start of a recording. */
struct oa_sampler {
	struct oa_recording recording;
	uint64_t safe_step;		  /* from oa_device_safe_step() */
	char report[OA_MAX_REPORT_BYTES]; /* the latest */
	bool has_previous;		  /* the next report makes a step with that one */
	bool sampled;			  /* the latest report is the newest sample */
	uint64_t timestamp;		  /* of the latest report, as in struct oa_sample */
	uint32_t context;
	bool valid_bit_in_all;	      /* a report that is no context switch had the valid bit */
	bool context_in_doubt;	      /* a switch may have gone unreported */
	bool span_uncertain;	      /* reports were lost since the running span began */
	size_t anchored_correlations; /* how many correlations there were at the newest anchor */
	unsigned int thinning;	      /* one report in 2^thinning is kept */
	size_t unsampled;	      /* reports since the newest sample */
	size_t inner_samples;	      /* samples that bound no span */

	int64_t steps;
	int64_t repeats;
	int64_t long_steps;
	int64_t backward_steps;
};

/* Takes @count reports that lie @stride bytes apart. */
void oa_sampler_add(struct oa_sampler *sampler, const char *reports, size_t count, size_t stride);

/* Whether @report, which zeros follow, ends in more zeros than the latest: it was cut. */
bool oa_sampler_is_cut(const struct oa_sampler *sampler, const char *report);

/* Call after adding a correlation to the recording. */
void oa_sampler_correlated(struct oa_sampler *sampler);

/* Some reports are missing here, but the counters ran on. */
void oa_sampler_lost_reports(struct oa_sampler *sampler);

/* Ends the running span, and takes no step to the next report. */
void oa_sampler_stop(struct oa_sampler *sampler);
