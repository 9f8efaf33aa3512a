/* A page of tables that can be sorted and filtered, in one file that needs no network. */
#pragma once

#include <jansson.h>

#include "base/sink.h"

/* The page of a batch, whose script makes the tables from what index.json holds. Releases
 * @job_tables. */
void page_write_index(struct sink *out, const char *headline, const json_t *index,
		      json_t *job_tables);
