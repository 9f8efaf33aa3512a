/*
 * `gtline record` has a task that makes i915 retire finished requests every 100 us. A request that
 * one poll did not retire had not finished then.
 */
#pragma once

#include "timelines/kernel/capture.h"

#define POLLER_NAME "gtline-poll"

/* Notes @event, of any kind, if it is the polling task's. */
void polls_watch(struct capture *capture, const struct kernel_event *event);

/* Puts the polls in time order, once all events are in. */
void polls_settle(struct capture *capture);

/* Raises the earliest end of @request to the last poll before its bound. */
void polls_raise_earliest_end(struct capture *capture, struct request *request);

static inline bool capture_is_polled(const struct capture *capture)
{
	return capture->poller.sleeps.count || !extent_is_empty(capture->poller.retires);
}
