/* What the pages call each type of column. viewer/format.js has the same names. */
#pragma once

#include "store/table.h"

static inline const char *column_type_name(enum column_type type)
{
	static const char *const names[] = {
		[COLUMN_TEXT] = "text",	      [COLUMN_ID] = "id",
		[COLUMN_COUNT] = "count",     [COLUMN_DURATION] = "duration",
		[COLUMN_TIME] = "time",	      [COLUMN_BYTES] = "bytes",
		[COLUMN_WORK] = "span",	      [COLUMN_NUMBER] = "number",
		[COLUMN_PERCENT] = "percent", [COLUMN_RATE] = "rate",
		[COLUMN_TRACK] = "track",     [COLUMN_PROCESS] = "process",
		[COLUMN_START] = "start",     [COLUMN_END] = "end",
	};

	return names[type];
}
