#include "reports/prose.h"

/* Longer lines are hard to follow, however wide the terminal. */
#define WIDEST_PROSE 120

static size_t prose_width(const struct prose *prose)
{
	return prose->width == LAYOUT_UNLIMITED ? prose->width
						: min_size(prose->width, WIDEST_PROSE);
}

void prose_paragraph(const struct prose *prose, const char *text)
{
	if (!prose->is_markdown) {
		fold_paragraph(prose->out, text, 0, prose_width(prose));
		return;
	}
	layout_markdown_text(prose->out, text);
	sink_char(prose->out, '\n');
}

void prose_item(const struct prose *prose, const char *label, const char *text, size_t indent)
{
	struct text bare = text_trim(text_of(label));

	if (!prose->is_markdown) {
		fold_item(prose->out, label, text, indent, prose_width(prose));
		return;
	}
	if (bare.length)
		sink_printf(prose->out, "- **%.*s** ", (int)bare.length, bare.at);
	else
		sink_string(prose->out, "  - ");
	prose_paragraph(prose, text);
}

void prose_table(const struct prose *prose, const struct table *table, size_t rows)
{
	struct table_kind kind = *table->kind;
	struct table shown = *table;

	kind.brief_rows = rows;
	shown.kind = &kind;
	if (prose->is_markdown)
		layout_markdown_table(prose->out, prose->view->names, &shown);
	else
		layout_text_table(prose->out, prose->view->names, &shown, prose->width);
}
