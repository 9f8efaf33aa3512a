#include "reports/diff/write.h"

#include "base/units.h"
#include "reports/embed.h"
#include "reports/json.h"
#include "reports/layout.h"
#include "reports/page_template.h"
#include "reports/short_names.h"

#define WIDEST_PROSE 80

EMBED(diff_script, "reports/diff/diff.bundle");

/* The caller frees it. */
static char *headline_of(const struct change_report *report)
{
	const char *long_name = names_string(report->names, report->blamed);
	const char *found = strstr(report->headline, long_name);
	struct short_names *short_names =
		short_names_new(report->names, &report->blamed, 1, NAME_LENGTH_IN_PROSE);
	char *headline =
		found ? xasprintf("%.*s%s%s", (int)(found - report->headline), report->headline,
				  short_name_of(short_names, report->blamed),
				  found + strlen(long_name))
		      : xstrdup(report->headline);

	short_names_free(short_names);
	return headline;
}

static const char *text_at(const struct names *names, const struct table *table, size_t row,
			   const char *key)
{
	return names_string(names, table_cell(table, row, key).name);
}

static void put_divergence(struct sink *out, const struct names *names, const struct table *table,
			   size_t row, size_t width)
{
	const char *process = text_at(names, table, row, "process");
	const char *before = text_at(names, table, row, "before_thread");
	const char *after = text_at(names, table, row, "after_thread");
	const char *next[] = { text_at(names, table, row, "before_call"),
			       text_at(names, table, row, "after_call") };
	int64_t common = table_cell(table, row, "common_calls").integer;
	char *alike = xasprintf("alike for %s, up to", units_count(common).text);
	char *title =
		xasprintf("%s%sthread%s%s%s%s: %s", process, *process ? ", " : "",
			  *before || *after ? " " : "", before, *before && *after ? " / " : "",
			  after, text_at(names, table, row, "outcome"));

	fold_paragraph(out, title, 2, width);
	fold_labelled(out, 4, width, alike, text_at(names, table, row, "last_common"));
	for (size_t i = 0; (*next[0] || *next[1]) && i < ARRAY_SIZE(next); i++)
		fold_labelled(out, 4, width, i ? "after" : "before",
			      *next[i] || common == UNKNOWN ? next[i] : "no more calls");
	free(alike);
	free(title);
}

/* The names of calls are what matters here, and columns have no room for them. */
static void put_divergences(struct sink *out, const struct names *names, const struct table *table,
			    size_t width)
{
	size_t count = table_row_count(table), shown = table->kind->brief_rows;

	if (count)
		sink_printf(out, "\n%s\n", table->kind->title);
	for (size_t row = 0; row < min_size(count, shown); row++)
		put_divergence(out, names, table, row, width);
	if (count > shown)
		sink_printf(out, "  The JSON and HTML formats have %zu more.\n", count - shown);
}

static void write_text(struct sink *out, const struct change_report *report, size_t width)
{
	char *headline = headline_of(report), *rest = headline;

	while (rest)
		fold_paragraph(out, strsep(&rest, "\n"), 0, min_size(width, WIDEST_PROSE));
	free(headline);
	for (size_t i = 0; i < report->table_count; i++) {
		if (!strcmp(report->tables[i].kind->key, "divergences"))
			put_divergences(out, report->names, &report->tables[i], width);
		else
			layout_text_table(out, report->names, &report->tables[i], width);
	}
}

static void write_markdown(struct sink *out, const struct change_report *report, size_t width)
{
	char *headline = headline_of(report), *rest = headline;

	(void)width;
	while (rest) {
		layout_markdown_text(out, strsep(&rest, "\n"));
		sink_string(out, rest ? "\n\n" : "\n");
	}
	free(headline);
	for (size_t i = 0; i < report->table_count; i++)
		layout_markdown_table(out, report->names, &report->tables[i]);
}

/* Writes @members, which it releases, and then the tables. */
static void put_object(struct sink *out, const struct change_report *report, json_t *members)
{
	const char *key, *separator = "{";
	json_t *value;

	json_object_foreach(members, key, value) {
		sink_printf(out, "%s\n \"%s\": ", separator, key);
		sink_json(out, value, 0);
		separator = ",";
	}
	for (size_t i = 0; i < report->table_count; i++) {
		sink_printf(out, ",\n \"%s\": ", report->tables[i].kind->key);
		sink_json_table(out, report->names, &report->tables[i]);
	}
	sink_string(out, "\n}\n");
	json_decref(members);
}

static void write_json_changes(struct sink *out, const struct change_report *report, size_t width)
{
	json_t *members = json_pack("{si so}", "schema", DIFF_SCHEMA, "threshold_percent",
				    json_real(report->threshold_percent) ?: json_null());

	(void)width;
	json_object_update(members, report->counts);
	put_object(out, report, members);
}

static void write_page(struct sink *out, const struct change_report *report, size_t width)
{
	struct sink data = sink_to(SINK_MEMORY);
	char *headline = headline_of(report);
	json_t *tables = json_array();

	(void)width;
	for (size_t i = 0; i < report->table_count; i++)
		if (report->tables[i].kind->title && table_row_count(&report->tables[i]))
			json_array_append_new(tables, page_describe_table(report->tables[i].kind));
	put_object(&data, report,
		   json_pack("{ss ss sO? so}", "command", report->command, "headline", headline,
			     "inputs", report->inputs, "tables", tables));
	page_fill(out, diff_script, sink_contents(&data));
	sink_free(&data);
	free(headline);
}

change_writer_fn *change_writer_by_name(const char *name)
{
	static const struct {
		const char *name;
		change_writer_fn *write;
	} writers[] = {
		{ "text", write_text },
		{ "markdown", write_markdown },
		{ "json", write_json_changes },
		{ "html", write_page },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return writers[i].write;
	return NULL;
}
