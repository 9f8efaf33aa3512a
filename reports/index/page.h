/* A batch's index.html: tables that can be sorted and filtered, and that need no network. */
#pragma once

#include <jansson.h>

#include "base/sink.h"

/* The page's script makes the tables from @index, as in index.json. Releases @job_tables. */
void page_write_index(struct sink *out, const char *headline, const json_t *index,
		      json_t *job_tables);
