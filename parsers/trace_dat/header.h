/* All of a trace.dat but its events. trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) describe it. */
#pragma once

#include "parsers/binary/sequence.h"
#include "parsers/trace_dat/unpack.h"

#define TRACE_DAT_MAGIC "\x17\x08\x44tracing"

/* What one CPU recorded for one instance: pages of the kernel's ring buffer. */
struct cpu_buffer {
	uint64_t offset; /* of what is still to be read */
	uint64_t end;
	uint32_t page_bytes;
	uint16_t cpu;
	bool is_compressed;
	bool has_counter_time;
	int64_t latest_ns; /* of what has been read */
};

struct trace_dat {
	enum compression compression;
	VEC(struct cpu_buffer) buffers;
	/* A timestamp is multiplied, if this is not 0, then shifted right, and then moved. */
	uint32_t clock_multiplier;
	uint32_t clock_shift;
	uint64_t clock_offset_ns;
};

/* Fills in @file, and the layouts and the names of tasks in @sequence. */
int trace_dat_read_header(struct sequence *sequence, struct trace_dat *file, struct error *error);
