/* Ways into a sealed store: from a work to its spans and edges, and along a track in time. */
#pragma once

#include "store/spans.h"

/* Calls that are nested deeper than this have a parent, but are in no list. */
#define MOST_CALL_DEPTH 64

struct store;

struct index {
	/* By work, and for one more. */
	uint32_t *first_spans;
	uint32_t *first_edges;
	uint32_t *parents; /* by work: the call around it on its thread, or NONE */
	/*
	 * Lists of spans, end to end: each track's timeline, then each process's, and then each
	 * track's thread states.
	 */
	uint32_t *list_starts;
	uint32_t *list_counts;
	uint32_t *lists;
};

/* Indexes of spans by start; of those that start together, the longest first. */
struct span_order {
	const uint32_t *at;
	size_t count;
};

/* Sorts the edges too. */
void store_build_index(struct store *store);
void store_free_index(struct store *store);

/*
 * An engine's executions; a display's frames and vblanks; or a thread's calls and waits, without
 * Python frames or instants.
 */
struct span_order store_track_timeline(const struct store *store, uint32_t track);

/* When @thread was running, runnable and blocked. */
struct span_order store_thread_states(const struct store *store, uint32_t thread);

/* The executions of a process, on any engine. For NONE, those whose process is not known. */
struct span_order store_process_timeline(const struct store *store, uint32_t process);

/* How many of @timeline's spans start before @time_ns. Quick if that is near @guess. */
size_t timeline_count_before(const struct store *store, struct span_order timeline, int64_t time_ns,
			     size_t guess);

/* From the first start to the last end of @work's executions or, if it has none, of its spans. */
struct extent store_work_extent(const struct store *store, uint32_t work);

/* When @work was launched: the start of the call that submitted it, or else of its first span. */
int64_t store_launch_ns(const struct store *store, uint32_t work);

/* The innermost operator or range around @work, or around the call that submitted it; or NONE. */
uint32_t store_operator_of(const struct store *store, uint32_t work);
