/*
 * The lines of lit and FileCheck: which test and command a program's output belongs to, and which
 * of its lines are quoted. FileCheck's dump is a wrapper too, and serves every text format.
 */
#pragma once

#include "parsers/parser.h"

/* Web pages and Markdown indent a copied log. A kernel trace pads its task names by more. */
#define MAX_COPY_INDENT 4

/* How many of the first seven bytes at @at are spaces. */
static inline size_t short_indent(const char *at)
{
	return (size_t)__builtin_ctzll((load_le64(at) ^ 0x2020202020202020) | 1ULL << 56) / 8;
}

/* Whether lit_unwrap() must see @line before the line parsers do. */
static inline bool lit_comes_first(const struct chunk *chunk, struct text line, bool boxed)
{
	return chunk->state || boxed || line.at[short_indent(line.at)] == '#';
}

/* What is left of @line for the line parsers. @boxed says that it was in one of lit's boxes. */
struct text lit_unwrap(struct chunk *chunk, struct text line, bool boxed);

/* For the lines that no parser took. */
void lit_parse_other(struct chunk *chunk, struct text line, bool boxed);
