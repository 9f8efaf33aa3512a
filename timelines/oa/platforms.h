/* What differs between GPUs: how they tell contexts and time, and what their counters mean. */
#pragma once

#include "timelines/oa/layouts.h"

/* Which reports tell, by their valid bit, whether a context is running. */
enum oa_context_rule {
	OA_CONTEXT_NEVER,
	OA_CONTEXT_EVERY_REPORT,
	OA_CONTEXT_AT_SWITCHES,
	OA_CONTEXT_AS_SEEN, /* not known: at switches, until another report has the bit set */
};

/* What is summed over time. Metrics are these, or ratios of them. */
enum oa_quantity {
	OA_CLOCKS,
	OA_BUSY,   /* clocks */
	OA_ACTIVE, /* clocks, summed over the EUs */
	OA_STALL,
	OA_VS_THREADS,
	OA_CS_THREADS,
	OA_PS_THREADS,
	OA_PIXEL_QUADS,
	OA_COUNTED, /* those before this come from counters, the rest from timestamps */
	OA_TICKS = OA_COUNTED,
	OA_CONTEXT_NS, /* time with a context running */
	OA_QUANTITY_COUNT,
};

static inline bool oa_is_per_eu(enum oa_quantity quantity)
{
	return quantity == OA_ACTIVE || quantity == OA_STALL;
}

/* The counters behind the quantities, in some metric sets. */
struct oa_equations {
	const char *sets;		  /* their names, separated by spaces */
	const char *counters[OA_COUNTED]; /* NULL where unknown */
	bool eus_in_quarters; /* OA_ACTIVE and OA_STALL are each spread over four counters */
};

struct oa_platform {
	const char *name;
	const char *ids; /* PCI device ids in hexadecimal, and ranges of them */
	enum oa_context_rule context_rule;
	uint8_t valid_bit;
	uint8_t timestamp_shift;	      /* 1 if reports count twice as fast as correlations */
	const struct oa_equations *equations; /* up to one with no sets */
	const char *own_names[OA_COUNTED];    /* what Intel calls a metric here, if not the usual */
};

/* For a device that is not in the table, a platform with no ids and no equations. */
const struct oa_platform *oa_platform_find(uint32_t device_id, const struct oa_layout *layout);

/* For a set that is not in the table, equations with no sets, which know only the clock. */
const struct oa_equations *oa_equations_find(const struct oa_platform *platform, struct text set);
