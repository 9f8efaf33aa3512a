/*
 * The aggregates percentile(X, PERCENT) and median(X), which go by nearest rank as the summary
 * does.
 */
#pragma once

#include <sqlite3.h>

/* Returns an SQLite result code. */
int percentile_functions_add(sqlite3 *db);
