/* The payloads of tracepoints. They are read by key, since order and presence vary by kernel. */
#pragma once

#include "timelines/kernel/event.h"

/* Reads a payload into @event, which has no fields yet. The payload lies in a chunk, so a few bytes
 * past it can be read. */
typedef void payload_reader_fn(struct kernel_event *event, struct text payload);

/* "key=value" pairs, separated by commas or blanks. */
payload_reader_fn fields_read_pairs;
/* "driver=... timeline=... context=N seqno=N", where the timeline may hold anything. */
payload_reader_fn fields_read_fence;
payload_reader_fn fields_read_scheduler;

static inline void fields_store(struct kernel_event *event, enum kernel_field field, uint64_t value)
{
	event->fields[field] = (uint32_t)value;
	event->present |= 1U << field;
	if (field == FIELD_CONTEXT)
		event->context = value;
	if (field == FIELD_FENCE)
		event->fence = value;
}

/* Reads the value at @at into @field, if it is well formed, and returns what follows. */
const char *fields_scan_value(struct kernel_event *event, enum kernel_field field, const char *at);

/* If @name is like "vcs1", stores its class, and its number in @number_field. */
void fields_read_engine_name(struct kernel_event *event, struct text name,
			     enum kernel_field number_field);
