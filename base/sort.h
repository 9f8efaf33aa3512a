/* Ordering and ranking by integer keys, in linear time. */
#pragma once

#include "base/vec.h"

/* An array index, with the key that it is to be ordered by. */
struct keyed {
	int64_t key;
	uint32_t index;
} __attribute__((packed, aligned(4)));

typedef VEC(struct keyed) keyed_vec;

static inline void keyed_add(keyed_vec *items, int64_t key, uint32_t index)
{
	*vec_push(items) = (struct keyed){ key, index };
}

/* Sorts by rising key, and keeps the order of equal keys. Sorted input costs one pass. */
void keyed_sort(keyed_vec *items);
void keyed_sort_array(struct keyed *items, size_t count);

/* Sorts @order, which has every one of @elements, moves those into its order, and frees it. */
void keyed_arrange(keyed_vec *order, void *elements, size_t element_bytes);

/* Puts the elements of @vec in the order of their integer @member, and keeps that of equals. */
#define vec_sort_by(vec, member)                                                    \
	do {                                                                        \
		keyed_vec order_ = { 0 };                                           \
		vec_reserve(&order_, (vec)->count);                                 \
		vec_for_each(element_, vec)                                         \
			keyed_add(&order_, element_->member, element_ - (vec)->at); \
		keyed_arrange(&order_, (vec)->at, sizeof(*(vec)->at));              \
	} while (0)

/* The first position in sorted @items whose key is at least @key; the count if there is none. */
size_t keyed_search(const keyed_vec *items, int64_t key);

/* Returns the value that sorting would put at @rank, and leaves no greater one before it. */
int64_t select_rank(int64_t *values, size_t count, size_t rank);
