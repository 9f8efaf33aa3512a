/*
 * The summary and the names, as JSON for the page. reports/viewer/types.d.ts has their shape.
 *
 * Rows are arrays and texts are numbers of names, so this is far smaller than the JSON output.
 */
#include <inttypes.h>

#include "reports/answer.h"
#include "reports/column_types.h"
#include "reports/html_data.h"
#include "reports/json.h"
#include "reports/short_names.h"

#define MAX_TABLE_ROWS 2000
#define MAX_STATEMENTS_PER_KIND 200
/* The page cuts any further long names by their letters. */
#define MAX_SHORT_NAMES 5000

static void put_string(struct sink *out, const char *string)
{
	struct sink json = sink_to(SINK_MEMORY);

	sink_json_name(&json, text_of(string));
	sink_json_in_script(out, sink_contents(&json));
	sink_free(&json);
}

/* Begins an element of an array. */
static void put_item(struct sink *out, size_t index, const char *opening)
{
	sink_string(out, index ? "," : "");
	sink_string(out, opening);
}

/* Writes @before, which is JSON, and then @string as a value. */
static void put_member(struct sink *out, const char *before, const char *string)
{
	sink_string(out, before);
	put_string(out, string ? string : "");
}

static void put_cell(struct sink *out, struct page *page, enum column_type type, union cell cell)
{
	if (!cell_is_known(type, cell) || (column_is_real(type) && isinf(cell.real)) ||
	    (type == COLUMN_WORK && page_span_of(page, cell.integer) == NONE))
		sink_string(out, "null");
	else if (type == COLUMN_TEXT)
		sink_unsigned(out, page_name(page, cell.name));
	else if (type == COLUMN_WORK)
		sink_unsigned(out, page_span_of(page, cell.integer));
	else if (type == COLUMN_TIME)
		sink_signed(out, page_time_ns(page,
					      add_saturating(page->view->origin_ns, cell.integer)));
	else if (type == COLUMN_START || type == COLUMN_END)
		sink_signed(out, page_time_ns(page, cell.integer));
	else if (column_is_real(type))
		sink_printf(out, "%.*g", fabs(cell.real) < 1e8 ? 9 : 17, cell.real);
	else
		sink_signed(out, cell.integer);
}

static void put_table(struct sink *out, struct page *page, const struct table *table)
{
	const struct table_kind *kind = table->kind;

	put_member(out, "\"key\":", kind->key);
	put_member(out, ",\"title\":", kind->title);
	sink_printf(out, ",\"rowCount\":%zu,\"columns\":[", table_row_count(table));
	for (size_t i = 0; i < kind->column_count; i++) {
		put_item(out, i, "{");
		put_member(out, "\"key\":", kind->columns[i].key);
		put_member(out, ",\"title\":", kind->columns[i].title);
		put_member(out, ",\"type\":", column_type_name(kind->columns[i].type));
		sink_string(out, kind->columns[i].is_prose ? ",\"isProse\":true}" : "}");
	}
	sink_string(out, "],\"rows\":[");
	for (size_t row = 0; row < min_size(table_row_count(table), MAX_TABLE_ROWS); row++) {
		put_item(out, row, "[");
		for (size_t i = 0; i < kind->column_count; i++) {
			const struct column *column = &kind->columns[i];
			bool is_for_json = column->type == COLUMN_TEXT && !column->title;

			put_item(out, i, "");
			put_cell(out, page, column->type,
				 is_for_json ? (union cell){ .name = 0 }
					     : table_row(table, row)[i]);
		}
		sink_char(out, ']');
	}
	sink_string(out, "]}");
}

static void put_tables(struct sink *out, struct page *page)
{
	size_t shown = 0;

	sink_string(out, ",\"tables\":[");
	vec_for_each(table, &page->view->tables) {
		if (!(*table)->kind->title || !table_row_count(*table))
			continue;
		put_item(out, shown++, "{");
		put_table(out, page, *table);
	}
	sink_char(out, ']');
}

static void put_finding_run(struct sink *out, struct page *page, struct finding_run run)
{
	put_member(out, "\"code\":", run.info->code);
	put_member(out, ",\"severity\":", severity_names[run.info->severity]);
	put_member(out, ",\"advice\":", run.info->advice);
	sink_printf(out, ",\"kind\":%d,\"count\":%" PRId64 ",\"statementCount\":%zu",
		    run.first->kind, run.count, run.length);
	sink_string(out, ",\"statements\":[");
	for (size_t i = 0; i < min_size(run.length, MAX_STATEMENTS_PER_KIND); i++) {
		put_item(out, i, "{");
		put_member(out, "\"text\":", store_string(page->store, run.first[i].statement));
		sink_printf(out, ",\"count\":%" PRId64 ",\"span\":", run.first[i].count);
		put_cell(out, page, COLUMN_WORK, (union cell){ .integer = run.first[i].work });
		sink_char(out, '}');
	}
	sink_string(out, "]}");
}

static void put_findings(struct sink *out, struct page *page)
{
	sink_string(out, ",\"findings\":[");
	for (size_t i = 0; i < page->view->findings.count;) {
		struct finding_run run = findings_run_at(&page->view->findings, i);

		put_item(out, i, "{");
		put_finding_run(out, page, run);
		i += run.length;
	}
	sink_char(out, ']');
}

