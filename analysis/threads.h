/* How the threads that take part in GPU work spent their time, and who kept them from a CPU. */
#pragma once

#include "store/view.h"

/* Adds the table `threads`, if the scheduler was recorded. */
void threads_summarise(struct view *view);
