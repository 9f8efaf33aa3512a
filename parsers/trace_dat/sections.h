/* The sections of version 7, and what their reader shares with that of the rest of the header. */
#pragma once

#include "parsers/trace_dat/header.h"

/* An option that points to a section has the section's id. */
enum option {
	OPTION_DONE = 0, /* as a section, the options */
	OPTION_DATE = 1,
	OPTION_BUFFER = 3,
	OPTION_CLOCK = 4,
	OPTION_OFFSET = 7,
	OPTION_TSC_TO_NS = 14,
	OPTION_HEADERS = 16,
	OPTION_FTRACE_FORMATS = 17,
	OPTION_FORMATS = 18,
	OPTION_TASK_NAMES = 21,
	OPTION_TEXT_BUFFER = 22,
};

struct header {
	struct sequence *sequence;
	struct trace_dat *file;
	int version;
	uint32_t page_bytes;
	bool has_counter_time; /* unless a buffer names a clock of its own */
	bool has_text;
	bool has_too_many_buffers;
	uint64_t buffer_bytes;
	uint64_t last_buffer_section;
	uint32_t sections_read;	 /* a bit for each id */
	VEC(uint64_t) instances; /* of version 6: where the table of each one's CPUs is */
};

/* Reads all that the header of version 7, at @cursor, leads to. */
int sections_read_all(struct header *header, struct cursor *cursor, struct error *error);

/* Reads the section at @offset, if it has this @id. */
void sections_read_one(struct header *header, enum option id, uint64_t offset);
bool sections_is_compressed(const struct header *header, uint64_t offset);

/* Returns where the next section of options is, or 0 if there is none; UINT64_MAX on failure. */
uint64_t header_read_options(struct header *header, struct cursor *cursor);
void header_read_task_names(struct header *header, struct cursor *cursor);
void header_add_buffer(struct header *header, struct cpu_buffer buffer, uint64_t size);
