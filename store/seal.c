#include "store/seal.h"

static void restore_recorded(struct store *store)
{
	vec_for_each(span, &store->spans) {
		if (span->start_ns == span_raw_start_ns(span) &&
		    span->end_ns == span_raw_end_ns(span))
			continue;
		span->start_ns = span_raw_start_ns(span);
		span->end_ns = span_raw_end_ns(span);
		span->quality = QUALITY_MEASURED;
		span->finding = FINDING_NONE;
		span->reason = 0;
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
