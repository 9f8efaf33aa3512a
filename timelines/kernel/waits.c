/*
 * A wait is a thread blocked on a request. A dma_fence wait may wrap an i915 one: it counts once.
 */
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

static uint32_t add_wait(struct capture *capture, const struct step *step)
{
	struct request *request = &capture->requests.at[step->subject];

	*vec_push(&capture->waits) = (struct wait){
		.start_ns = is_beginning(step->kind) ? step->time_ns : NEVER,
		.end_ns = is_beginning(step->kind) ? NEVER : step->time_ns,
		.task = step->value,
		.next = request->first_wait,
		.begun_by = beginning_of(step->kind),
	};
	request->first_wait = capture->waits.count - 1;
	return request->first_wait;
}

void pass_pair_waits(struct capture *capture)
{
	struct map latest = { 0 }; /* by request and task */

	steps_sort(&capture->wait_steps);
	vec_for_each(step, &capture->wait_steps) {
		uint32_t *index = map_put(&latest, map_key(step->subject, step->value));
		struct wait *wait = *index == NONE ? NULL : &capture->waits.at[*index];
		bool is_open = wait && wait->end_ns == NEVER;
		bool is_nested = wait && wait->begun_by != beginning_of(step->kind);

		/* Two trace buffers may both have logged it. */
		if (is_open && wait->start_ns == step->time_ns && is_beginning(step->kind))
			continue;
		/* A wait that a signal interrupts is begun again, so only the last end tells. */
		capture->requests.at[step->subject].woken_ns =
			is_beginning(step->kind) ? NEVER : step->time_ns;
		if (is_beginning(step->kind) ? !(is_open && is_nested) : !wait)
			*index = add_wait(capture, step);
		else if (is_open && !is_nested)
			wait->end_ns = step->time_ns;
	}
	map_free(&latest);
	vec_free(&capture->wait_steps);
}
