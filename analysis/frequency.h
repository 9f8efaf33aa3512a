/* The GPU's clock, as a kernel trace records its changes. */
#pragma once

#include "store/view.h"

bool series_is_engine_clock(const struct store *store, const struct series *series);

/* The mean of @series over the part of @stretch from its first point on; NAN if there is none. */
double series_mean(const struct series *series, struct extent stretch);

/* Adds the table `frequency`, if the clock was recorded. */
void frequency_summarise(struct view *view);
