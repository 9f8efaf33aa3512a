/* Runs one SQL statement, which can only read, over the relations of a view. */
#pragma once

#include "base/error.h"
#include "store/value.h"
#include "store/view.h"

struct query;

/* Needs no input, so a mistake shows before any is read. Returns NULL if there is one. */
struct query *query_new(const char *sql, struct error *error);
void query_free(struct query *query);

/* Whether @query reads any table of an input, and not only such as sqlite_schema. */
bool query_reads_view(const struct query *query);

/* Whether the view has to be summarised for @query. */
bool query_reads_summary(const struct query *query);

/* The answer, from its first row. @view is the same each time, and outlasts the query. */
struct rows query_start(struct query *query, const struct view *view);

/* Returns -1 if it was a mistake that ended the rows, such as a sum that overflowed. */
int query_finish(struct query *query, struct error *error);
