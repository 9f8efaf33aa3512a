#include "store/parts.h"

/* Two CPUs' clocks, and so the two sides of a cut, disagree by less. */
#define SKEW_NS NS_PER_MS

static void release_parts(void *state)
{
	part_vec *parts = state;

	vec_free(parts);
}

static const struct annex_kind parts_annex = { sizeof(part_vec), release_parts };

part_vec *store_parts(struct store *store)
{
	return store_annex(store, &parts_annex);
}

/* A part that goes back over much of a short recording is another recording. */
static bool goes_back(struct extent before, int64_t start_ns)
{
	return start_ns < before.end_ns - min_i64(extent_length_ns(before) / 16, SKEW_NS);
}

bool part_follows(struct extent before, int64_t start_ns)
{
	return !goes_back(before, start_ns) &&
	       start_ns <= add_saturating(before.end_ns, PART_GAP_NS);
}

keyed_vec parts_better_order(const part_vec *parts)
{
	keyed_vec order = { 0 };
	bool joins_more = false, is_one_clock = true;

	vec_for_each(part, parts)
		keyed_add(&order, part->extent.end_ns, part - parts->at);
	/* Of two that begin in the same microsecond, the one that ends first is the earlier. */
	keyed_sort(&order);
	vec_for_each(item, &order)
		item->key = parts->at[item->index].extent.start_ns;
	keyed_sort(&order);
	for (size_t i = 1; i < order.count; i++) {
		const struct part *before = &parts->at[order.at[i - 1].index];
		const struct part *part = &parts->at[order.at[i].index];
		struct extent so_far = { order.at[0].key, before->extent.end_ns };

		is_one_clock &= !goes_back(so_far, part->extent.start_ns) &&
				part->offset_ns == before->offset_ns;
		joins_more |= part_follows(so_far, part->extent.start_ns) &&
			      !(part == before + 1 && part->continues);
	}
	if (!joins_more || !is_one_clock)
		vec_free(&order);
	return order;
}
