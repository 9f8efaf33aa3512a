/* The page of a batch, a diff or a trend: one file, whose script makes it from its data. */
#pragma once

#include "base/sink.h"

/* Writes the page around @script, with @json in the element `data`. */
void page_fill(struct sink *out, const char *script, struct text json);
