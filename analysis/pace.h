/* How long a step or a frame takes: the figure that a report leads with, and a diff gates on. */
#pragma once

#include "store/stats.h"
#include "store/view.h"

/* Adds a row to `pace` for @lengths, in group 0, of what is called @unit, such as "frame". */
void pace_add(struct view *view, const char *unit, name_t subject, const sample_vec *lengths,
	      int64_t process_count);

/* The same for @steps, which are some of one process. */
void pace_add_steps(struct view *view, struct step_list steps, int64_t process_count);
