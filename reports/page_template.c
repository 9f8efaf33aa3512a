#include "reports/page_template.h"

#include "reports/column_types.h"
#include "reports/embed.h"
#include "reports/json.h"

EMBED(page_template, "reports/index/page.html");

/* Writes @template up to @slot, and returns what follows the slot. */
static const char *put_until(struct sink *out, const char *template, const char *slot)
{
	const char *found = strstr(template, slot);

	sink_text(out, text_between(template, found));
	return found + strlen(slot);
}

void page_fill(struct sink *out, const char *script, struct text json)
{
	const char *rest = put_until(out, page_template, "{{data}}");

	sink_json_in_script(out, json);
	rest = put_until(out, rest, "{{script}}");
	sink_string(out, script);
	sink_string(out, rest);
}

json_t *page_describe_table(const struct table_kind *kind)
{
	json_t *columns = json_array();

	for (const struct column *at = kind->columns; at < kind->columns + kind->column_count; at++)
		if (at->title)
			json_array_append_new(columns, json_pack("{ss ss ss}", "key", at->key,
								 "title", at->title, "type",
								 column_type_name(at->type)));
	return json_pack("{ss ss so}", "key", kind->key, "title", kind->title, "columns", columns);
}
