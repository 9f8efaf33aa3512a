/* Regular expressions for lines of text, compiled on first use and shared by all threads. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define MAX_GROUPS 31

/* Give one static storage and a @source in PCRE2's syntax, for bytes rather than characters. */
struct grammar {
	const char *source;
	void *_Atomic code;
};

/* Where the groups of a match are. It holds until the same thread matches again. */
struct captures {
	const char *subject;
	const size_t *offsets;
	size_t count; /* of groups up to the last that took part, counting the whole match as 0 */
};

/* For a grammar that is made at run time, and so may be refused and must be freed. */
int grammar_compile(struct grammar *grammar, struct error *error);
void grammar_free(struct grammar *grammar);

/* Looks for @grammar in @text. */
bool grammar_match(struct grammar *grammar, struct text text, struct captures *match);

/* The text of a group, which is empty if it took no part. */
static inline struct text captured(const struct captures *match, size_t group)
{
	const size_t *bounds = match->offsets + 2 * group;

	if (group >= match->count || bounds[0] == SIZE_MAX)
		return TEXT("");
	return (struct text){ match->subject + bounds[0], bounds[1] - bounds[0] };
}

/* Modulo 2^64. */
static inline uint64_t decimal_value(struct text digits)
{
	const char *at = digits.at;
	uint64_t value = 0;

	/* In pairs, which halves the chain of multiplications for a thread's fifteen digits. */
	if (digits.length % 2)
		value = (uint64_t)(*at++ - '0');
	for (; at < text_end(digits); at += 2)
		value = value * 100 + (uint64_t)(at[0] * 10 + at[1] - '0' * 11);
	return value;
}

/* The value of a group of decimal digits; 0 if it took no part. */
static inline uint64_t captured_number(const struct captures *match, size_t group)
{
	return decimal_value(captured(match, group));
}
