#include "reports/one_table.h"

#include "reports/prose.h"
#include "reports/rows.h"
#include "store/relations.h"

static struct relation *find(const relation_vec *relations, const char *key)
{
	vec_for_each(relation, relations)
		if (relation->is_of_summary && !strcmp(relation->name, key))
			return relation;
	return NULL;
}

bool one_table_exists(const char *key)
{
	relation_vec relations = relations_new();
	bool exists = find(&relations, key);

	relations_free(&relations);
	return exists;
}

char *one_table_keys(void)
{
	relation_vec relations = relations_new();
	struct sink keys = sink_to(SINK_MEMORY);

	vec_for_each(relation, &relations)
		if (relation->is_of_summary)
			sink_printf(&keys, "%s%s", keys.bytes.count ? ", " : "", relation->name);
	relations_free(&relations);
	return sink_terminate(&keys);
}

struct cursor {
	struct relation *relation;
	size_t row;
	struct value *values;
};

static const struct value *next_row(void *source)
{
	struct cursor *cursor = source;

	if (cursor->row == cursor->relation->row_count)
		return NULL;
	for (size_t i = 0; i < cursor->relation->fields.count; i++)
		cursor->values[i] = relation_value(cursor->relation, cursor->row, i);
	cursor->row++;
	return cursor->values;
}

/* With the keys and the exact figures of the JSON summary. */
static void put_exact(struct sink *out, const struct view *view, const char *key,
		      const char *format)
{
	relation_vec relations = relations_new();
	struct relation *relation = find(&relations, key);
	size_t count = relation->fields.count;
	struct cursor cursor = { relation, 0, xcalloc(count, sizeof(*cursor.values)) };
	const char **names = xcalloc(count, sizeof(*names));

	relation_open(relation, view);
	for (size_t i = 0; i < count; i++)
		names[i] = relation->fields.at[i].name;
	rows_writer_by_name(format)(out, (struct rows){ names, count, next_row, &cursor });
	free(names);
	free(cursor.values);
	relations_free(&relations);
}

/* A table with no titles for people is written under its keys, as is one with no rows. */
static void put_for_people(struct prose prose, const char *key)
{
	const struct table *table = tables_find(&prose.view->tables, key);
	struct sink *out = prose.out, text = sink_to(SINK_MEMORY);
	struct text written;

	prose.out = &text;
	if (table)
		prose_table(&prose, table, LAYOUT_UNLIMITED);
	written = sink_contents(&text);
	if (text_skip(&written, TEXT("\n")))
		sink_text(out, written);
	else
		put_exact(out, prose.view, key, prose.is_markdown ? "markdown" : "text");
	sink_free(&text);
}

static void write_as_text(struct sink *out, const struct view *view,
			  const struct report_options *options)
{
	put_for_people((struct prose){ out, view, options->width }, options->table);
}

static void write_as_markdown(struct sink *out, const struct view *view,
			      const struct report_options *options)
{
	put_for_people((struct prose){ out, view, LAYOUT_UNLIMITED, true }, options->table);
}

static void write_as_csv(struct sink *out, const struct view *view,
			 const struct report_options *options)
{
	put_exact(out, view, options->table, "csv");
}

static void write_as_json(struct sink *out, const struct view *view,
			  const struct report_options *options)
{
	put_exact(out, view, options->table, "json");
}

const struct writer *one_table_writer(const struct writer *writer)
{
	static const struct writer writers[] = {
		{ "text", .write = write_as_text },
		{ "markdown", .write = write_as_markdown },
		{ "csv", .write = write_as_csv, .content = CONTENT_FIELDS },
		{ "json", .write = write_as_json },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, writer->name))
			return &writers[i];
	return NULL;
}
