/* The one form to which the records of perf and of trace-cmd are brought, and its decoder. */
#pragma once

#include "parsers/binary/layout.h"
#include "parsers/parser.h"

enum record_kind {
	RECORD_EVENT,	/* its payload is the tracepoint's record, if that has a handler */
	RECORD_LOST,	/* @number events, or 0 if that is not known */
	RECORD_DAMAGED, /* stands for any number of bytes that could not be read */
	RECORD_CUT,
	RECORD_NAME, /* the task is now called by the payload */
	RECORD_FORK, /* the task begins, as a copy of task @number */
};

/* Its payload follows it, padded to a multiple of 8 bytes. */
struct record {
	int64_t time_ns;
	const struct layout *layout;
	union {
		uint64_t number;
		const struct text *task_name; /* of an event, once it is in order */
	};
	uint32_t tid; /* or NONE */
	uint32_t pid; /* or NONE */
	uint32_t payload_bytes;
	uint16_t cpu; /* or NO_CPU */
	uint8_t kind;
	bool has_counter_time;
};

static inline size_t record_bytes(const struct record *record)
{
	return sizeof(*record) + ((record->payload_bytes + 7) & ~(size_t)7);
}

static inline struct text record_payload(const struct record *record)
{
	return (struct text){ (const char *)(record + 1), record->payload_bytes };
}

/*
 * Appends a record, and returns it for the caller to fill in further. That is done in place because
 * copying a struct whose members were just written stalls the CPU.
 */
static ALWAYS_INLINE struct record *record_add(struct sink *records, enum record_kind kind,
					       int64_t time_ns, struct text payload)
{
	size_t size = sizeof(struct record) + ((payload.length + 7) & ~(size_t)7);
	struct record *record = (struct record *)sink_reserve(records, size);

	records->bytes.count += size;
	*record = (struct record){ time_ns,	  .tid = NONE,
				   .pid = NONE,	  .payload_bytes = payload.length,
				   .cpu = NO_CPU, .kind = kind };
	memcpy(record + 1, payload.at, payload.length);
	return record;
}

/* Likewise for an event whose tracepoint wrote @raw. If that does not fit, it is damaged. */
static ALWAYS_INLINE struct record *record_add_event(struct sink *records,
						     const struct layout *layout, int64_t time_ns,
						     struct text raw)
{
	struct record *record;

	if (!layout || (layout->tracepoint && raw.length < layout->least_bytes))
		return record_add(records, RECORD_DAMAGED, time_ns, TEXT(""));
	record = record_add(records, RECORD_EVENT, time_ns, layout->tracepoint ? raw : TEXT(""));
	record->layout = layout;
	if (layout->tid.size == 4)
		record->tid = load_le(raw.at + layout->tid.offset, 4);
	return record;
}

/* The parse() of a format whose chunks sequence_fill() makes. */
size_t records_parse(struct chunk *chunk);
