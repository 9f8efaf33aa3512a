/* The text of sched_switch and the wake-ups: as the kernel prints it, and as libtraceevent does. */
#pragma once

#include "timelines/kernel/event.h"

void sched_read(struct kernel_event *event, struct text payload);
