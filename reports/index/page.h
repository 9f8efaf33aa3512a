/* A page of tables that can be sorted and filtered, in one file that needs no network. */
#pragma once

#include <jansson.h>

#include "base/sink.h"
#include "store/table.h"

void page_write(struct sink *out, const char *title, const char *headline,
		const struct names *names, const struct table *tables, size_t table_count);

/* The page of a batch, whose script makes the tables from what index.json holds. Releases
 * @job_tables. */
void page_write_index(struct sink *out, const char *headline, const json_t *index,
		      json_t *job_tables);

/* How the script is told of the columns of @kind that have a title. */
json_t *page_columns(const struct table_kind *kind);
