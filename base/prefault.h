/*
 * The first write to a page costs more than filling it does. A pass that must run on one thread can
 * leave that cost to another core.
 */
#pragma once

#include "base/parallel.h"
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

/*
 * Calls @fill. If @threads allows, another meanwhile has the kernel provide the pages of the @count
 * @rooms, from their ends. That changes no byte, so it does no harm if a vector moves after all.
 */
void prefault_during(task_fn *fill, void *data, const struct room *rooms, size_t count,
		     size_t threads);
