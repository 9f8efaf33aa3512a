/* Searching from a guess, in steps that double. Lookups in a trace mostly move a little in time. */
#pragma once

#include "base/util.h"

struct search {
	size_t low; /* the answer is from here to high */
	size_t high;
	size_t probe;
	size_t stride;
};

static inline struct search search_begin(size_t count, size_t guess)
{
	return (struct search){ 0, count, guess < count ? guess : count - 1, 1 };
}

/* Once a step overshoots, so do all later ones, and the search goes on by halves. */
static inline void search_narrow(struct search *search, bool probe_is_before)
{
	if (probe_is_before)
		search->low = search->probe + 1;
	else
		search->high = search->probe;
	search->probe += probe_is_before ? search->stride : -search->stride;
	search->stride *= 2;
	if (search->probe - search->low >= search->high - search->low)
		search->probe = search->low + (search->high - search->low) / 2;
}

/*
 * How many indexes below @count make @is_before true. It is an expression in @index, and is true of
 * all below some point. The time taken grows with the logarithm of the answer's distance from
 * @guess.
 */
#define search_near(index, count, guess, is_before)                 \
	__extension__({                                             \
		struct search search_ = search_begin(count, guess); \
		while (search_.low < search_.high) {                \
			size_t(index) = search_.probe;              \
			search_narrow(&search_, is_before);         \
		}                                                   \
		search_.low;                                        \
	})
