/* The events that a perf.data was set to record, and how each one's records are laid out. */
#pragma once

#include "parsers/binary/record.h"

/* Positions are in bytes from the start of a record, and 0 for what it does not have. */
struct perf_event {
	const struct layout *layout; /* NULL for a tracepoint that the file does not describe */
	bool is_tracepoint;
	bool has_trailer; /* its other records end with some of the fields of a sample */
	uint64_t config;
	uint64_t sample_type;
	uint64_t read_format;
	uint32_t id_at;
	uint32_t tid_at;
	uint32_t time_at;
	uint32_t cpu_at;
	uint32_t fixed_bytes;
};

/* A zeroed one is empty. */
struct perf_events {
	VEC(struct perf_event) all;
	struct map by_id;
	size_t id_count;
	bool are_described; /* the formats of the tracepoints have been read */
};

/* Adds the event with this struct perf_event_attr, and these 64-bit @ids. */
int perf_events_add(struct perf_events *events, struct layouts *layouts, struct text attributes,
		    struct text ids, struct error *error);
void perf_events_free(struct perf_events *events);

/* The event of a whole PERF_RECORD_SAMPLE that has all its fields, or NULL. Sets @raw. */
const struct perf_event *perf_read_sample(const struct perf_events *events, struct text sample,
					  struct text *raw);

/* The time of any other whole record of the kernel's, or 0. */
int64_t perf_read_time(const struct perf_events *events, struct text bytes);
