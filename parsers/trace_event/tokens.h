/*
 * The tokens of JSON, as the trace-event scanner needs them. All of these rely on the newlines that
 * follow a chunk: they end any string or number, so only white space needs a look at the end.
 */
#pragma once

#include "base/words.h"

static inline const char *json_skip_space(const char *at, const char *end)
{
	if (*at == ' ')
		at++;
	while (__builtin_expect((unsigned char)*at <= ' ', 0) && at < end)
		at++;
	return at;
}

/* The first quote, backslash or control character from @at on. */
static inline const char *json_find_special(const char *at)
{
	for (;; at += sizeof(byte_vector)) {
		byte_vector bytes = load_vector(at);
		unsigned int found = first_match(
			(byte_vector)((bytes == '"') | (bytes == '\\') | (bytes < ' ')));

		if (found < sizeof(byte_vector))
			return at + found;
	}
}

/* Where the string whose contents begin at @at stops: at its closing quote, unless it is broken. */
static inline const char *json_string_end(const char *at, bool *escaped)
{
	while (*(at = json_find_special(at)) == '\\' && at[1] != '\n') {
		*escaped = true;
		at += 2;
	}
	return at;
}

/* Whether @c may be part of a number or a literal, counting the nan and inf that printf writes. */
static inline bool json_is_bare(char c)
{
	return c != ',' && (is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '.' ||
			    c == '-' || c == '+');
}

static inline const char *json_digits_end(const char *at)
{
	for (;; at += sizeof(byte_vector)) {
		unsigned int found =
			first_match((byte_vector)((byte_vector)(load_vector(at) - '0') > 9));

		if (found < sizeof(byte_vector))
			return at + found;
	}
}

static inline const char *json_bare_end(const char *at)
{
	at = json_digits_end(at);
	while (json_is_bare(*at))
		at++;
	return at;
}
