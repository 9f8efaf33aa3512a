/* How long each engine, context and process was busy: at least, at most, and most likely. */
#pragma once

#include "base/sort.h"
#include "store/view.h"

struct busy {
	int64_t ns;	/* UNKNOWN if the bounds are far apart */
	int64_t min_ns; /* both UNKNOWN if the work has no times at all */
	int64_t max_ns;
	int64_t window_ns; /* what percentages are of */
};

struct busy_times;

/* The spans that tell what the engines were doing, keyed by start. The caller frees them. */
keyed_vec busy_spans_by_start(const struct view *view);

/* Only reads @view. The caller frees the result with free(). */
struct busy_times *busy_measure(const struct view *view, const keyed_vec *by_start);

/* Of an engine or a context. */
struct busy busy_of_track(const struct busy_times *times, uint32_t track);
struct busy busy_of_process(const struct busy_times *times, uint32_t process);
/* How long any engine was busy. */
struct busy busy_of_all(const struct busy_times *times);

/* Sets the busy_outlines of a summarised view, if it gives a range for the load of any engine. */
void busy_add_outlines(struct view *view);
