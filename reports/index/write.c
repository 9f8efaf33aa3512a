/* The index as JSON, and for people. */
#include "base/units.h"
#include "reports/embed.h"
#include "reports/index/index.h"
#include "reports/index/listing.h"
#include "reports/json.h"
#include "reports/layout.h"
#include "reports/page_template.h"
#include "store/saved.h"

#define BRIEF_VARIANTS 3
#define BRIEF_REASONS 5
#define NOTHING_NEW "Nothing fails in the latest runs that has not failed before."

EMBED(index_script, "reports/index/index.bundle");

/* A failure's texts are too long for columns, so each gets its own lines. */
static void put_details(struct sink *out, const json_t *failure, size_t indent, size_t width)
{
	char *victims = listing_victims(failure);

	fold_labelled(out, indent, width, "Complaint", saved_string(failure, "complaint"));
	fold_labelled(out, indent, width, "Expected", saved_string(failure, "expected"));
	fold_labelled(out, indent, width, "Error", saved_string(failure, "error"));
	fold_labelled(out, indent, width, "Last calls", saved_string(failure, "last_calls"));
	fold_labelled(out, indent, width, "Victims", victims);
	free(victims);
}

static void put_failure(struct sink *out, const json_t *index, const json_t *failure, size_t indent,
			size_t width)
{
	char *last = listing_run_name(index, json_object_get(failure, "last"));

	sink_printf(out, "%*s%s x%s%s, last in %s\n", (int)indent, "",
		    units_count(saved_amount(failure, "count")).text,
		    *saved_string(failure, "status") ? " " : "", saved_string(failure, "status"),
		    last);
	put_details(out, failure, indent + 4, width);
	free(last);
}

static void put_test(struct sink *out, const json_t *index, const json_t *test, size_t width)
{
	const json_t *variants = json_object_get(test, "variants");
	size_t count = json_array_size(variants);

	sink_printf(out, "\nTest %s\n  failed %s of %s run%s, %s: %s\n", saved_string(test, "name"),
		    units_count(saved_amount(test, "failures")).text,
		    units_count(saved_amount(test, "runs")).text,
		    saved_amount(test, "runs") == 1 ? "" : "s", saved_string(test, "trend"),
		    listing_recent_results(test));
	for (size_t i = 0; i < min_size(count, BRIEF_VARIANTS); i++)
		put_failure(
			out, index,
			saved_at(json_object_get(index, "failures"), json_array_get(variants, i)),
			2, width);
	if (count > BRIEF_VARIANTS)
		sink_printf(out, "  and %zu more variants\n", count - BRIEF_VARIANTS);
}

/* Only names, which a table would cut short. The failures themselves follow. */
static void put_news(struct sink *out, const struct listing *listing)
{
	const struct table *news = &listing->news;
	size_t count = table_row_count(news);

	if (count)
		sink_printf(out, "\n%s\n", news->kind->title);
	for (size_t i = 0; i < min_size(count, LISTING_BRIEF_ROWS); i++) {
		name_t name = table_cell(news, i, "test").name ?: table_cell(news, i, "error").name ?: table_cell(news, i, "complaint").name;

		sink_printf(out, "  %s\n", names_string(&listing->names, name));
	}
	if (count > LISTING_BRIEF_ROWS)
		sink_printf(out, "  and %zu more\n", count - LISTING_BRIEF_ROWS);
}

/* With no trace in any input, the reasons are all that the index has to say. */
static void put_reasons_if_all_empty(struct sink *out, const json_t *inputs, size_t width)
{
	saved_for_each(input, inputs)
		if (!saved_is(input, "status", "empty"))
			return;
	saved_for_each(input, inputs)
		if (input_index < BRIEF_REASONS)
			fold_labelled(out, 2, width, saved_string(input, "path"),
				      saved_string(input, "message"));
	if (json_array_size(inputs) > BRIEF_REASONS)
		sink_printf(out, "  and %zu more\n", json_array_size(inputs) - BRIEF_REASONS);
}

