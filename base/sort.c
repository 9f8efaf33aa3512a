#include "base/sort.h"

#include <string.h>

/* No more than this are sorted by insertion, whatever their order. */
#define FEW_ITEMS 32
/* Nor are more, once insertion has moved each past this many others on average. */
#define MOST_MEAN_MOVES 6
/* More buckets than this would no longer fit a core's cache. */
#define MOST_BUCKET_BITS 12

/*
 * Times from a trace are mostly near their places already. Gives up, with the order of equal keys
 * kept, if these are not.
 */
static bool sort_by_insertion(struct keyed *items, size_t count)
{
	size_t moves = 0;

	for (size_t i = 1; i < count; i++) {
		struct keyed item = items[i];
		size_t place = i;

		if (items[i - 1].key <= item.key)
			continue;
		for (; place && items[place - 1].key > item.key; place--)
			items[place] = items[place - 1];
		items[place] = item;
		moves += i - place;
		if (moves > FEW_ITEMS * FEW_ITEMS / 2 + i * MOST_MEAN_MOVES)
			return false;
	}
	return true;
}

/* Equal stretches of the range of some keys. */
struct buckets {
	int64_t lowest;
	int shift;
	size_t count;
};

static size_t bucket_of(struct buckets buckets, int64_t key)
{
	return ((uint64_t)key - (uint64_t)buckets.lowest) >> buckets.shift;
}

/* About one for every two items, whose keys must not all be equal. */
static struct buckets buckets_for(const struct keyed *items, size_t count)
{
	int bits = (int)min_i64(63 - __builtin_clzll(count), MOST_BUCKET_BITS);
	struct buckets buckets = { INT64_MAX };
	int64_t highest = INT64_MIN;

	for (size_t i = 0; i < count; i++) {
		buckets.lowest = min_i64(buckets.lowest, items[i].key);
		highest = max_i64(highest, items[i].key);
	}
	buckets.shift = (int)max_i64(64 - __builtin_clzll(bucket_of(buckets, highest)) - bits, 0);
	buckets.count = bucket_of(buckets, highest) + 1;
	return buckets;
}

/* Copies @from into @to a bucket at a time, and sorts each. @from is scratch space afterwards. */
static void sort_by_buckets(struct keyed *from, struct keyed *to, size_t count)
{
	struct buckets buckets = buckets_for(from, count);
	uint32_t starts[(1 << MOST_BUCKET_BITS) + 2];

	memset(starts, 0, (buckets.count + 2) * sizeof(*starts));
	for (size_t i = 0; i < count; i++)
		starts[bucket_of(buckets, from[i].key) + 2]++;
	for (size_t i = 0; i < buckets.count; i++)
		starts[i + 2] += starts[i + 1];
	for (size_t i = 0; i < count; i++)
		to[starts[bucket_of(buckets, from[i].key) + 1]++] = from[i];
	for (size_t i = 0; i < buckets.count; i++) {
		size_t size = starts[i + 1] - starts[i];

		if (sort_by_insertion(to + starts[i], size))
			continue;
		memcpy(from, to + starts[i], size * sizeof(*from));
		sort_by_buckets(from, to + starts[i], size);
	}
}

void keyed_sort_array(struct keyed *items, size_t count)
{
	struct keyed *scratch;

	if (sort_by_insertion(items, count))
		return;
	scratch = memcpy(xreallocarray(NULL, count, sizeof(*items)), items, count * sizeof(*items));
	sort_by_buckets(scratch, items, count);
	free(scratch);
}

void keyed_sort(keyed_vec *items)
{
	keyed_sort_array(items->at, items->count);
}

/* A cycle of the permutation at a time, which needs no second array. */
void keyed_arrange(keyed_vec *order, void *elements, size_t element_bytes)
{
	char *bytes = elements, *first = xmalloc(element_bytes);

	keyed_sort(order);
	for (size_t start = 0; start < order->count; start++) {
		size_t place = start;

		if (order->at[start].index == start)
			continue;
		memcpy(first, bytes + start * element_bytes, element_bytes);
		for (size_t from; (from = order->at[place].index) != start; place = from) {
			memcpy(bytes + place * element_bytes, bytes + from * element_bytes,
			       element_bytes);
			order->at[place].index = place;
		}
		memcpy(bytes + place * element_bytes, first, element_bytes);
		order->at[place].index = place;
	}
	free(first);
	vec_free(order);
}

size_t keyed_search(const keyed_vec *items, int64_t key)
{
	return vec_lower_bound(items, key, key);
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
