/* Why the engines were idle: the tables of causes and of the longest gaps. */
#pragma once

#include "base/sort.h"
#include "timelines/model.h"

/* @by_start is the spans of the engines, in order of their starts. Each engine's causes add up to
 * its idle time. */
void idle_summarise(struct model *model, const keyed_vec *by_start);
