/* A page of tables that can be sorted and filtered, in one file that needs no network. */
#pragma once

#include "base/sink.h"
#include "store/table.h"

/* A column with this key holds a relative path, to which the row's first cell then links. */
#define PAGE_LINK_KEY "report"
/* A click on a cell of the column with this key filters all the tables by its text. */
#define PAGE_FILTER_KEY "tag"

void page_write(struct sink *out, const char *title, const char *headline,
		const struct names *names, const struct table *tables, size_t table_count);
