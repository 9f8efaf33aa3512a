/* Which ranks the others keep waiting for, and what they spend the extra time on. */
#pragma once

#include "analysis/collectives.h"

/* How much later collectives ended because each process came last, by process. To be freed. */
int64_t *stragglers_delays(const struct view *view, const struct collectives *collectives);

/* Adds a line to the verdict for each process that is late in most of its steps. */
void stragglers_offer(struct view *view, const struct collectives *collectives);
