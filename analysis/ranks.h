/* The balance between ranks. */
#pragma once

#include "analysis/collectives.h"

/* Adds the table `ranks`, from the table `processes` and the time that each waited for others. */
void ranks_summarise(struct view *view, const struct collectives *collectives);
