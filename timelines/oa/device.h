/* What the records at the start of an OA recording say about the GPU and what was measured. */
#pragma once

#include "timelines/oa/platforms.h"

/* Neighbouring counters that add up to a quantity. None do if it is unknown. */
struct oa_terms {
	uint32_t first;
	uint32_t count;
};

struct oa_device {
	const struct oa_layout *layout; /* NULL until the device record has been read */
	const struct oa_platform *platform;
	const struct oa_equations *equations;
	struct oa_terms terms[OA_COUNTED];
	uint64_t header_hz;
	uint32_t max_gpu_hz; /* or 0 */
	uint32_t eu_count;   /* or 0 */
	name_t name;
	name_t engine;
	name_t metric_set;
};

/* Reads the payload of a device record. Fails if the reports cannot be decoded. */
int oa_device_read(struct oa_device *device, struct build *build, enum oa_driver driver,
		   struct text payload);

/* The number of EUs that the payload of a topology record enables. */
uint32_t oa_count_eus(struct text payload);

/* How fast the reports' timestamps count, going by the device record alone. */
uint64_t oa_device_timestamp_hz(const struct oa_device *device);

/* The longest step, in those counts, in which no counter that we interpret can go round. */
uint64_t oa_device_safe_step(const struct oa_device *device);
