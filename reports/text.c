/* The summary for people, as text and as Markdown: the answer first, and what fits after it. */
#include "base/units.h"
#include "reports/prose.h"
#include "reports/writer.h"

#define MOST_LINES 50

/* From the fullest to the briefest: statements, notes, tables, rows, advice. */
static const struct detail details[] = {
	{ 5, 1, 2, 8, true }, { 3, 1, 2, 6, true }, { 3, 1, 2, 5, true }, { 3, 0, 2, 5, true },
	{ 2, 0, 1, 5, true }, { 1, 0, 1, 4, true }, { 1, 0, 1, 4 },	  { 1, 0, 0, 3 },
	{ 0, 0, 0, 3 },	      { 0, 0, 0, 1 },
};

static const struct detail all_detail = { 8, 8, .rows = 8, .with_advice = true, .is_all = true };

/* The table to show for @topic, or NULL. Of several, the last is the most refined. */
static const struct table *table_on(const struct view *view, enum topic topic)
{
	const struct table *found = NULL;

	vec_for_each(table, &view->tables)
		if ((*table)->kind->topic == topic &&
		    table_row_count(*table) > topic_needs_comparison(topic))
			found = *table;
	return found;
}

static void put_suitable_tables(const struct prose *prose)
{
	size_t count = 0;

	for (enum topic topic = TOPIC_NONE + 1; topic < TOPIC_COUNT; topic++) {
		const struct table *table = table_on(prose->view, topic);

		if (table && count++ < prose->detail.tables)
			prose_table(prose, table,
				    min_size(prose->detail.rows, table->kind->brief_rows));
	}
}

static void put_all_tables(const struct prose *prose)
{
	vec_for_each(table, &prose->view->tables) {
		struct table_kind kind = *(*table)->kind;
		struct table keyed = { &kind };
		char *title;

		/* The answer has said the verdict in sentences. */
		if (!kind.title || !strcmp(kind.key, "verdict"))
			continue;
		kind.title = title = xasprintf("%s [%s]", kind.title, kind.key);
		keyed.cells = (*table)->cells;
		prose_table(prose, &keyed, kind.brief_rows ? kind.brief_rows : prose->detail.rows);
		free(title);
	}
}

/* src/file_kind.c knows a summary by its last sentence. */
static void put_footer(const struct prose *prose)
{
	const struct view *view = prose->view;
	const struct source *first = view->store->sources.at;
	size_t count = view->store->sources.count;
	struct sink text = sink_to(SINK_MEMORY);
	bool are_alike = count;

	vec_for_each(source, &view->store->sources)
		are_alike &= source->format == first->format && source->variant == first->variant;
	if (count == 1)
		sink_printf(&text, "Read %s", view_string(view, first->path));
	else
		sink_printf(&text, "Read %s inputs", units_count((int64_t)count).text);
	if (are_alike)
		sink_printf(&text, " (%s%s%s)", view_string(view, first->format),
			    first->variant ? "; " : "", view_string(view, first->variant));
	sink_char(&text, '.');
	sink_char(prose->out, '\n');
	prose_paragraph(prose, sink_terminate(&text));
	sink_free(&text);
	sink_string(prose->out, prose->is_markdown ? "\n" : "");
	prose_paragraph(prose, prose->detail.is_all
				       ? "For a whole table, or the findings: gtline --table KEY."
				       : "For more: gtline --all, -o report.html or --table KEY.");
}

static void put_summary(const struct prose *prose)
{
	prose_problems(prose);
	prose_answer(prose);
	if (prose->detail.is_all) {
		put_all_tables(prose);
	} else {
		prose_engine_load(prose);
		put_suitable_tables(prose);
	}
	prose_notes(prose);
	put_footer(prose);
}

static bool fits(struct prose prose)
{
	struct sink draft = sink_to(SINK_MEMORY);
	size_t lines = 0;

	prose.out = &draft;
	put_summary(&prose);
	vec_for_each(byte, &draft.bytes)
		lines += *byte == '\n';
	sink_free(&draft);
	return lines <= MOST_LINES;
}

static void write_summary(struct prose prose, const struct report_options *options)
{
	prose.detail = all_detail;
	for (size_t i = 0; !options->all && i < ARRAY_SIZE(details); i++) {
		prose.detail = details[i];
		if (fits(prose))
			break;
	}
	put_summary(&prose);
}

void write_text(struct sink *out, const struct view *view, const struct report_options *options)
{
	write_summary((struct prose){ out, view, options->width }, options);
}

void write_markdown(struct sink *out, const struct view *view, const struct report_options *options)
{
	write_summary((struct prose){ out, view, LAYOUT_UNLIMITED, true }, options);
}
