/* --table: one table of the summary, whole. */
#pragma once

#include "reports/writer.h"

/* What writes options->table in the format of @writer; NULL if that format cannot hold a table. */
const struct writer *one_table_writer(const struct writer *writer);

/* Whether any summary can have a table with this key. */
bool one_table_exists(const char *key);
/* Those keys, as "a, b, c". The caller frees it. */
char *one_table_keys(void);
