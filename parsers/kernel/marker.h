/* What a program wrote to trace_marker, in the forms of atrace and of gpuvis. */
#pragma once

#include "timelines/kernel/event.h"

/* Sets the kind and the fields of @event from the text that was written. */
void marker_read(struct kernel_event *event, struct text text);
