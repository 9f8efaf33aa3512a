/*
 * A wait is a thread blocked on a request. A dma_fence wait may wrap an i915 one: it counts once.
 */
#include "store/recorded.h"
#include "timelines/kernel/collect.h"
#include "timelines/kernel/lanes.h"
#include "timelines/kernel/passes.h"

static bool is_beginning(enum request_event kind)
{
	return kind == REQUEST_WAIT_BEGIN || kind == REQUEST_FENCE_WAIT_BEGIN;
}

static enum request_event beginning_of(enum request_event kind)
{
	return kind == REQUEST_WAIT_BEGIN || kind == REQUEST_WAIT_END ? REQUEST_WAIT_BEGIN
								      : REQUEST_FENCE_WAIT_BEGIN;
}

static uint32_t add_wait(struct capture *capture, const struct moment *moment)
{
	struct request *request = &capture->requests.at[moment->subject];

	*vec_push(&capture->waits) = (struct wait){
		.start_ns = is_beginning(moment->kind) ? moment->time_ns : NEVER,
		.end_ns = is_beginning(moment->kind) ? NEVER : moment->time_ns,
		.task = moment->value,
		.next = request->first_wait,
		.begun_by = beginning_of(moment->kind),
	};
	request->first_wait = capture->waits.count - 1;
	return request->first_wait;
}

void pass_pair_waits(struct capture *capture)
{
	struct map latest = { 0 }; /* by request and task */

	moments_sort(&capture->wait_moments);
	vec_for_each(moment, &capture->wait_moments) {
		uint32_t *index = map_put(&latest, map_key(moment->subject, moment->value));
		struct wait *wait = *index == NONE ? NULL : &capture->waits.at[*index];
		bool is_open = wait && wait->end_ns == NEVER;
		bool is_nested = wait && wait->begun_by != beginning_of(moment->kind);

		if (moment + FETCH_AHEAD <= vec_last(&capture->wait_moments))
			__builtin_prefetch(
				&capture->requests.at[moment[FETCH_AHEAD].subject].first_wait);
		/* Two trace buffers may both have logged it. */
		if (is_open && wait->start_ns == moment->time_ns && is_beginning(moment->kind))
			continue;
		if (is_beginning(moment->kind) ? !(is_open && is_nested) : !wait)
			*index = add_wait(capture, moment);
		else if (is_open && !is_nested)
			wait->end_ns = moment->time_ns;
	}
	map_free(&latest);
	vec_free(&capture->wait_moments);
}

static void emit_wait(struct capture *capture, const struct request *request, uint32_t awaited,
		      const struct wait *wait)
{
	struct store *store = capture->store;
	uint32_t thread =
		lanes_thread(capture, wait->task, &capture->timelines.at[request->timeline], false);
	int64_t start_ns = wait->start_ns, end_ns = wait->end_ns;
	bool is_whole = start_ns != NEVER && end_ns != NEVER;
	struct work *work;
	struct span *span;

	if (start_ns == NEVER)
		start_ns = request->add_ns == NEVER ? capture->start_ns : end_ns;
	if (end_ns == NEVER)
		end_ns = min_i64(request->bound_ns, capture->last_event_ns);
	work = store_add_work(store, WORK_OTHER, 0, thread, store->works.at[awaited].engine);
	work->id = request->seqno;
	work->id_kind = ID_NUMBER;
	span = store_add_span(store, PHASE_WAIT, start_ns, max_i64(start_ns, end_ns));
	span_set_reason(store, span, store->tracks.at[thread].label);
	if (!is_whole) {
		span->quality = QUALITY_INCOMPLETE;
		span->finding = FINDING_INCOMPLETE_REQUESTS;
		finding_count(store, FINDING_INCOMPLETE_REQUESTS, 1);
	}
	/* A wait that timed out or was interrupted was not ended by its request. */
	store_add_edge(store, EDGE_WAIT, awaited, span->work,
		       wait->end_ns != NEVER &&
				       wait->end_ns >= request->earliest_end_ns - CLOCK_SKEW_NS
			       ? QUALITY_MEASURED
			       : QUALITY_INCOMPLETE);
}

void pass_emit_waits(struct capture *capture, uint32_t first_work)
{
	for (uint32_t i = 0; i < capture->requests.count; i++)
		for (uint32_t index = capture->requests.at[i].first_wait; index != NONE;
		     index = capture->waits.at[index].next)
			emit_wait(capture, &capture->requests.at[i], first_work + i,
				  &capture->waits.at[index]);
}
