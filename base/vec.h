/* Growable typed arrays. A zeroed one is empty; growing moves the elements. */
#pragma once

#include "base/alloc.h"

#define BULK_BYTES ((size_t)512 << 10)

#define VEC(type)                     \
	struct {                      \
		__typeof__(type) *at; \
		size_t count;         \
		size_t capacity;      \
	}

/* Makes room for @extra more elements. */
#define vec_reserve(vec, extra)                                                             \
	(!(vec)->at || (vec)->count + (extra) > (vec)->capacity                             \
		 ? (void)((vec)->at = vec_grow((vec)->at, &(vec)->capacity,                 \
					       (vec)->count + (extra), sizeof(*(vec)->at))) \
		 : (void)0)

/* Appends an element and returns its address. The caller fills it in. */
#define vec_push(vec) (vec_reserve(vec, 1), &(vec)->at[(vec)->count++])

/*
 * Likewise, for the array that takes most of an input. Other threads would wait while it is copied,
 * so once it is large it leaps to the most that the heap holds. Pages cost nothing until used.
 */
#define vec_push_bulk(vec)                                                                   \
	((vec)->count == BULK_BYTES / sizeof(*(vec)->at)                                     \
		 ? vec_reserve(vec, (MOST_HEAP_BYTES - 2 * BULK_BYTES) / sizeof(*(vec)->at)) \
		 : (void)0,                                                                  \
	 vec_push(vec))

#define vec_last(vec) (&(vec)->at[(vec)->count - 1])

#define vec_free(vec) (free((vec)->at), (vec)->at = NULL, (vec)->count = (vec)->capacity = 0)

/* Declares @item, and points it at each element in turn. */
#define vec_for_each(item, vec)                          \
	for (__typeof__ (&*(vec)->at)(item) = (vec)->at; \
	     (item) && (item) < (vec)->at + (vec)->count; (item)++)

/* In elements sorted by @member, the position of the first whose @member is at least @key. */
#define vec_lower_bound(vec, member, key)                      \
	__extension__({                                        \
		size_t low_ = 0, high_ = (vec)->count;         \
		while (low_ < high_) {                         \
			size_t middle_ = (low_ + high_) / 2;   \
			if ((vec)->at[middle_].member < (key)) \
				low_ = middle_ + 1;            \
			else                                   \
				high_ = middle_;               \
		}                                              \
		low_;                                          \
	})

static inline void *vec_grow(void *elements, size_t *capacity, size_t needed, size_t element_size)
{
	*capacity = max_size(needed, max_size(*capacity * 2, 8));
	return xreallocarray(elements, *capacity, element_size);
}
