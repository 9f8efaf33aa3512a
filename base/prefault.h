/*
 * The first write to a page costs more than filling it does. A pass that must run on one thread can
 * leave that cost to a task beside it.
 */
#pragma once

#include "base/vec.h"

/* Memory that is about to be filled from its start. */
struct room {
	void *at;
	size_t bytes;
};

/* Makes room for @extra more elements, and returns it. */
#define vec_room(vec, extra)      \
	(vec_reserve(vec, extra), \
	 (struct room){ (vec)->at + (vec)->count, (extra) * sizeof(*(vec)->at) })

/* Has the kernel provide the pages of @rooms, from their ends. It changes no byte. */
void prefault(const struct room *rooms, size_t count);
