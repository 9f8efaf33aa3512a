/* The requests that took longest from being submitted to being done, and where that time went. */
#pragma once

#include "timelines/model.h"

void slowest_summarise(struct model *model);
