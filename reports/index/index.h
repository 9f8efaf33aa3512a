/* The index of a batch: its tests, its failures grouped by signature, and a row for each input. */
#pragma once

#include <jansson.h>

#include "reports/index/jobs.h"
#include "store/summary_data.h"

/* Raised only when a key changes its meaning; added keys leave it alone. */
#define INDEX_SCHEMA 1

/* The "result" of an input is this, or else its status. */
#define INPUT_HAS_FAILURES "has failures"

/* Any bytes, such as a file's name, as a printable JSON string. */
json_t *index_text(const char *bytes);

/*
 * What the index keeps of a summary. @summary_path is the path of its .json file from the index, or
 * NULL if it has none. Its report, if it @has_report, lies beside that.
 */
json_t *index_row(const struct summary_data *summary, const char *summary_path, bool has_report);

/* The index of the values of the object @rows, whatever their order. It changes them. */
json_t *index_build(json_t *rows);

/* Text is laid out in @width columns. */
typedef void index_writer_fn(struct sink *out, const json_t *index, const job_vec *jobs,
			     size_t width);

/* The writer with this name, or NULL. */
index_writer_fn *index_writer_by_name(const char *name);

index_writer_fn write_index_json, write_index_html;
