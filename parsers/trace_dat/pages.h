/* Pages of the kernel's ring buffer, as kernel/trace/ring_buffer.c writes them. */
#pragma once

#include "parsers/trace_dat/header.h"

/*
 * Appends the records of @pages, which are of @buffer, to @records. The last page may be cut.
 * Returns the time of the last record, or else buffer->latest_ns.
 */
int64_t pages_read(const struct trace_dat *file, const struct layouts *layouts,
		   const struct cpu_buffer *buffer, struct text pages, struct sink *records);
