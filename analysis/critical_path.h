/* The critical path through the whole window: its table, and its lines in the verdict. */
#pragma once

#include "analysis/path/tally.h"

struct critical_path;

/* NULL if the trace has neither engines nor steps, and so no work to be waited for. */
struct critical_path *critical_path_new(const struct view *view);

/* Only reads the view, and adds no names. */
void critical_path_walk(struct critical_path *path);

/* Where the path ends, which may be outside the window; or NULL. */
const struct span *critical_path_last_span(const struct view *view);

/*
 * In place of critical_path_walk(), for a path that was walked elsewhere: say in which @process it
 * ends, if in any, and then add all of the window, the latest first. A sum lies where its longest
 * segment does. A gap is outside the recorded work.
 */
void critical_path_end_in(struct critical_path *path, uint32_t process);
void critical_path_add(struct critical_path *path, const struct segment *segment);
void critical_path_add_sum(struct critical_path *path, const struct path_row *sum);
void critical_path_add_gap(struct critical_path *path, struct extent gap);

/* Adds the table, the verdict's lines and the route, and frees @path. */
void critical_path_summarise(struct view *view, struct critical_path *path);
