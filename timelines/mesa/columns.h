/* Which field of an INTEL_MEASURE row holds what, from its header or else from its shape. */
#pragma once

#include "timelines/mesa/events.h"

enum mesa_column {
	MESA_START,
	MESA_END,
	MESA_FRAME,
	MESA_BATCH,
	MESA_EVENT_INDEX,
	MESA_EVENT_COUNT,
	MESA_IDLE,
	MESA_TIME,
	MESA_TYPE, /* those before it are numbers */
	MESA_COLUMN_COUNT,
};

#define MESA_ABSENT UINT8_MAX

/* A zeroed one fits no row. */
struct mesa_columns {
	size_t field_count;
	size_t least_field_count;	   /* the cells of columns that a user added may be empty */
	uint8_t fields[MESA_COLUMN_COUNT]; /* or MESA_ABSENT */
	bool in_microseconds[MESA_COLUMN_COUNT];
};

struct mesa_row {
	uint64_t values[MESA_TYPE]; /* 0 where absent; durations are in nanoseconds */
	bool on_cpu;		    /* it has no end, and starts on the CPU's clock */
};

struct mesa_columns mesa_columns_from_header(struct text header, char separator);

/* The columns of the Mesa release whose rows look like @event. They fit no row if none does. */
struct mesa_columns mesa_columns_from_shape(const struct mesa_event *event);

/* The type of @event, which fits @columns. */
name_t mesa_row_type(struct names *names, const struct mesa_columns *columns,
		     const struct mesa_event *event);

/* Fills in @row. Returns false if @event does not fit the columns. */
bool mesa_read_row(const struct mesa_columns *columns, const struct mesa_event *event,
		   struct mesa_row *row);
