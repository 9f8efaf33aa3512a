/* How the engines were used and by whom: the tables of engines, phases, processes and contexts. */
#pragma once

#include "analysis/busy.h"

struct usage;

/* Counts and times the requests. Only reads @view, and adds no names. */
struct usage *usage_count(const struct view *view);

/* Adds the tables, sets the view's busy time, and frees @usage. */
void usage_summarise(struct view *view, struct usage *usage, const struct busy_times *times);
