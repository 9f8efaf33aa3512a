/* Tables and prose for people, as aligned text and as Markdown. */
#pragma once

#include "reports/fold.h"
#include "store/table.h"

/* As a width: the output is no terminal. As a table's brief_rows: show it whole. */
#define LAYOUT_UNLIMITED SIZE_MAX

/*
 * Each writes a blank line, the title and the first brief_rows rows; nothing for an empty table.
 * Long C++ names are shortened, in a whole table only if @width needs it. Nothing is ever cut: a
 * cell that is too wide is folded.
 */
void layout_text_table(struct sink *out, const struct names *names, const struct table *table,
		       size_t width);
void layout_markdown_table(struct sink *out, const struct names *names, const struct table *table);

/* Writes @string so that Markdown shows it as it is. */
void layout_markdown_text(struct sink *out, const char *string);
