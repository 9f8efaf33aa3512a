#include "analysis/diff/pairing.h"

/* Fragments are tried against each thread of the other run, in a group of at most this many. */
#define MOST_TO_SEARCH 64

struct candidate {
	const struct thread *thread;
	bool is_after;
	name_t group; /* its process's name if both runs have that, such as a test's; or empty */
};

typedef VEC(struct candidate) candidate_vec;

struct pairing {
	const struct profile *before;
	const struct profile *after;
	thread_pairs pairs;
};

static size_t common_length(const step_vec *a, const step_vec *b)
{
	size_t length = 0;

	while (length < min_size(a->count, b->count) && a->at[length] == b->at[length])
		length++;
	return length;
}

/*
 * The longest start of @part that occurs in @whole, and where it first does (Knuth-Morris-Pratt).
 */
static size_t best_match(const step_vec *part, const step_vec *whole, size_t *offset)
{
	uint32_t *borders = xcalloc(part->count + 1, sizeof(*borders));
	size_t best = 0;

	for (size_t i = 1, length = 0; i < part->count; i++) {
		while (length && part->at[i] != part->at[length])
			length = borders[length];
		length += part->at[i] == part->at[length];
		borders[i + 1] = length;
	}
	for (size_t i = 0, length = 0; i < whole->count && best < part->count; i++) {
		while (length && whole->at[i] != part->at[length])
			length = borders[length];
		length += whole->at[i] == part->at[length];
		if (length > best) {
			best = length;
			*offset = i + 1 - length;
		}
	}
	free(borders);
	return best;
}

/* A fragment may come from anywhere in a run, so it is laid where it fits the other best. */
static struct thread_pair aligned(const struct pairing *pairing, const struct thread *before,
				  const struct thread *after)
{
	struct thread_pair best = { before, after }, other = best;

	if (pairing->after->has_fragments)
		best.length = best_match(&after->calls, &before->calls, &best.before_at);
	else
		best.length = common_length(&before->calls, &after->calls);
	if (pairing->before->has_fragments)
		other.length = best_match(&before->calls, &after->calls, &other.after_at);
	return other.length > best.length ? other : best;
}

static void leave_single(struct pairing *pairing, struct candidate single)
{
	*vec_push(&pairing->pairs) = (struct thread_pair){ single.is_after ? NULL : single.thread,
							   single.is_after ? single.thread : NULL };
}

static void pair_by_search(struct pairing *pairing, const struct candidate *group, size_t count)
{
	bool paired[MOST_TO_SEARCH] = { false };
	keyed_vec fits = { 0 };

	for (size_t a = 0; a < count; a++)
		for (size_t b = 0; b < count; b++)
			if (!group[a].is_after && group[b].is_after)
				keyed_add(
					&fits,
					-(int64_t)aligned(pairing, group[a].thread, group[b].thread)
						 .length,
					a * count + b);
	keyed_sort(&fits);
	vec_for_each(fit, &fits) {
		size_t a = fit->index / count, b = fit->index % count;

		if (paired[a] || paired[b])
			continue;
		paired[a] = paired[b] = true;
		*vec_push(&pairing->pairs) = aligned(pairing, group[a].thread, group[b].thread);
	}
	for (size_t i = 0; i < count; i++)
		if (!paired[i])
			leave_single(pairing, group[i]);
	vec_free(&fits);
}

/* The positions in a group of one run's threads that have no partner yet, rising. */
typedef VEC(size_t) waiting_vec;

static bool waits_from(const waiting_vec *waiting, size_t start)
{
	return waiting->count && *vec_last(waiting) >= start;
}

/*
 * Sorting has put threads that begin alike side by side, in nested ranges. As each range ends, its
 * threads are paired with each other; those left over wait for a range that shares fewer calls.
 */
static void pair_neighbours(struct pairing *pairing, const struct candidate *group, size_t count)
{
	VEC(struct range {
		size_t start;
		int64_t shared_calls;
	}) open = { 0 };
	waiting_vec waiting[2] = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct range next = { i, -1 };

		*vec_push(&waiting[group[i].is_after]) = i;
		if (i + 1 < count)
			next.shared_calls = (int64_t)common_length(&group[i].thread->calls,
								   &group[i + 1].thread->calls);
		while (open.count && vec_last(&open)->shared_calls > next.shared_calls) {
			next.start = open.at[--open.count].start;
			while (waits_from(&waiting[0], next.start) &&
			       waits_from(&waiting[1], next.start))
				*vec_push(&pairing->pairs) = aligned(
					pairing, group[waiting[0].at[--waiting[0].count]].thread,
					group[waiting[1].at[--waiting[1].count]].thread);
		}
		if (!open.count || vec_last(&open)->shared_calls < next.shared_calls)
			*vec_push(&open) = next;
	}
	for (size_t side = 0; side < 2; side++) {
		vec_for_each(position, &waiting[side])
			leave_single(pairing, group[*position]);
		vec_free(&waiting[side]);
	}
	vec_free(&open);
}

static void add_candidates(candidate_vec *candidates, const struct profile *own,
			   const struct profile *other, bool is_after)
{
	struct map processes = { 0 };

	vec_for_each(thread, &other->threads)
		*map_put(&processes, thread->process) = 0;
	vec_for_each(thread, &own->threads)
		*vec_push(candidates) = (struct candidate){
			thread, is_after,
			map_get(&processes, thread->process) == NONE ? 0 : thread->process
		};
	map_free(&processes);
}

static int by_calls(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	size_t common;

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	common = common_length(&a->thread->calls, &b->thread->calls);
	if (call_at(a->thread, common) != call_at(b->thread, common))
		return call_at(a->thread, common) < call_at(b->thread, common) ? -1 : 1;
	if (a->is_after != b->is_after)
		return a->is_after - b->is_after;
	return (a->thread > b->thread) - (a->thread < b->thread);
}

thread_pairs pair_threads(const struct profile *before, const struct profile *after)
{
	struct pairing pairing = { before, after };
	candidate_vec sorted = { 0 };

	vec_reserve(&sorted, before->threads.count + after->threads.count);
	add_candidates(&sorted, before, after, false);
	add_candidates(&sorted, after, before, true);
	qsort(sorted.at, sorted.count, sizeof(*sorted.at), by_calls);
	for (size_t start = 0, end = 0; start < sorted.count; start = end) {
		while (end < sorted.count && sorted.at[end].group == sorted.at[start].group)
			end++;
		if ((before->has_fragments || after->has_fragments) &&
		    end - start <= MOST_TO_SEARCH)
			pair_by_search(&pairing, sorted.at + start, end - start);
		else
			pair_neighbours(&pairing, sorted.at + start, end - start);
	}
	vec_free(&sorted);
	return pairing.pairs;
}
