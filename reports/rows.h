/* The answer to a query, in each format. Values are exact: nothing is rounded, cut or left out. */
#pragma once

#include "base/sink.h"
#include "store/value.h"

typedef void rows_writer_fn(struct sink *out, struct rows rows);

/* The writer of rows that has the name of this format, or NULL. */
rows_writer_fn *rows_writer_by_name(const char *name);
