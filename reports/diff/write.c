#include "reports/diff/write.h"

#include "analysis/diff/divergence.h"
#include "base/units.h"
#include "reports/index/page.h"
#include "reports/json.h"
#include "reports/layout.h"

#define WIDEST_PROSE 80

static struct quantity count_of(size_t count)
{
	return units_count((int64_t)count);
}

/* The caller frees it. */
static char *headline(const struct diff *diff)
{
	size_t unlike = table_row_count(&diff->tables[DIFF_DIVERGENCES]);
	struct sink line = sink_to(SINK_MEMORY);

	if (diff->tested)
		sink_printf(&line,
			    "Durations: %s slower, %s faster, %s with no change beyond chance.",
			    count_of(diff->slower).text, count_of(diff->faster).text,
			    count_of(diff->tested - diff->slower - diff->faster).text);
	else
		sink_string(&line, "Nothing has enough durations in both runs to show a change.");
	if (diff->tested && !isnan(diff->threshold_percent))
		sink_printf(&line, " Clearly over the threshold of %g%%: %s.",
			    diff->threshold_percent, count_of(diff->over_threshold).text);
	if (unlike || diff->threads_alike)
		sink_printf(&line, " Threads that made the same calls: %s of %s.",
			    count_of(diff->threads_alike).text,
			    count_of(diff->threads_alike + unlike).text);
	sink_char(&line, '\0');
	return line.bytes.at;
}

static void put_labelled(struct sink *out, const char *label, const char *text, size_t width)
{
	char *line = xasprintf("%s: %s", label, text);

	if (*text)
		layout_paragraph(out, line, 4, width);
	free(line);
}

/* The names of calls are what matters here, and columns would cut them short. */
static void put_divergence(struct sink *out, const struct names *names, const union cell *row,
			   size_t width)
{
	const char *process = names_string(names, row[DIVERGENCE_PROCESS].name);
	const char *before = names_string(names, row[DIVERGENCE_BEFORE_THREAD].name);
	const char *after = names_string(names, row[DIVERGENCE_AFTER_THREAD].name);
	bool has_next = row[DIVERGENCE_BEFORE_CALL].name || row[DIVERGENCE_AFTER_CALL].name;
	int64_t common = row[DIVERGENCE_COMMON_COUNT].integer;
	char *alike = xasprintf("alike for %s, up to", units_count(common).text);
	char *title =
		xasprintf("%s%sthread%s%s%s%s: %s", process, *process ? ", " : "",
			  *before || *after ? " " : "", before, *before && *after ? " / " : "",
			  after, names_string(names, row[DIVERGENCE_OUTCOME].name));

	layout_paragraph(out, title, 2, width);
	put_labelled(out, alike, names_string(names, row[DIVERGENCE_LAST_COMMON].name), width);
	for (size_t i = DIVERGENCE_BEFORE_CALL; has_next && i <= DIVERGENCE_AFTER_CALL; i++)
		put_labelled(out, i == DIVERGENCE_BEFORE_CALL ? "before" : "after",
			     row[i].name	 ? names_string(names, row[i].name)
			     : common == UNKNOWN ? ""
						 : "no more calls",
			     width);
	free(alike);
	free(title);
}

static void write_diff_text(struct sink *out, const struct diff *diff, size_t width)
{
	const struct table *divergences = &diff->tables[DIFF_DIVERGENCES];
	size_t count = table_row_count(divergences), shown = divergences->kind->brief_rows;
	char *line = headline(diff);

	layout_paragraph(out, line, 0, min_size(width, WIDEST_PROSE));
	free(line);
	if (count)
		sink_printf(out, "\n%s\n", divergences->kind->title);
	for (size_t row = 0; row < min_size(count, shown); row++)
		put_divergence(out, &diff->names, table_row(divergences, row), width);
	if (count > shown)
		sink_printf(out, "  The JSON and HTML formats have %zu more.\n", count - shown);
	for (size_t i = DIFF_DIVERGENCES + 1; i < DIFF_TABLE_COUNT; i++)
		layout_text_table(out, &diff->names, &diff->tables[i], width);
}

static void write_diff_markdown(struct sink *out, const struct diff *diff, size_t width)
{
	char *line = headline(diff);

	(void)width;
	sink_printf(out, "%s\n", line);
	free(line);
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		layout_markdown_table(out, &diff->names, &diff->tables[i]);
}

static void write_diff_json(struct sink *out, const struct diff *diff, size_t width)
{
	json_t *json =
		json_pack("{si so sI sI sI sI sI}", "schema", DIFF_SCHEMA, "threshold_percent",
			  json_real(diff->threshold_percent) ?: json_null(), "over_threshold",
			  (json_int_t)diff->over_threshold, "tested", (json_int_t)diff->tested,
			  "slower", (json_int_t)diff->slower, "faster", (json_int_t)diff->faster,
			  "threads_alike", (json_int_t)diff->threads_alike);

	(void)width;
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		json_object_set_new(json, diff->tables[i].kind->key,
				    table_to_json(&diff->names, &diff->tables[i]));
	sink_json(out, json, JSON_INDENT(1));
	sink_char(out, '\n');
	json_decref(json);
}

static void write_diff_html(struct sink *out, const struct diff *diff, size_t width)
{
	char *line = headline(diff);

	(void)width;
	page_write(out, "gtline diff", line, &diff->names, diff->tables, DIFF_TABLE_COUNT);
	free(line);
}

diff_writer_fn *diff_writer_by_name(const char *name)
{
	static const struct {
		const char *name;
		diff_writer_fn *write;
	} writers[] = {
		{ "text", write_diff_text },
		{ "markdown", write_diff_markdown },
		{ "json", write_diff_json },
		{ "html", write_diff_html },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return writers[i].write;
	return NULL;
}
