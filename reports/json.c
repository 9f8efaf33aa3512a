#include "reports/json.h"

#include <inttypes.h>

#include "reports/writer.h"

static json_t *findings_to_json(const struct view *view)
{
	json_t *findings = json_array();

	vec_for_each(finding, &view->findings) {
		const struct finding_info *info = &finding_table[finding->kind];

		json_array_append_new(findings,
				      json_pack("{ss ss sI ss++}", "code", info->code, "severity",
						severity_names[info->severity], "count",
						(json_int_t)finding->count, "message",
						view_string(view, finding->statement), " ",
						info->advice));
	}
	return findings;
}

static json_t *duration_to_json(int64_t ns)
{
	return ns == UNKNOWN ? json_null() : json_integer(ns);
}

/*
 * The summary with its tables empty. Those that every summary has are here even if the view lacks
 * them.
 */
static json_t *bare_summary(const struct view *view)
{
	json_t *summary = json_pack(
		"{si s[] so so so so so so sb s[] s[] s[] s[] s[] s[] s[] s[] s[] s{} s{}}",
		"schema", SUMMARY_SCHEMA, "sources", "origin_ns",
		json_sprintf("%" PRId64, view->origin_ns), "from_ns",
		duration_to_json(sub_saturating(view->window.start_ns, view->origin_ns)),
		"duration_ns", duration_to_json(view_duration_ns(view)), "busy_ns",
		duration_to_json(view->busy_ns), "busy_min_ns", duration_to_json(view->busy_min_ns),
		"busy_max_ns", duration_to_json(view->busy_max_ns), "busy_is_estimate",
		view->busy_is_estimate, "engines", "contexts", "commands", "calls", "errors",
		"leaks", "tests", "verdict", "critical_path", "counters", "metrics");

	vec_for_each(table, &view->tables)
		json_object_set_new(summary, (*table)->kind->key, json_array());
	json_object_set_new(summary, "findings", findings_to_json(view));
	return summary;
}

struct summary_data summary_data_of(const struct view *view)
{
	return (struct summary_data){ bare_summary(view), view->names, view->tables };
}

static int put_bytes(const char *bytes, size_t length, void *out)
{
	sink_text(out, (struct text){ bytes, length });
	return 0;
}

void sink_json(struct sink *out, const json_t *json, size_t flags)
{
	json_dump_callback(json, put_bytes, out, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void sink_json_name(struct sink *out, struct text text)
{
	sink_char(out, '"');
	for (size_t plain; (plain = strcspn(text.at, "\"\\")) < text.length;) {
		sink_text(out, (struct text){ text.at, plain });
		sink_text(out, text.at[plain] == '"' ? TEXT("\\\"") : TEXT("\\\\"));
		text = text_between(text.at + plain + 1, text_end(text));
	}
	sink_text(out, text);
	sink_char(out, '"');
}

void sink_json_in_script(struct sink *out, struct text json)
{
	for (const char *bracket; (bracket = memchr(json.at, '<', json.length));) {
		sink_text(out, text_between(json.at, bracket));
		sink_string(out, "\\u003c");
		json = text_between(bracket + 1, text_end(json));
	}
	sink_text(out, json);
}

static void put_cell(struct sink *out, const struct names *names, enum column_type type,
		     union cell cell)
{
	if (!cell_is_known(type, cell)) {
		sink_text(out, TEXT("null"));
	} else if (type == COLUMN_TEXT) {
		sink_json_name(out, names_text(names, cell.name));
	} else if (!column_is_real(type)) {
		sink_signed(out, cell.integer);
	} else {
		json_t *real = json_real(cell.real) ?: json_null();

		sink_json(out, real, 0);
		json_decref(real);
	}
}

void sink_json_open_row(struct sink *out, const struct names *names, const struct table_kind *kind,
			const union cell *row, size_t flags)
{
	char separator = '{';

	for (size_t i = 0; i < kind->column_count; i++) {
		struct text key = text_of(kind->columns[i].key);
		char *at = sink_reserve(out, key.length + strlen(", \"\": "));

		if (column_is_subject(kind->columns[i].type))
			continue;
		*at++ = separator;
		if (separator == ',' && flags != JSON_COMPACT)
			*at++ = ' ';
		*at++ = '"';
		at = mempcpy(mempcpy(at, key.at, key.length), "\": ", 3);
		sink_commit(out, at - (flags == JSON_COMPACT));
		put_cell(out, names, kind->columns[i].type, row[i]);
		separator = ',';
	}
}

static void put_object_table(struct sink *out, const struct names *names, const struct table *table)
{
	sink_char(out, '{');
	for (size_t i = 0; i < table_row_count(table); i++) {
		sink_string(out, i ? ", " : "");
		sink_json_name(out, names_text(names, table_row(table, i)[0].name));
		sink_string(out, ": ");
		put_cell(out, names, table->kind->columns[1].type, table_row(table, i)[1]);
	}
	sink_char(out, '}');
}

void sink_json_table(struct sink *out, const struct names *names, const struct table *table)
{
	size_t count = table_row_count(table);

	if (table->kind->is_object) {
		put_object_table(out, names, table);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		sink_string(out, i ? ",\n  " : "[\n  ");
		sink_json_open_row(out, names, table->kind, table_row(table, i), 0);
		sink_char(out, '}');
	}
	sink_string(out, count ? "\n ]" : "[]");
}

void sink_open_summary(struct sink *out, const struct view *view)
{
	json_t *summary = bare_summary(view), *value;
	const char *key, *separator = "{";

	json_object_foreach(summary, key, value) {
		const struct table *table = tables_find(&view->tables, key);

		sink_printf(out, "%s\n \"%s\": ", separator, key);
		if (table)
			sink_json_table(out, view->names, table);
		else
			sink_json(out, value, 0);
		separator = ",";
	}
	json_decref(summary);
}

void write_json(struct sink *out, const struct view *view, const struct report_options *options)
{
	(void)options;
	sink_open_summary(out, view);
	sink_string(out, "\n}\n");
}
