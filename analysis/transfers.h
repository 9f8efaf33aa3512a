/* How many bytes were copied or filled in each direction, and how fast. */
#pragma once

#include "store/view.h"

void transfers_summarise(struct view *view);
