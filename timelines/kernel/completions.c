/*
 * When did each request finish? Much that looks like an answer is only a bound: a fence that nobody
 * listens to is signalled when someone polls it, and a request may be retired a second late.
 */
#include "base/units.h"
#include "timelines/kernel/passes.h"

/* Signals this close together came from one interrupt, which tells only when the last finished. */
#define BURST_NS (2 * NS_PER_US)

/* The notifies of @engine that raised its global number, keyed by that number past its wraps. */
static keyed_vec rising_notifies(struct kernel_engine *engine)
{
	keyed_vec rising = { 0 };

	steps_sort(&engine->notifies);
	vec_for_each(step, &engine->notifies) {
		int64_t highest =
			rising.count ? vec_last(&rising)->key : (int64_t)step->subject - 1;
		int32_t rise = (int32_t)(step->subject - (uint32_t)highest);

		if (rise > 0)
			keyed_add(&rising, highest + rise, step - engine->notifies.at);
	}
	return rising;
}

/*
 * A notify says that everything up to its global number is done, and that the last just finished.
 */
static void apply_notifies(struct capture *capture)
{
	keyed_vec *rising = xcalloc(capture->engines.count, sizeof(*rising));

	for (size_t i = 0; i < capture->engines.count; i++)
		rising[i] = rising_notifies(&capture->engines.at[i]);
	vec_for_each(request, &capture->requests) {
		const keyed_vec *notifies = &rising[request->engine];
		int64_t global, time_ns;
		size_t found;

		if (!request->global || !notifies->count)
			continue;
		global = notifies->at[0].key +
			 (int32_t)(request->global - (uint32_t)notifies->at[0].key);
		/* If every request was notified, the global number is the position. */
		found = (size_t)(global - notifies->at[0].key);
		if (found >= notifies->count || notifies->at[found].key != global)
			found = keyed_search(notifies, global);
		if (found == notifies->count)
			continue;
		time_ns = capture->engines.at[request->engine]
				  .notifies.at[notifies->at[found].index]
				  .time_ns;
		/*
		 * Else the number has gone to another request, and the capture misses this one's
		 * next.
		 */
		if (time_ns < max_i64(request->last_handed_ns, request->unfinished_ns) ||
		    (request->add_ns != NEVER && time_ns < request->add_ns))
			continue;
		if (notifies->at[found].key == global) {
			request->signal_ns = min_i64(request->signal_ns, time_ns);
			add_kind(&request->seen, REQUEST_NOTIFY);
		} else {
			request->bound_ns = min_i64(request->bound_ns, time_ns);
		}
	}
	for (size_t i = 0; i < capture->engines.count; i++) {
		vec_free(&rising[i]);
		vec_free(&capture->engines.at[i].notifies);
	}
	free(rising);
}

static bool was_listened_to(const struct capture *capture, const struct request *request)
{
	return !has_kind(capture->seen, REQUEST_FENCE_LISTEN) || request->first_wait != NONE ||
	       has_kind(request->seen, REQUEST_FENCE_LISTEN) ||
	       has_kind(request->seen, REQUEST_NOTIFY);
}

/* When @request finished, or NEVER. Its bound_ns is still only its retire, or a later notify. */
static int64_t prompt_end_ns(const struct capture *capture, const struct request *request)
{
	if (request->is_long_running)
		return NEVER;
	/* Retiring signals the fence if nothing has yet. */
	if (request->signal_ns < request->bound_ns && was_listened_to(capture, request))
		return request->signal_ns;
	if (request->woken_ns == NEVER || request->woken_ns < request->unfinished_ns ||
	    request->woken_ns < request->last_handed_ns)
		return NEVER;
	return min_i64(request->woken_ns, request->bound_ns);
}

void pass_find_completions(struct capture *capture)
{
	apply_notifies(capture);
	vec_for_each(timeline, &capture->timelines) {
		/* A request finishes no later than those after it. */
		int64_t later_ns = NEVER;

		for (uint32_t i = timeline->count; i--;) {
			struct request *request = capture_request_at(capture, timeline->first + i);
			int64_t done_ns = prompt_end_ns(capture, request);

			request->done_ns = done_ns < later_ns - BURST_NS ? done_ns : NEVER;
			later_ns = min_i64(min_i64(later_ns, done_ns),
					   min_i64(request->bound_ns, request->signal_ns));
			request->bound_ns = later_ns;
		}
	}
}
