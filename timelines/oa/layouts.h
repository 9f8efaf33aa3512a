/* Where things lie in an OA report, for each report format, and how far counters move. */
#pragma once

#include "timelines/oa/events.h"

#define OA_MAX_REPORT_BYTES 576
#define OA_MAX_COUNTERS 65

/* Counters of one width, side by side. */
struct oa_bank {
	const char *name;
	int8_t first; /* the number in the first one's name; -1 if it has none */
	uint8_t count;
	uint8_t bits;
	uint16_t at;
	uint16_t high_at; /* of 40-bit counters: their top bytes */
};

struct oa_layout {
	const char *name;
	uint8_t numbers[OA_DRIVER_COUNT]; /* oa_format; 0 if the driver lacks it */
	/* The rest is zero for formats that no recorder writes. */
	uint16_t bytes;
	uint8_t timestamp_at;
	uint8_t timestamp_bits;
	uint8_t context_at;
	const struct oa_bank *banks; /* up to one with no name */
};

/* The format that @driver calls @number, or NULL. */
const struct oa_layout *oa_layout_find(enum oa_driver driver, uint32_t number);

/* Counters are indexed in the order of the banks. */
size_t oa_counter_count(const struct oa_layout *layout);

struct oa_counter {
	char name[8];
	unsigned int bits;
};

struct oa_counter oa_counter_at(const struct oa_layout *layout, size_t index);

/* The index of the counter called @name, or NONE. */
uint32_t oa_counter_find(const struct oa_layout *layout, const char *name);

/* Adds to @totals how far each counter moved from the report @old to the report @new. */
void oa_add_deltas(const struct oa_layout *layout, const char *old, const char *new,
		   uint64_t *restrict totals);
