/* The tables of device commands and host calls, by name. */
#pragma once

#include "store/view.h"

void named_summarise(struct view *view);
