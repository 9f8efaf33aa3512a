/*
 * The tokens of JSON, as the trace-event scanner needs them. All of these rely on the newlines that
 * follow a chunk: they end any string or number, so only white space needs a look at the end.
 */
#pragma once

#include "base/words.h"

typedef signed char signed_vector __attribute__((vector_size(16)));

/* Outside a string, what is not ASCII is a no-break space or a byte order mark. */
static inline bool json_is_space(char c)
{
	return (signed char)c <= ' ';
}

static inline const char *json_skip_indent(const char *at, const char *end)
{
	for (; at < end; at += sizeof(byte_vector)) {
		unsigned int found =
			first_match((byte_vector)((signed_vector)load_vector(at) > ' '));

		if (found < sizeof(byte_vector))
			return at + found;
	}
	return end;
}

static inline const char *json_skip_space(const char *at, const char *end)
{
	if (*at == ' ')
		at++;
	return __builtin_expect(json_is_space(*at), 0) ? json_skip_indent(at, end) : at;
}

/* The first quote, backslash, control character or byte that is not ASCII from @at on. */
static inline const char *json_find_special(const char *at)
{
	for (;; at += sizeof(byte_vector)) {
		signed_vector bytes = (signed_vector)load_vector(at);
		unsigned int found = first_match(
			(byte_vector)((bytes == '"') | (bytes == '\\') | (bytes < ' ')));

		if (found < sizeof(byte_vector))
			return at + found;
	}
}

/*
 * Where the string whose contents begin at @at stops: at its closing quote, unless it is broken.
 * Sets @encoded if it needs json_decode().
 */
static inline const char *json_string_end(const char *at, bool *encoded)
{
	while (*(at = json_find_special(at)) != '"' &&
	       (*at == '\\' ? at[1] != '\n' : (signed char)*at < 0)) {
		*encoded = true;
		at += *at == '\\' ? 2 : 1;
	}
	return at;
}

/* Whether @c may be part of a number or a literal, counting the nan and inf that printf writes. */
static inline bool json_is_bare(char c)
{
	return c != ',' && (is_digit(c) || is_letter(c) || c == '.' || c == '-' || c == '+');
}

static inline const char *json_digits_end(const char *at)
{
	for (;; at += sizeof(byte_vector)) {
		unsigned int found = first_match((byte_vector)(load_vector(at) - '0' > 9));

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
