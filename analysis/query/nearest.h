/* What a query may have meant by a table or a column that does not exist. */
#pragma once

#include "base/error.h"
#include "store/relations.h"

/* If @error is SQLite's message about such a name in @sql, adds the nearest names to it. */
void nearest_suggest(struct error *error, const char *sql, const relation_vec *relations);
