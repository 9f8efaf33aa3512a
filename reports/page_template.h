/* The page of a batch, a diff or a trend: one file, whose script makes it from its data. */
#pragma once

#include <jansson.h>

#include "base/sink.h"
#include "store/table.h"

/* Writes the page around @script, with @json in the element `data`. */
void page_fill(struct sink *out, const char *script, struct text json);

/* How the script is told of a table: its key, its title, and the columns that have one. */
json_t *page_describe_table(const struct table_kind *kind);
