/*
 * A modelled GPU that writes an OA recording, and knows the right answers about it.
 *
 * It shares no table with the decoder, so that a wrong offset in one shows against the other.
 */
#pragma once

#include "base/sink.h"

#define MODEL_IDLE UINT32_MAX
#define MODEL_MOST_COUNTERS 65

enum oa_model_format {
	MODEL_A45,
	MODEL_A32U40,
	MODEL_A24U40,
	MODEL_MPEC,
	MODEL_PEC,
};

struct oa_model_gpu {
	const char *name;
	uint32_t device_id;
	enum oa_model_format format;
	uint32_t numbers[2]; /* of the format, for i915 and xe; 0 if that driver lacks the GPU */
	uint32_t tick_hz;
	unsigned int timestamp_shift;
	unsigned int subslices; /* of 8 EUs each */
	unsigned int valid_bit; /* 0 if there are no contexts */
	const char *metric_set;
	/* The counters with plausible values; the others count at random rates. */
	const char *clock, *busy, *active, *stall;
	bool in_quarters;
	bool valid_at_switches; /* the bit is clear in all other reports */
};

/* Up to one with no name. */
extern const struct oa_model_gpu oa_model_gpus[];

/* The GPU called @name, or NULL. */
const struct oa_model_gpu *oa_model_gpu(const char *name);

/* Zero gives the default for all but the GPU. */
struct oa_model_options {
	const struct oa_model_gpu *gpu;
	bool xe;
	uint64_t seed;
	const char *metric_set;
	int64_t start_ns;	/* of the first report, on the CPU's clock; 5,000 s */
	int64_t period_ns;	/* between reports; 1 ms */
	int64_t correlation_ns; /* between correlations; 1 s */
	int64_t drift_ppm;	/* by how much the CPU's clock runs ahead */
	int64_t wrap_after_ns;	/* when the timestamps wrap; never */
	bool ring_dump;		/* the opening correlation is missing */
	bool doubled_header;	/* the device record has the reports' rate, not the correlations' */
	size_t mean_span_reports; /* for oa_model_run_randomly(); 9 */
	double loss_chance;	  /* likewise: of a lost report, and of a lost buffer, per span */
};

struct oa_model_counter {
	char name[8];
	unsigned int bits;
	size_t at;
	size_t high_at;
	uint64_t value;
	uint64_t reported; /* its value in the latest report */
	uint64_t total;	   /* the right answer */
};

struct oa_model_span {
	uint32_t context;
	int64_t start_ns;
	int64_t end_ns;
};

/* Shares of the clocks, in percent. */
struct oa_model_load {
	unsigned int busy, active, stall;
};

struct oa_model {
	struct oa_model_options options;
	struct sink out;
	struct oa_model_counter counters[MODEL_MOST_COUNTERS];
	size_t counter_count;
	VEC(struct oa_model_span) spans; /* the right answer, with idle stretches */
	int64_t lost_reports;
	int64_t lost_buffers;

	uint64_t random;
	int64_t first_ticks;
	int64_t ticks;
	int64_t correlated_ticks;
	uint32_t context;
	uint32_t last_id;
	bool reported; /* since the start or a lost buffer */
};

/* Writes the opening records to @fd, which may be SINK_MEMORY. */
void oa_model_begin(struct oa_model *model, struct oa_model_options options, int fd);

/* Runs @context for @reports periods, each of which begins with a report. */
void oa_model_run(struct oa_model *model, uint32_t context, size_t reports,
		  struct oa_model_load load);
void oa_model_run_randomly(struct oa_model *model, size_t reports);

/* Lets a period pass whose report is lost. */
void oa_model_lose_report(struct oa_model *model);

/* Writes a report, then lets @ns pass whose reports are all lost. */
void oa_model_lose_buffer(struct oa_model *model, int64_t ns);

/* Writes the last report and the closing correlation. */
void oa_model_end(struct oa_model *model);
void oa_model_free(struct oa_model *model);

size_t oa_model_record_bytes(const struct oa_model_gpu *gpu);
