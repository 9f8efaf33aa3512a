/*
 * The tokens of JSON, as the trace-event scanner needs them. All of these rely on the newlines that
 * follow a chunk: they end any string or number, so only white space needs a look at the end.
 */
#pragma once

#include "base/text.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

typedef unsigned char byte_vector __attribute__((vector_size(16)));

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
		byte_vector bytes, special;
		uint64_t low, high;

		memcpy(&bytes, at, sizeof(bytes));
		special = (byte_vector)((bytes == '"') | (bytes == '\\') | (bytes < ' '));
		low = load_le64(&special);
		high = load_le64((const char *)&special + 8);
		if (low)
			return at + __builtin_ctzll(low) / 8;
		if (high)
			return at + 8 + __builtin_ctzll(high) / 8;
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

/* How many of the eight bytes in @word are digits before the first that is not. */
static inline unsigned int leading_digits(uint64_t word)
{
	uint64_t values = word ^ EACH_BYTE('0');
	uint64_t others = ((values + EACH_BYTE(0x76)) | values) & EACH_BYTE(0x80);

	return others ? (unsigned int)__builtin_ctzll(others) / 8 : 8;
}

/* The number that the first @count bytes of @word spell. They are 1 to 8 digits. */
static inline uint64_t digits_value(uint64_t word, unsigned int count)
{
	word = word << (64 - 8 * count) & EACH_BYTE(0x0f);
	word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
	word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
	return (word * 10000 + (word >> 32)) & 0xffffffff;
}

/* Whether @c may be part of a number or a literal, counting the nan and inf that printf writes. */
static inline bool json_is_bare(char c)
{
	return c != ',' && (is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 26 || c == '.' ||
			    c == '-' || c == '+');
}

static inline const char *json_bare_end(const char *at)
{
	while (leading_digits(load_le64(at)) == 8)
		at += 8;
	at += leading_digits(load_le64(at));
	while (json_is_bare(*at))
		at++;
	return at;
}
