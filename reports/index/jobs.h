/* The jobs of many ranks in an index. Their tables may be long, and so are kept out of jansson. */
#pragma once

#include <jansson.h>

#include "base/sink.h"
#include "store/view.h"

/* The summarised view of each job, in the order of the index's "jobs". */
typedef VEC(const struct view *) job_vec;

/* Writes a key for each table, with a comma first, and with the rows of all @jobs. */
void jobs_write_json(struct sink *out, const job_vec *jobs);

void jobs_write_prose(struct sink *out, const json_t *index, const job_vec *jobs, size_t width,
		      bool is_markdown);

/* Writes the page's array of tables. Each has the rows of all @jobs, or as many as a page bears. */
void jobs_write_page_tables(struct sink *out, const job_vec *jobs);
