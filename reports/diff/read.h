/* One side of a comparison, from a summary's JSON. A trace goes this way too, so both agree. */
#pragma once

#include <jansson.h>

#include "analysis/diff/compare.h"

/* Fills in the profiles of @diff. */
void diff_read(struct diff *diff, const json_t *before, const json_t *after);
