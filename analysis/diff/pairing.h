/*
 * Which thread of one run is which of another. Ids change from run to run, and threads start in any
 * order, so each is paired with the one that it stays alike with for longest.
 */
#pragma once

#include "analysis/diff/profile.h"

struct thread_pair {
	const struct thread *before; /* one of the two is NULL if the other has no partner */
	const struct thread *after;
	/* The calls that they have in common: how many, and where in each they start. */
	size_t length;
	size_t before_at;
	size_t after_at;
};

typedef VEC(struct thread_pair) thread_pairs;

/* Every thread of the two runs is in one pair. The caller frees the vector. */
thread_pairs pair_threads(const struct profile *before, const struct profile *after);

/* Empty past the end. */
static inline name_t call_at(const struct thread *thread, size_t position)
{
	return thread && position < thread->calls.count ? thread->calls.at[position] : 0;
}
