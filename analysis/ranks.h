/* How evenly the ranks of a job keep their devices busy. */
#pragma once

#include "store/view.h"

/* Reads the table of processes, so it comes after that. */
void ranks_summarise(struct view *view);
