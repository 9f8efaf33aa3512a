#include "store/store.h"

static int compare_work(const void *work, const void *bounds)
{
	uint32_t wanted = *(const uint32_t *)work, found = ((const struct bounds *)bounds)->work;

	return (wanted > found) - (wanted < found);
}

const struct bounds *store_bounds_of(const struct store *store, uint32_t work)
{
	return store->bounds.count ? bsearch(&work, store->bounds.at, store->bounds.count,
					     sizeof(*store->bounds.at), compare_work)
				   : NULL;
}

struct extent store_end_of_request(const struct store *store, uint32_t work)
{
	const struct bounds *bounds;
	struct extent end = NO_EXTENT;
	struct span_list spans;

	if (store->works.at[work].kind != WORK_REQUEST)
		return end;
	bounds = store_bounds_of(store, work);
	if (bounds)
		return (struct extent){ bounds->earliest_end_ns, bounds->latest_end_ns };
	spans = store_spans_of(store, work);
	vec_for_each(span, &spans)
		if (span->phase == PHASE_EXECUTE)
			end = (struct extent){ span->end_ns, span->end_ns };
	return end;
}

void bounds_shift(struct bounds *bounds, int64_t by_ns)
{
	int64_t *times[] = { &bounds->earliest_start_ns, &bounds->engine_busy_from_ns,
			     &bounds->context_busy_from_ns, &bounds->earliest_end_ns,
			     &bounds->latest_end_ns };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (*times[i] != INT64_MAX)
			*times[i] = add_saturating(*times[i], by_ns);
}
