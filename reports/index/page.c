#include "reports/index/page.h"

#include "reports/column_types.h"
#include "reports/embed.h"
#include "reports/json.h"

EMBED(index_page, "reports/index/page.html");
EMBED(index_script, "reports/index/index.bundle");

json_t *page_columns(const struct table_kind *kind)
{
	json_t *columns = json_array();

	for (const struct column *at = kind->columns; at < kind->columns + kind->column_count; at++)
		if (at->title)
			json_array_append_new(columns, json_pack("{ss ss ss}", "key", at->key,
								 "title", at->title, "type",
								 column_type_name(at->type)));
	return columns;
}

static json_t *described(const struct names *names, const struct table *table)
{
	return json_pack("{ss so so}", "title", table->kind->title, "columns",
			 page_columns(table->kind), "rows", table_to_json(names, table));
}

static void put_data(struct sink *out, const json_t *data)
{
	struct sink json = sink_to(SINK_MEMORY);

	sink_json(&json, data, JSON_COMPACT);
	sink_json_in_script(out, sink_contents(&json));
	sink_free(&json);
}

/* Writes @template up to @slot, and returns what follows the slot. */
static const char *put_until(struct sink *out, const char *template, const char *slot)
{
	const char *found = strstr(template, slot);

	sink_text(out, text_between(template, found));
	return found + strlen(slot);
}

/* Releases @data. */
static void put_page(struct sink *out, json_t *data)
{
	const char *rest = put_until(out, index_page, "{{data}}");

	put_data(out, data);
	rest = put_until(out, rest, "{{script}}");
	sink_string(out, index_script);
	sink_string(out, rest);
	json_decref(data);
}

void page_write_index(struct sink *out, const char *headline, const json_t *index,
		      json_t *job_tables)
{
	put_page(out, json_pack("{ss ss sO so}", "title", "gtline batch", "headline", headline,
				"index", index, "jobTables", job_tables));
}

void page_write(struct sink *out, const char *title, const char *headline,
		const struct names *names, const struct table *tables, size_t table_count)
{
	json_t *data = json_pack("{ss ss s[]}", "title", title, "headline", headline, "tables");

	for (size_t i = 0; i < table_count; i++)
		if (table_row_count(&tables[i]))
			json_array_append_new(json_object_get(data, "tables"),
					      described(names, &tables[i]));
	put_page(out, data);
}
