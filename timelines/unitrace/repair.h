/* The pass that finds impossible times, and recovers or bounds them. */
#pragma once

#include "timelines/unitrace/dump.h"

/* Repairs the spans of @dump, which are the store's from @first_span on: calls, then commands. */
void repair_spans(struct build *build, const struct dump *dump, size_t first_span);
