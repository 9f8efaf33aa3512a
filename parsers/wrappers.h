/*
 * Takes off what CI systems put in front of a program's lines, in any order and number: the stamps
 * and markers of GitHub Actions, the columns of `gh run view --log`, Jenkins's stamps, lit's boxes.
 */
#pragma once

#include "parsers/parser.h"

/* Web pages and Markdown indent a copied log. A kernel trace pads its task names by more. */
#define MAX_COPY_INDENT 4

/* The lines of one chunk, which must come in order. */
struct unwrapper {
	struct chunk *chunk;
	const char *actions_stamp; /* the next likely one, or the end of the chunk */
	bool boxed;		   /* the latest line was inside one of lit's boxes */
	bool has_told_of_clock;

	/* A step is the hash of gh's columns, or 0 if there are none. */
	uint32_t step;	     /* of the latest line */
	uint32_t state_step; /* the one in which chunk->state holds */
	struct text columns; /* the latest seen */
	uint32_t columns_step;
};

struct unwrapper unwrapper_for(struct chunk *chunk);
/* Leaves in the chunk's state what the next chunk's unwrapper needs. */
void unwrapper_finish(const struct unwrapper *unwrapper);

/* The line as the program wrote it. */
struct text unwrap(struct unwrapper *unwrapper, struct text line);

/* How many of the first seven bytes at @at are spaces. */
static inline size_t short_indent(const char *at)
{
	return (size_t)__builtin_ctzll((load_le64(at) ^ 0x2020202020202020) | 1ULL << 56) / 8;
}

/* Whether unwrap() could have anything to do. Most lines of most inputs get no further. */
static inline bool may_be_wrapped(const struct unwrapper *unwrapper, struct text line)
{
	return unwrapper->actions_stamp < text_end(line) || line.at[short_indent(line.at)] == '#' ||
	       line.at[2] == ':' || line.at[11] == 'T' || line.at[0] == '\xef';
}