static void write_index_text(struct sink *out, const json_t *index, const job_vec *jobs,
			     size_t width)
{
	struct listing listing = listing_of(index);
	size_t test_count = 0, other_count = 0, left_count;

	fold_paragraph(out, listing.headline, 0, width);
	put_reasons_if_all_empty(out, json_object_get(index, "inputs"), width);
	put_news(out, &listing);
	saved_for_each(test, json_object_get(index, "tests"))
		if (saved_amount(test, "failures") && test_count++ < LISTING_BRIEF_ROWS)
			put_test(out, index, test, width);
	saved_for_each(failure, json_object_get(index, "failures")) {
		if (*saved_string(failure, "test") || other_count++ >= LISTING_BRIEF_ROWS)
			continue;
		sink_string(out, other_count == 1 ? "\nOutside any test\n" : "");
		put_failure(out, index, failure, 2, width);
	}
	left_count = max_size(test_count, LISTING_BRIEF_ROWS) +
		     max_size(other_count, LISTING_BRIEF_ROWS) - 2 * LISTING_BRIEF_ROWS;
	if (left_count)
		sink_printf(out, "\nindex.html has %zu more.\n", left_count);
	if (test_count) {
		sink_char(out, '\n');
		fold_paragraph(out, LISTING_LEGEND, 0, width);
	}
	jobs_write_prose(out, index, jobs, width, false);
	listing_free(&listing);
}

static void write_index_markdown(struct sink *out, const json_t *index, const job_vec *jobs,
				 size_t width)
{
	struct listing listing = listing_of(index);

	if (listing.has_latest_runs && !table_row_count(&listing.news))
		sink_string(out, NOTHING_NEW "\n");
	layout_markdown_table(out, &listing.names, &listing.news);
	sink_printf(out, "%s%s\n", listing.has_latest_runs ? "\n" : "", listing.headline);
	layout_markdown_table(out, &listing.names, &listing.tests);
	if (table_row_count(&listing.tests))
		sink_string(out, "\n" LISTING_LEGEND "\n");
	layout_markdown_table(out, &listing.names, &listing.failures);
	jobs_write_prose(out, index, jobs, width, true);
	layout_markdown_table(out, &listing.names, &listing.inputs);
	listing_free(&listing);
}

void write_index_html(struct sink *out, const json_t *index, const job_vec *jobs, size_t width)
{
	char *headline = listing_headline(index);
	json_t *members = json_pack("{ss ss sO}", "title", "gtline batch", "headline", headline,
				    "index", index);
	struct sink json = sink_to(SINK_MEMORY);

	(void)width;
	sink_char(&json, '{');
	sink_json(&json, members, JSON_COMPACT | JSON_EMBED);
	sink_string(&json, ",\"jobTables\":");
	jobs_write_page_tables(&json, jobs);
	sink_char(&json, '}');
	page_fill(out, index_script, sink_contents(&json));
	sink_free(&json);
	json_decref(members);
	free(headline);
}

void write_index_json(struct sink *out, const json_t *index, const job_vec *jobs, size_t width)
{
	struct sink object = sink_to(SINK_MEMORY);

	(void)width;
	sink_json(&object, index, JSON_INDENT(1));
	object.bytes.count -= strlen("\n}");
	sink_text(out, sink_contents(&object));
	jobs_write_json(out, jobs);
	sink_string(out, "\n}\n");
	sink_free(&object);
}

index_writer_fn *index_writer_by_name(const char *name)
{
	static const struct {
		const char *name;
		index_writer_fn *write;
	} writers[] = {
		{ "text", write_index_text },
		{ "markdown", write_index_markdown },
		{ "json", write_index_json },
		{ "html", write_index_html },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		if (!strcmp(writers[i].name, name))
			return writers[i].write;
	return NULL;
}
