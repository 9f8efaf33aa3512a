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

/* Writes the first @most rows of the table @key of all @jobs, and returns how many it has. */
static size_t put_rows(struct sink *out, const job_vec *jobs, const char *key, size_t most,
		       size_t flags)
{
	bool is_compact = flags == JSON_COMPACT;
	size_t total = 0;

	for (size_t job = 0; job < jobs->count; job++) {
		const struct table *table = tables_find(&jobs->at[job]->tables, key);
		size_t count = row_count(jobs->at[job], key);

		for (size_t row = 0; row < count && total + row < most; row++) {
			sink_string(out, total + row ? "," : "");
			sink_string(out, is_compact ? "" : "\n  ");
			sink_json_open_row(out, jobs->at[job]->names, table->kind,
					   table_row(table, row), flags);
			sink_string(out, is_compact ? ",\"job\":" : ", \"job\": ");
			sink_unsigned(out, job);
			sink_char(out, '}');
		}
		total += count;
	}
	return total;
}

void jobs_write_json(struct sink *out, const job_vec *jobs)
{
	for (size_t i = 0; jobs->count && i < ARRAY_SIZE(table_keys); i++) {
		sink_printf(out, ",\n \"%s\": [", table_keys[i]);
		sink_string(out, put_rows(out, jobs, table_keys[i], SIZE_MAX, 0) ? "\n ]" : "]");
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

/* NULL if no job has a row of the table @key. */
static const struct table_kind *kind_with_rows(const job_vec *jobs, const char *key)
{
	for (size_t job = jobs->count; job--;)
		if (row_count(jobs->at[job], key))
			return tables_find(&jobs->at[job]->tables, key)->kind;
	return NULL;
}

void jobs_write_page_tables(struct sink *out, const job_vec *jobs)
{
	const char *separator = "";

	sink_char(out, '[');
	for (size_t i = 0; i < ARRAY_SIZE(table_keys); i++) {
		const struct table_kind *kind = kind_with_rows(jobs, table_keys[i]);
		json_t *description;

		if (!kind)
			continue;
		description = page_describe_table(kind);
		sink_printf(out, "%s{", separator);
		sink_json(out, description, JSON_COMPACT | JSON_EMBED);
		sink_string(out, ",\"rows\":[");
		sink_printf(out, "],\"total\":%zu}",
			    put_rows(out, jobs, kind->key, MOST_PAGE_ROWS, JSON_COMPACT));
		json_decref(description);
		separator = ",";
	}
	sink_char(out, ']');
}
