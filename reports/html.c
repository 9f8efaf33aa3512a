#include "reports/html.h"

#include "reports/embed.h"
#include "reports/html_data.h"

/* reports/viewer/local.am makes these. */
EMBED(html_viewer_script, "reports/viewer/viewer.bundle");
EMBED(html_whole_page, "reports/viewer/whole.page");
EMBED(html_linked_page, "reports/viewer/linked.page");

void write_viewer_script(struct sink *out)
{
	sink_string(out, html_viewer_script);
}

static void put_viewer(struct sink *out, struct page *page)
{
	(void)page;
	write_viewer_script(out);
}

static void put_viewer_url(struct sink *out, struct page *page)
{
	for (const char *at = page->options->viewer_url; *at; at++)
		if (strchr("\"&<>", *at))
			sink_printf(out, "&#%d;", *at);
		else
			sink_char(out, *at);
}

/* What takes the place of each {{slot}} in a page. */
static const struct {
	const char *slot;
	page_part_fn *put;
} parts[] = {
	{ "{{viewer}}", put_viewer },	     { "{{viewer_url}}", put_viewer_url },
	{ "{{spans}}", html_put_spans },     { "{{series}}", html_put_series },
	{ "{{lists}}", html_put_lists },     { "{{routes}}", html_put_routes },
	{ "{{summary}}", html_put_summary }, { "{{names}}", html_put_names },
};

static void fill_slots(struct sink *out, struct page *page, const char *template)
{
	for (const char *slot; (slot = strstr(template, "{{"));) {
		sink_text(out, text_between(template, slot));
		template = strstr(slot, "}}") + 2;
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			if (text_equal(text_between(slot, template), text_of(parts[i].slot)))
				parts[i].put(out, page);
	}
	sink_string(out, template);
}

void write_html(struct sink *out, const struct view *view, const struct report_options *options)
{
	const struct store *store = view->store;
	struct page page = {
		.view = view,
		.store = store,
		.options = options,
		.first_spans = xcalloc(store->works.count, sizeof(*page.first_spans)),
		.name_numbers = xcalloc(store->names.texts.count, sizeof(*page.name_numbers)),
	};

	fill_slots(out, &page, options->viewer_url ? html_linked_page : html_whole_page);
	free(page.first_spans);
	free(page.name_numbers);
	vec_free(&page.names);
	vec_free(&page.styles);
	vec_free(&page.places);
	vec_free(&page.arguments);
}
