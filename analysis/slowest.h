/* The requests that took longest from being submitted to being done, and where that time went. */
#pragma once

#include "store/view.h"

void slowest_summarise(struct view *view);
