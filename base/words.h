/*
 * Scanning eight or sixteen bytes at a time, for parsers, whose chunks may be read past their end.
 */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/text.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

typedef unsigned char byte_vector __attribute__((vector_size(16)));

static inline byte_vector load_vector(const char *at)
{
	byte_vector bytes;

	memcpy(&bytes, at, sizeof(bytes));
	return bytes;
}

/* The position of the first byte that a comparison found, or 16. */
static inline unsigned int first_match(byte_vector matches)
{
#ifdef __SSE2__
	return (unsigned int)__builtin_ctz((unsigned int)_mm_movemask_epi8((__m128i)matches) |
					   1U << 16);
#else
	uint64_t low = load_le64(&matches), high = load_le64((const char *)&matches + 8);

	return low ? __builtin_ctzll(low) / 8 : high ? 8 + __builtin_ctzll(high) / 8 : 16;
#endif
}

/* The first @wanted from @at on, or the newline that ends its line. */
static inline const char *find_in_line(const char *at, char wanted)
{
	for (;; at += sizeof(byte_vector)) {
		byte_vector bytes = load_vector(at);
		unsigned int found = first_match(
			(byte_vector)((bytes == (unsigned char)wanted) | (bytes == '\n')));

		if (found < sizeof(byte_vector))
			return at + found;
	}
}

/* The position of the first of 16 bytes in which @a and @b differ, or 16. */
static inline unsigned int first_difference(const char *a, const char *b)
{
	return first_match((byte_vector)(load_vector(a) != load_vector(b)));
}

/* Like text_starts_with(), but inline. @earlier lies in a chunk too. If empty, it never matches. */
static inline bool starts_as_earlier(struct text text, struct text earlier)
{
	size_t at = 0;

	if (earlier.length - 1 >= text.length)
		return false;
	for (; at + sizeof(byte_vector) < earlier.length; at += sizeof(byte_vector))
		if (first_difference(earlier.at + at, text.at + at) < sizeof(byte_vector))
			return false;
	return at + first_difference(earlier.at + at, text.at + at) >= earlier.length;
}

/* For choosing a slot by its top bits, in a cache that then compares the text. */
static ALWAYS_INLINE uint64_t quick_hash(const char *at, size_t length)
{
	uint64_t sum = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < length; i += sizeof(sum))
		sum = sum * 9 + load_le64(at + i);
	return hash_mix(0, sum);
}

/* The top bit of each byte of @word that is not a digit. */
static inline uint64_t non_digits(uint64_t word)
{
	uint64_t values = word ^ EACH_BYTE('0');

	return (((values & EACH_BYTE(0x7f)) + EACH_BYTE(0x76)) | values) & EACH_BYTE(0x80);
}

/* How many of the eight bytes in @word are digits after the last that is not. */
static inline unsigned int trailing_digits(uint64_t word)
{
	return non_digits(word) ? (unsigned int)__builtin_clzll(non_digits(word)) / 8 : 8;
}

/* The number that the first @count bytes of @word spell. They are 1 to 8 digits. */
static inline uint64_t digits_value(uint64_t word, unsigned int count)
{
	word = word << (64 - 8 * count) & EACH_BYTE(0x0f);
	word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
	word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
	return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}