static void put_answer(struct sink *out, const struct view *view)
{
	struct answer answer = answer_of(view, SIZE_MAX);

	put_member(out, ",\"answer\":{\"headline\":", answer.headline);
	put_member(out, ",\"caveat\":", answer.caveat);
	sink_printf(out, ",\"failures\":%zu,\"costs\":[", answer.failures);
	vec_for_each(cost, &answer.costs) {
		put_item(out, cost - answer.costs.at, "{");
		put_member(out, "\"text\":", cost->text);
		sink_printf(out, ",\"ns\":%" PRId64 "}", cost->ns);
	}
	sink_string(out, "]}");
	answer_free(&answer);
}

/* Pairs of a name's number and its short form. Every name must have its number by now. */
static void put_short_names(struct sink *out, const struct page *page)
{
	const struct names *names = page->view->names;
	struct short_names *short_names;
	VEC(name_t) long_names = { 0 };
	size_t count = 0;

	vec_for_each(name, &page->names)
		if (names_text(names, *name).length > READABLE_NAME_LENGTH &&
		    long_names.count < MAX_SHORT_NAMES)
			*vec_push(&long_names) = *name;
	short_names = short_names_new(names, long_names.at, long_names.count, READABLE_NAME_LENGTH);
	sink_string(out, ",\"shortNames\":[");
	vec_for_each(name, &long_names) {
		const char *form = short_name_of(short_names, *name);

		if (!strcmp(form, names_string(names, *name)))
			continue;
		put_item(out, count++, "[");
		sink_unsigned(out, page->name_numbers[*name]);
		put_member(out, ",", form);
		sink_char(out, ']');
	}
	sink_char(out, ']');
	short_names_free(short_names);
	vec_free(&long_names);
}

static void put_sources(struct sink *out, const struct store *store)
{
	sink_string(out, ",\"sources\":[");
	vec_for_each(source, &store->sources) {
		put_item(out, source - store->sources.at, "{");
		put_member(out, "\"path\":", store_string(store, source->path));
		put_member(out, ",\"format\":", store_string(store, source->format));
		put_member(out, ",\"variant\":", store_string(store, source->variant));
		sink_printf(out, ",\"mayBeNoGpu\":%s",
			    source->capabilities.may_be_no_gpu ? "true" : "false");
		sink_printf(out, ",\"untimed\":%s,\"shiftNs\":\"%" PRId64 "\"}",
			    source->untimed ? "true" : "false", source_placement_ns(source));
	}
	sink_string(out, "],\"series\":[");
	vec_for_each(series, &store->series) {
		put_item(out, series - store->series.at, "{");
		put_member(out, "\"name\":", store_string(store, series->name));
		put_member(out, ",\"unit\":", store_string(store, series->unit));
		sink_printf(out, ",\"source\":%" PRIu32 "}", series->source);
	}
	sink_char(out, ']');
}

static void put_words(struct sink *out, const char *key, const char *const *words, size_t count)
{
	sink_printf(out, ",\"%s\":[", key);
	for (size_t i = 0; i < count; i++)
		put_member(out, i ? "," : "", words[i]);
	sink_char(out, ']');
}

static void put_phases(struct sink *out)
{
	sink_string(out, ",\"phases\":[");
	for (size_t i = 0; i < PHASE_COUNT; i++) {
		put_item(out, i, "{");
		put_member(out, "\"name\":", phase_names[i]);
		put_member(out, ",\"meaning\":", phase_looks[i].meaning);
		sink_printf(out, ",\"depth\":%d,\"hasInstants\":%s}", phase_looks[i].depth,
			    phase_looks[i].has_instants ? "true" : "false");
	}
	sink_char(out, ']');
}

static void put_duration(struct sink *out, struct page *page, const char *key, int64_t ns)
{
	sink_printf(out, ",\"%s\":", key);
	put_cell(out, page, COLUMN_DURATION, (union cell){ .integer = ns });
}

void html_put_summary(struct sink *out, struct page *page)
{
	const struct view *view = page->view;
	const struct store *store = view->store;

	sink_printf(out, "{\"originNs\":\"%" PRId64 "\",\"spanCount\":%zu,\"busyIsEstimate\":%s",
		    view->window.start_ns, view->spans.count,
		    view->busy_is_estimate ? "true" : "false");
	sink_printf(out, ",\"hasUnrelatedClocks\":%s",
		    store->has_unrelated_clocks ? "true" : "false");
	put_duration(out, page, "lengthNs", extent_length_ns(view->window));
	put_duration(out, page, "durationNs", view_duration_ns(view));
	put_duration(out, page, "busyNs", view->busy_ns);
	put_duration(out, page, "busyMinNs", view->busy_min_ns);
	put_duration(out, page, "busyMaxNs", view->busy_max_ns);
	put_duration(out, page, "zoomWidthNs", page->options->zoom_width_ns);
	put_phases(out);
	put_words(out, "trackKinds", track_kind_names, TRACK_KIND_COUNT);
	put_words(out, "edgeKinds", edge_kind_names, EDGE_KIND_COUNT);
	put_words(out, "qualities", quality_names, QUALITY_COUNT);
	put_sources(out, store);
	put_answer(out, view);
	put_tables(out, page);
	put_findings(out, page);
	put_short_names(out, page);
	sink_char(out, '}');
}

void html_put_names(struct sink *out, struct page *page)
{
	sink_string(out, "[\"\"");
	vec_for_each(name, &page->names)
		put_member(out, ",", store_string(page->store, *name));
	sink_char(out, ']');
}
