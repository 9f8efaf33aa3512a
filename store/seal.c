#include "store/seal.h"

#include "store/recorded.h"

static void restore_recorded(struct store *store)
{
	vec_for_each(span, &store->spans) {
		struct extent recorded = span_recorded_extent(store, span);

		if (span->start_ns == recorded.start_ns && span->end_ns == recorded.end_ns)
			continue;
		span_keep_recorded(store, span);
		span->start_ns = recorded.start_ns;
		span->end_ns = recorded.end_ns;
		span->quality = QUALITY_MEASURED;
		span->finding = FINDING_NONE;
		span_set_reason(store, span, 0);
	}
}

int store_seal(struct store *store, const struct seal_options *options, struct error *error)
{
	store_conclude(store);
	vec_for_each(pass, &store->passes)
		(*pass)(store);
	if (options->raw)
		restore_recorded(store);
	if (clocks_align(store, &options->offsets, error))
		return -1;
	store_build_index(store);
	if (store->last_pass)
		store->last_pass(store);
	return 0;
}
