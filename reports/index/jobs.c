#include "reports/index/jobs.h"

#include "base/units.h"
#include "reports/json.h"
#include "reports/page_template.h"
#include "reports/prose.h"
#include "store/saved.h"

#define BRIEF_JOBS ((size_t)10)
#define BRIEF_ROWS 5
#define MOST_PAGE_ROWS ((size_t)10000)

static const char *const table_keys[] = { "verdict",	 "pace",  "ranks",
					  "collectives", "steps", "critical_path" };

static size_t row_count(const struct view *job, const char *key)
{
	const struct table *table = tables_find(&job->tables, key);

	return table ? table_row_count(table) : 0;
}

static json_t *row_of_job(const job_vec *jobs, size_t position, const char *key, size_t row)
{
	const struct view *view = jobs->at[position];
	const struct table *table = tables_find(&view->tables, key);
	json_t *json = row_to_json(view->names, table->kind, table_row(table, row));

	json_object_set_new_nocheck(json, "job", json_integer((json_int_t)position));
	return json;
}

void jobs_write_json(struct sink *out, const job_vec *jobs)
{
	for (size_t i = 0; jobs->count && i < ARRAY_SIZE(table_keys); i++) {
		size_t written = 0;

		sink_printf(out, ",\n \"%s\": [", table_keys[i]);
		for (size_t job = 0; job < jobs->count; job++) {
			for (size_t row = 0; row < row_count(jobs->at[job], table_keys[i]); row++) {
				json_t *json = row_of_job(jobs, job, table_keys[i], row);

				sink_string(out, written++ ? ",\n  " : "\n  ");
				sink_json(out, json, 0);
				json_decref(json);
			}
		}
		sink_string(out, written ? "\n ]" : "]");
	}
}

static void put_heading(const struct prose *prose, const json_t *described)
{
	int64_t missing = saved_amount(described, "missing_ranks");
	const char *time = saved_string(described, "time");
	char *gaps = xasprintf(". It lacks at least %s more, so its verdict may be incomplete",
			       units_count(missing).text);
	char *heading =
		xasprintf("Job %s%s%.10s%s: %s ranks%s.", saved_string(described, "name"),
			  *time ? " (" : "", time, *time ? ")" : "",
			  units_count(saved_amount(described, "ranks")).text, missing ? gaps : "");

	sink_string(prose->out, prose->is_markdown ? "\n## " : "\n");
	prose_paragraph(prose, heading);
	sink_string(prose->out, prose->is_markdown ? "\n" : "");
	free(heading);
	free(gaps);
}

void jobs_write_prose(struct sink *out, const json_t *index, const job_vec *jobs, size_t width,
		      bool is_markdown)
{
	for (size_t i = 0; i < min_size(jobs->count, BRIEF_JOBS); i++) {
		const struct view *view = jobs->at[i];
		struct prose prose = { out, view, width, is_markdown, { .rows = BRIEF_ROWS } };

		put_heading(&prose, json_array_get(json_object_get(index, "jobs"), i));
		prose_answer(&prose);
		if (row_count(jobs->at[i], "ranks"))
			prose_table(&prose, tables_find(&view->tables, "ranks"), BRIEF_ROWS);
		if (jobs->count == 1 && row_count(jobs->at[i], "steps"))
			prose_table(&prose, tables_find(&view->tables, "steps"), BRIEF_ROWS);
	}
	if (jobs->count > BRIEF_JOBS)
		sink_printf(out, "\nindex.html has %zu more jobs.\n", jobs->count - BRIEF_JOBS);
}

/* NULL if no job has a row of it. */
static json_t *page_table(const job_vec *jobs, const char *key)
{
	json_t *rows = json_array();
	const struct table_kind *kind = NULL;
	size_t total = 0;

	for (size_t job = 0; job < jobs->count; job++) {
		size_t count = row_count(jobs->at[job], key);

		for (size_t row = 0; row < count && total + row < MOST_PAGE_ROWS; row++)
			json_array_append_new(rows, row_of_job(jobs, job, key, row));
		if (count)
			kind = tables_find(&jobs->at[job]->tables, key)->kind;
		total += count;
	}
	if (kind)
		return json_pack("{ss ss so so sI}", "key", key, "title", kind->title, "columns",
				 page_columns(kind), "rows", rows, "total", (json_int_t)total);
	json_decref(rows);
	return NULL;
}

json_t *jobs_to_page(const job_vec *jobs)
{
	json_t *tables = json_array();

	/* jansson appends no NULL. */
	for (size_t i = 0; i < ARRAY_SIZE(table_keys); i++)
		json_array_append_new(tables, page_table(jobs, table_keys[i]));
	return tables;
}
