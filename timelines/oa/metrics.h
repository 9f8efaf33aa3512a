/* Named metrics, such as GpuBusy, over any stretches of any OA recordings. */
#pragma once

#include "store/view.h"
#include "timelines/oa/recording.h"

/* A metric has the number of its enum oa_quantity. The frequency is a ratio of two of those. */
#define OA_FREQUENCY OA_QUANTITY_COUNT

struct oa_metric_kind {
	const char *name;
	const char *unit;
	enum oa_quantity needs;
};

extern const struct oa_metric_kind oa_metric_kinds[OA_FREQUENCY + 1];

/* Sums over stretches of time. A zeroed one is empty. */
struct oa_usage {
	double sums[OA_QUANTITY_COUNT];	  /* with ticks as nanoseconds, and per EU */
	double clocks[OA_QUANTITY_COUNT]; /* in those stretches where the quantity is known */
	double clocked_ns;		  /* the time in which OA_CLOCKS is known */
	unsigned int known;		  /* a bit for each quantity */
};

/* Adds what happened between two samples. */
void oa_usage_add_samples(struct oa_usage *usage, const struct oa_recording *recording,
			  const struct oa_sample *from, const struct oa_sample *to);

/*
 * Adds what happened between two times on the recording's own clock. Counters are taken to rise
 * evenly from one sample to the next.
 */
void oa_usage_add_time(struct oa_usage *usage, const struct oa_recording *recording,
		       int64_t start_ns, int64_t end_ns);

/* The time between the two samples on either side of @time_ns, or 0 outside the recording. */
int64_t oa_sample_spacing_ns(const struct oa_recording *recording, int64_t time_ns);

/* The value of @metric, in the unit of its kind; or NAN. */
double oa_metric(const struct oa_usage *usage, unsigned int metric);

/* Whether the counters behind @metric were recorded. They may still give an impossible value. */
static inline bool oa_usage_has(const struct oa_usage *usage, unsigned int metric)
{
	return usage->known >> oa_metric_kinds[metric].needs & 1;
}

/* The columns that tables of metrics end in, and their cells. */
#define OA_METRIC_COLUMNS                                                                 \
	{ "GpuTime", "Time", COLUMN_DURATION }, { "GpuCoreClocks", NULL, COLUMN_NUMBER }, \
		{ "GpuBusy", "GpuBusy", COLUMN_PERCENT },                                 \
		{ "EuActive", "EuActive", COLUMN_PERCENT },                               \
		{ "EuStall", "EuStall", COLUMN_PERCENT },                                 \
		{ "AvgGpuCoreFrequency", NULL, COLUMN_NUMBER },                           \
	{                                                                                 \
		"frequency_mhz", "MHz", COLUMN_NUMBER                                     \
	}
#define OA_METRIC_CELLS(usage)                                                                  \
	{ .integer = oa_usage_ns(usage) }, { .real = oa_metric(usage, OA_CLOCKS) },             \
		{ .real = oa_metric(usage, OA_BUSY) }, { .real = oa_metric(usage, OA_ACTIVE) }, \
		{ .real = oa_metric(usage, OA_STALL) },                                         \
		{ .real = oa_metric(usage, OA_FREQUENCY) },                                     \
	{                                                                                       \
		.real = round(oa_metric(usage, OA_FREQUENCY) / 1e6)                             \
	}

static inline int64_t oa_usage_ns(const struct oa_usage *usage)
{
	return (int64_t)fmin(usage->sums[OA_TICKS], 0x1p62);
}

/* Adds the tables that share out the counters among the requests of kernel traces. */
void oa_attribute(struct view *view, const oa_recordings *recordings);
