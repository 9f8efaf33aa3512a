/* How much memory of each kind a process has allocated in each context, over time. */
#pragma once

#include "timelines/loader/log.h"

/* Zeroed, it is empty. */
struct memory {
	VEC(struct pool {
		const char *kind;
		name_t context;
		keyed_vec times;
		VEC(double) changes;
	}) pools;
	struct map pool_index;
};

/* Adds @bytes, which may be negative, to the pool of the call @api. Times come in any order. */
void memory_change(struct memory *memory, uint8_t api, name_t context, int64_t time_ns,
		   double bytes);

/* Adds a series for each pool of @run, and frees @memory. */
void memory_finish(struct memory *memory, struct log *log, const struct run *run);
