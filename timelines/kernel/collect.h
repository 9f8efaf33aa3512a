/* Files what the handlers see of a request under that request, in the same way for every driver. */
#pragma once

#include "timelines/kernel/capture.h"

/* Two CPUs' clocks can disagree by this much, which may swap the adds of neighbouring requests. */
#define CLOCK_SKEW_NS (20 * NS_PER_US)

/* The device of an event that names none: a fence's, or the submit probe's. */
#define ANY_DEVICE NONE

/* One event about a request, which it names by its device, context and seqno. */
struct sighting {
	const struct kernel_event *event;
	enum request_event kind;
	uint32_t device;
	uint64_t context;
	uint32_t seqno;
};

/* The request that @sighting is of, if it is known already; otherwise NONE. */
uint32_t collect_find(const struct capture *capture, const struct sighting *sighting);

/* The request that @sighting is of. It is added if it is new. */
uint32_t collect_request(struct capture *capture, const struct sighting *sighting);

/* Notes that @kind happened to request @index, when and by whom @event says. */
void collect_note(struct capture *capture, uint32_t index, enum request_event kind,
		  const struct kernel_event *event);

/* Whether @sighting is of a request that is older than its timeline's newest, yet unknown. */
bool collect_is_stray(const struct capture *capture, const struct sighting *sighting);
