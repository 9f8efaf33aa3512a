/* The tables of device commands and host calls, by name. */
#pragma once

#include "timelines/model.h"

void named_summarise(struct model *model);
