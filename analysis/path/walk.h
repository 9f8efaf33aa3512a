/*
 * The critical path: from a moment, back through whatever had to happen last before it.
 *
 * The walk stands either in a work on an engine or on a thread. It accounts for the time there, and
 * then follows the edge that held that place up longest. It only reads the store, all of it.
 */
#pragma once

#include "analysis/path/causes.h"
#include "store/view.h"

/* A stretch of the path with one cause. */
struct segment {
	struct extent extent;
	enum cause cause;
	name_t subject;
	uint32_t work;	  /* what shows it on the page, or NONE */
	uint32_t process; /* whose path this is; or NONE */
	uint32_t engine;  /* on which its own work ran, or NONE */
	bool is_pause;	  /* for all that is known, there was nothing to do */
};

/* Is given the segments, the latest first. They cover the stretch exactly once. */
typedef void segment_fn(const struct segment *segment, void *data);

/* Where a walk stands: in @work if that is not NONE, else on @thread, else anywhere in @process. */
struct place {
	uint32_t work;
	uint32_t thread;
	uint32_t process;
};

struct walker;

/* Adds names, which walking does not. */
struct walker *walker_new(const struct view *view);
void walker_free(struct walker *walker);

/* What to record or look at, if @subject is one of CAUSE_UNKNOWN's; else "". */
const char *walker_advice(const struct walker *walker, name_t subject);

/* Whether that is the time that ready work takes to start, which no program spends by choice. */
bool walker_is_latency(const struct walker *walker, enum cause cause, name_t subject);

/* @gap as time outside the recorded work. */
struct segment walker_gap(const struct walker *walker, struct extent gap);

/* The place of @work: itself if it ran on an engine, and otherwise its thread. */
struct place place_of_work(const struct store *store, uint32_t work);

/* Walks from @place at the end of @stretch to its start. */
void walk_path(struct walker *walker, struct place place, struct extent stretch, segment_fn *take,
	       void *data);

/* The range, or else the outermost operator or call, that @call is in; or else its @thread. */
name_t host_subject(const struct store *store, uint32_t thread, uint32_t call);
