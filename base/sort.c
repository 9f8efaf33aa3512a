#include "base/sort.h"

#include <string.h>

#define DIGIT_BITS 11
#define DIGIT_VALUES (1U << DIGIT_BITS)
#define FEW_ITEMS 48

static void insertion_sort(struct keyed *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t place = i;

		for (; place && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
	}
}

static size_t digit_of(struct keyed item, int64_t lowest, int shift)
{
	return ((uint64_t)item.key - (uint64_t)lowest) >> shift & (DIGIT_VALUES - 1);
}

static void radix_sort(keyed_vec *items, int64_t lowest, uint64_t range)
{
	size_t count = items->count;
	struct keyed *from = items->at, *to = xreallocarray(NULL, count, sizeof(*to)), *swap;

	for (int shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS) {
		size_t starts[DIGIT_VALUES + 1] = { 0 };

		for (size_t i = 0; i < count; i++)
			starts[digit_of(from[i], lowest, shift) + 1]++;
		for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[starts[digit_of(from[i], lowest, shift)]++] = from[i];
		swap = from;
		from = to;
		to = swap;
	}
	free(to);
	items->at = from;
	items->capacity = count;
}

void keyed_sort(keyed_vec *items)
{
	int64_t lowest = INT64_MAX, highest = INT64_MIN;
	bool sorted = true;

	vec_for_each(item, items) {
		sorted &= item->key >= highest;
		lowest = min_i64(lowest, item->key);
		highest = max_i64(highest, item->key);
	}
	if (sorted)
		return;
	if (items->count <= FEW_ITEMS)
		insertion_sort(items->at, items->count);
	else
		radix_sort(items, lowest, (uint64_t)highest - (uint64_t)lowest);
}

size_t keyed_search(const keyed_vec *items, int64_t key)
{
	size_t low = 0, high = items->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items->at[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Moves the values up to @limit to the front, and counts them. Branch-free: they are random. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
	size_t front = 0;

	for (size_t i = 0; i < count; i++) {
		int64_t value = values[i];

		values[i] = values[front];
		values[front] = value;
		front += value <= limit;
	}
	return front;
}

int64_t select_rank(int64_t *values, size_t count, size_t rank)
{
	for (uint64_t random = count; count > 1;) {
		int64_t pivot;
		size_t front;

		random = random * 6364136223846793005 + 1442695040888963407;
		pivot = values[(random >> 32) % count];
		front = partition(values, count, pivot);
		if (rank >= front) {
			values += front;
			count -= front;
			rank -= front;
		} else if (front < count) {
			count = front;
		} else {
			/* The pivot is the greatest value: set its copies aside. */
			count = pivot == INT64_MIN ? 0 : partition(values, count, pivot - 1);
			if (rank >= count)
				return pivot;
		}
	}
	return values[0];
}
