/* The rows of timing summaries, sorted into their tables and checked against the stated times. */
#pragma once

#include "timelines/unitrace/events.h"

/* A zeroed one is empty. */
struct summaries {
	VEC(struct table_row) rows;
	struct table_sums {
		VEC(struct open_table) open; /* whose rows may still come */
		uint64_t stated_ns;
		uint64_t summed_ns;
		bool is_stated;
	} sums[TABLE_COUNT];
	struct map ccl_rows; /* by process and name */
	enum report_table heading;
	name_t ccl_process;
	uint32_t table_count;
	uint32_t heading_count;
	bool may_repeat;     /* the tool writes its report both to a file and to standard error */
	int64_t run_time_ns; /* under the last heading; 0 if there is none */
	int64_t longest_run_time_ns; /* likewise, of all */
};

/* Takes a heading, a stated time or a row. */
void summaries_add(struct store *store, struct summaries *summaries,
		   const struct report_line *line);

/* Adds the rows to the store as totals of @source, leaving out commands unless @with_commands. */
void summaries_commit(struct build *build, const struct summaries *summaries, uint32_t source,
		      bool with_commands);
void summaries_free(struct summaries *summaries);
