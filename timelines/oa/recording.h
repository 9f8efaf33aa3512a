/* An OA recording once its reports are summed, and the passes that turn it into timelines. */
#pragma once

#include "timelines/oa/device.h"

#define OA_IDLE UINT32_MAX

enum oa_sample_flag {
	OA_SAMPLE_BOUNDARY = 1 << 0,  /* a span starts or ends here, so thinning keeps it */
	OA_SAMPLE_GAP = 1 << 1,	      /* nothing is known from here to the next sample */
	OA_SAMPLE_SWITCH = 1 << 2,    /* its context is known to have begun here */
	OA_SAMPLE_UNCERTAIN = 1 << 3, /* reports were lost in the span that ends here */
};

/* A report that was kept. A step is what lies between two neighbouring reports. */
struct oa_sample {
	uint64_t sums[OA_QUANTITY_COUNT]; /* from the start of the recording up to it */
	uint64_t timestamp; /* without its wraps, but off by some whole number of them */
	int64_t time_ns;
	uint32_t anchor;  /* in oa_recording.anchors */
	uint32_t context; /* from here on: a hardware id, or OA_IDLE */
	uint32_t flags;	  /* enum oa_sample_flag */
};

struct oa_correlation {
	int64_t cpu_ns;
	int64_t ticks; /* without their wraps */
};

/* A report's timestamp, and the ticks of a correlation that lay next to it in the file. */
struct oa_anchor {
	uint64_t timestamp;
	int64_t ticks;
};

struct oa_recording {
	struct oa_device device;
	uint64_t totals[OA_MAX_COUNTERS];
	VEC(struct oa_sample) samples;
	VEC(struct oa_correlation) correlations; /* rising in both clocks */
	VEC(struct oa_anchor) anchors;
	double tick_hz;
	uint32_t source;
};

typedef VEC(struct oa_recording) oa_recordings;

/* Adds a correlation unless it contradicts the one before. Returns false if it does. */
bool oa_add_correlation(struct oa_recording *recording, uint64_t cpu_ns, uint64_t ticks);

/* Sets the tick rate, and each sample's time and the sums that come from time. */
void oa_place_samples(struct oa_recording *recording);

/* Adds the context spans and the plots to the store. */
void oa_add_timelines(struct store *store, const struct oa_recording *recording);

/* Hands @recording over to the store, whose summary will have its figures. */
void oa_keep_recording(struct store *store, const struct oa_recording *recording);

void oa_recording_free(struct oa_recording *recording);
