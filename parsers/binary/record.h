/* The one form to which the records of perf and of trace-cmd are brought, and its decoder. */
#pragma once

#include "parsers/binary/layout.h"
#include "parsers/parser.h"

#define LATEST_RECORD_NS ((INT64_C(1) << 62) - 1)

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

/* Appends @record and @payload to @records. */
static inline void record_add(struct sink *records, struct record record, struct text payload)
{
	char *at;

	record.payload_bytes = payload.length;
	at = sink_reserve(records, record_bytes(&record));
	memset(at + record_bytes(&record) - 8, 0, 8);
	*(struct record *)at = record;
	memcpy(at + sizeof(record), payload.at, payload.length);
	sink_commit(records, at + record_bytes(&record));
}

/* Appends an event whose tracepoint wrote @raw, or a RECORD_DAMAGED if that does not fit. */
static inline void record_add_event(struct sink *records, struct record record, struct text raw)
{
	const struct layout *layout = record.layout;

	if (!layout || (layout->tracepoint && raw.length < layout->least_bytes))
		record.kind = RECORD_DAMAGED;
	else if (layout->tracepoint && record.tid == NONE && layout->tid.size == 4)
		record.tid = load_le(raw.at + layout->tid.offset, 4);
	record_add(records, record,
		   record.kind == RECORD_EVENT && layout->tracepoint ? raw : TEXT(""));
}

/* The parse() of a format whose chunks sequence_fill() makes. */
size_t records_parse(struct chunk *chunk);
