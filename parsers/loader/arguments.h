/* Finds the few values that matter among the arguments of a result line. */
#pragma once

#include "timelines/loader/events.h"

/* Fills in what the API row of @event asks for. @arguments follow the opening bracket. */
void arguments_read(struct loader_event *event, struct text arguments);
