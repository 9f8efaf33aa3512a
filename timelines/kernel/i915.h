/* The handler of i915's events. */
#pragma once

#include "timelines/kernel/capture.h"

void i915_handle(struct capture *capture, const struct kernel_event *event);

/* Whether @event's seqno cannot be right, as when the end of its line is missing. */
bool i915_is_stray(const struct capture *capture, const struct kernel_event *event);
