/*
 * The lines of lit and FileCheck: which test and command a program's output belongs to, and which
 * of its lines are quoted. FileCheck's dump is a wrapper too, and serves every text format.
 */
#pragma once

#include "parsers/wrappers.h"

/* Whether lit_unwrap() must see @line before the line parsers do. */
static inline bool lit_comes_first(const struct chunk *chunk, struct text line, bool boxed)
{
	return chunk->state || boxed || line.at[short_indent(line.at)] == '#';
}

/* What is left of @line for the line parsers. @boxed says that it was in one of lit's boxes. */
struct text lit_unwrap(struct chunk *chunk, struct text line, bool boxed);

/* For the lines that no parser took. */
void lit_parse_other(struct chunk *chunk, struct text line, bool boxed);
