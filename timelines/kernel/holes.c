/*
 * Where the tracer lost events and the trace falls silent, nothing shows that an engine stayed
 * busy.
 */
#include "timelines/kernel/passes.h"

static void add_blind_spot(struct store *store, uint32_t source, int64_t start_ns, int64_t end_ns)
{
	*vec_push(&store->blind_spots) = (struct blind_spot){ start_ns, end_ns, source };
}

static bool lies_mostly_in_hole(const struct capture *capture, const keyed_vec *ends,
				const struct slice *slice)
{
	int64_t hidden_ns = 0;

	for (size_t i = keyed_search(ends, slice->start_ns);
	     i < ends->count && capture->holes.at[i].start_ns < slice->end_ns; i++)
		hidden_ns += min_i64(slice->end_ns, capture->holes.at[i].end_ns) -
			     max_i64(slice->start_ns, capture->holes.at[i].start_ns);
	return hidden_ns > (slice->end_ns - slice->start_ns) / 2;
}

static void doubt_request(struct capture *capture, const keyed_vec *ends, struct request *request)
{
	for (uint32_t index = request->first_slice; index != NONE;
	     index = capture->slices.at[index].next) {
		struct slice *slice = &capture->slices.at[index];

		if (slice->basis != BASIS_RECORDED && lies_mostly_in_hole(capture, ends, slice)) {
			slice->basis = BASIS_IN_HOLE;
			request->is_in_hole = true;
		}
	}
}

void pass_doubt_holes(struct capture *capture, uint32_t source)
{
	keyed_vec ends = { 0 };

	/* Beside a longer input, this one tells nothing of the time around it. */
	add_blind_spot(capture->store, source, -NEVER, capture->first_event_ns);
	vec_for_each(hole, &capture->holes) {
		add_blind_spot(capture->store, source, hole->start_ns, hole->end_ns);
		keyed_add(&ends, hole->end_ns, 0);
	}
	add_blind_spot(capture->store, source, capture->last_event_ns, NEVER);
	for (size_t i = 0; ends.count && i < capture->requests.count; i++)
		doubt_request(capture, &ends, &capture->requests.at[i]);
	vec_free(&ends);
}
