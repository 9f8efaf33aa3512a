/* Pairs the entries and exits of a call log, and tells how its calls ended. */
#pragma once

#include "timelines/unitrace/dump.h"

/* A zeroed one is empty. */
struct call_log {
	VEC(struct call_entry) entries;
	struct map innermost;	     /* the open entries, by lane and name */
	VEC(uint32_t) spare_entries; /* whose calls have returned */
	VEC(name_t) kernels;	     /* of each of the dump's calls, or 0 */
	int64_t line_count;
	bool has_times;
	bool program_finished; /* the tool printed what it only prints at exit */
};

/* Takes an entry or an exit of the thread that has @lane, and adds finished calls to @dump. */
void call_log_add(struct store *store, struct call_log *log, struct dump *dump, uint32_t lane,
		  const struct report_line *line);

/* Adds the calls that never returned to @dump, commits it, and returns its source. */
uint32_t call_log_commit(struct build *build, struct call_log *log, struct dump *dump);
void call_log_free(struct call_log *log);
