/* Where lines break, in the cells of tables and in paragraphs. Never inside a number. */
#pragma once

#include "base/sink.h"

/* Takes from @rest, which ends in a NUL, what fits @width. Only a wider word than that is split. */
struct text fold_line(struct text *rest, size_t width);

/* Writes @prose in lines of at most @width columns, each indented by @indent. */
void fold_paragraph(struct sink *out, const char *prose, size_t indent, size_t width);
/* The same, for "@label: @prose". Writes nothing if @prose is empty. */
void fold_labelled(struct sink *out, size_t indent, size_t width, const char *label,
		   const char *prose);
/* Like fold_paragraph(), with @label in place of the first line's indent. */
void fold_item(struct sink *out, const char *label, const char *prose, size_t indent, size_t width);
