/* The figures of a view: how busy each engine was, with what, and how long things took. */
#pragma once

#include "store/view.h"

/* Fills in the view's tables and busy time from its selected spans, and sorts its findings. */
void summarise(struct view *view, unsigned int threads);
