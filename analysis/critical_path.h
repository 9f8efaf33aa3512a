/* The critical path through the whole window: its table, and the lines that it adds to the verdict.
 */
#pragma once

#include "store/view.h"

struct critical_path;

/* NULL if the trace has neither engines nor steps, and so no work to be waited for. */
struct critical_path *critical_path_new(const struct view *view);

/* Only reads the view, and adds no names. */
void critical_path_walk(struct critical_path *path);

/* Adds the table and the verdict's lines, sets view.path_rows, and frees @path. */
void critical_path_summarise(struct view *view, struct critical_path *path);
