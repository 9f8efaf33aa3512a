/* The figures of a model: how busy each engine was, with what, and how long things took. */
#pragma once

#include "timelines/model.h"

/* Fills in the model's tables and busy time from its selected spans, and sorts its findings. */
void summarise(struct model *model, unsigned int threads);

/* The length of the stretch that is reported on; UNKNOWN if no source has times. */
int64_t summary_duration_ns(const struct model *model);
