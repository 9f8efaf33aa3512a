/* Keeps the greatest few of a stream of keys. The caller stores what they belong to, by slot. */
#pragma once

#include "base/sort.h"

struct top {
	size_t limit;
	/* A heap with the least key first. The indexes are slots, below the limit. */
	keyed_vec items;
};

uint32_t top_insert(struct top *top, int64_t key);

/* The slot for @key, which may have been another's, or NONE if it is not among the greatest. */
static inline uint32_t top_offer(struct top *top, int64_t key)
{
	return top->items.count == top->limit && key <= top->items.at[0].key ? NONE
									     : top_insert(top, key);
}

/* Puts the items in order, the greatest first. No more can be offered after that. */
void top_sort(struct top *top);
