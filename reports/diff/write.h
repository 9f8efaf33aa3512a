/* The formats of a comparison. They have the names and extensions of those in reports/writer.h. */
#pragma once

#include "analysis/diff/compare.h"
#include "base/sink.h"

/* Raised only when a key changes its meaning; added keys leave it alone. */
#define DIFF_SCHEMA 1

/* Text is laid out in @width columns. */
typedef void diff_writer_fn(struct sink *out, const struct diff *diff, size_t width);

/* The writer with this name, or NULL. */
diff_writer_fn *diff_writer_by_name(const char *name);
