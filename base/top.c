#include "base/top.h"

uint32_t top_insert(struct top *top, int64_t key)
{
	keyed_vec *heap = &top->items;
	size_t place = 0;
	uint32_t slot;

	if (heap->count < top->limit) {
		slot = heap->count;
		keyed_add(heap, key, slot);
		/* Sorted is one way of being a heap. */
		if (heap->count == top->limit)
			keyed_sort(heap);
		return slot;
	}
	slot = heap->at[0].index;
	for (size_t child; (child = 2 * place + 1) < heap->count; place = child) {
		child += child + 1 < heap->count && heap->at[child + 1].key < heap->at[child].key;
		if (heap->at[child].key >= key)
			break;
		heap->at[place] = heap->at[child];
	}
	heap->at[place] = (struct keyed){ key, slot };
	return slot;
}

void top_sort(struct top *top)
{
	vec_for_each(item, &top->items)
		item->key = ~item->key;
	keyed_sort(&top->items);
	vec_for_each(item, &top->items)
		item->key = ~item->key;
}
