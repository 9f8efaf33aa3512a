#include "store/store.h"

const struct bounds *store_bounds_of(const struct store *store, uint32_t work)
{
	size_t at = vec_lower_bound(&store->bounds, work, work);

	return at < store->bounds.count && store->bounds.at[at].work == work ? &store->bounds.at[at]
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
