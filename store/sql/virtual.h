/* The relations of a view, as virtual tables of SQLite. */
#pragma once

#include <sqlite3.h>

#include "store/relations.h"

struct catalog {
	relation_vec relations;
	const struct view *view; /* needed only once a statement runs */
	/* Each is set when a statement is prepared that does. */
	bool reads_view;
	bool reads_summary;
};

/* Adds a table to @schema of @db for each relation. Returns an SQLite result code. */
int virtual_tables_add(sqlite3 *db, const char *schema, struct catalog *catalog);

/* A blob is taken for text. Text may be unprintable, and lasts only as long as @value. */
struct value value_of_sql(sqlite3_value *value);
