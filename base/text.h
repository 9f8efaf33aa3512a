/* Slices of bytes that belong to someone else, and the scanning that parsers share. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/util.h"

struct text {
	const char *at;
	size_t length;
};

#define TEXT(literal) ((struct text){ "" literal, sizeof(literal) - 1 })

static inline struct text text_of(const char *string)
{
	return (struct text){ string, strlen(string) };
}

static inline struct text text_between(const char *start, const char *end)
{
	return (struct text){ start, (size_t)(end - start) };
}

static inline const char *text_end(struct text text)
{
	return text.at + text.length;
}

static ALWAYS_INLINE bool text_starts_with(struct text text, struct text prefix)
{
	return text.length >= prefix.length && !memcmp(text.at, prefix.at, prefix.length);
}

static ALWAYS_INLINE bool text_ends_with(struct text text, struct text suffix)
{
	return text.length >= suffix.length &&
	       !memcmp(text_end(text) - suffix.length, suffix.at, suffix.length);
}

static ALWAYS_INLINE bool text_equal(struct text a, struct text b)
{
	return a.length == b.length && (!b.length || !memcmp(a.at, b.at, b.length));
}

/* The first occurrence of @needle, or NULL. */
static inline const char *text_find(struct text text, struct text needle)
{
	return memmem(text.at, text.length, needle.at, needle.length);
}

/* Takes @prefix off the front of @text, if it is there. */
static ALWAYS_INLINE bool text_skip(struct text *text, struct text prefix)
{
	if (!text_starts_with(*text, prefix))
		return false;
	text->at += prefix.length;
	text->length -= prefix.length;
	return true;
}

static inline bool is_digit(char c)
{
	return (unsigned char)(c - '0') < 10;
}

static inline bool is_letter(char c)
{
	return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline bool is_capital(char c)
{
	return c >= 'A' && c <= 'Z';
}

/* Whether @c may be part of a C identifier. */
static inline bool is_in_identifier(char c)
{
	return is_digit(c) || c == '_' || is_letter(c);
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline struct text text_trim_end(struct text text)
{
	while (text.length && is_blank(text.at[text.length - 1]))
		text.length--;
	return text;
}

static inline struct text text_trim(struct text text)
{
	while (text.length && is_blank(*text.at)) {
		text.at++;
		text.length--;
	}
	return text_trim_end(text);
}

/* Eight bytes as a number, the first byte lowest. */
static inline uint64_t load_le64(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

/*
 * Reads the decimal digits at @at, modulo 2^64, and returns the first byte after them.
 * Something other than a digit must follow, as it does in a chunk or a C string.
 */
static inline const char *scan_decimal(const char *at, uint64_t *value)
{
	uint64_t number = 0;

	for (uint64_t digit; (digit = (unsigned char)*at - (uint64_t)'0') < 10; at++)
		number = number * 10 + digit;
	*value = number;
	return at;
}

/* In one comparison: which of an address's digits are letters cannot be predicted. */
static inline bool is_hex_digit(char c)
{
	return min_size((unsigned char)(c - '0'), (size_t)(unsigned char)((c | 0x20) - 'a') + 4) <
	       10;
}

/* Like scan_decimal(), for hexadecimal digits of either case without the "0x". */
static inline const char *scan_hex(const char *at, uint64_t *value)
{
	uint64_t number = 0;

	for (; is_hex_digit(*at); at++)
		number = number << 4 | (uint64_t)((*at & 0xf) + (*at >> 6) * 9);
	*value = number;
	return at;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 29;
}

/* A hash of the bytes, for tables in memory. It may change between releases. */
static inline uint64_t text_hash(struct text text)
{
	uint64_t hash = text.length, tail = 0;

	if (text.length < 8) {
		for (size_t i = 0; i < text.length; i++)
			tail = tail << 8 | (unsigned char)text.at[i];
	} else {
		for (size_t i = 0; i + 8 < text.length; i += 8)
			hash = hash_mix(hash, load_le64(text.at + i));
		tail = load_le64(text_end(text) - 8);
	}
	return hash_mix(hash_mix(hash, tail), 0);
}

/* FNV-1a, for hashes that are stored. Unlike text_hash(), it must never change. */
static inline uint64_t text_lasting_hash(struct text text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < text.length; i++)
		hash = (hash ^ (unsigned char)text.at[i]) * 0x100000001b3;
	return hash;
}

/*
 * A copy that is safe to show anywhere: valid UTF-8 without control characters. Any other byte is
 * spelled \xNN. The caller frees it.
 */
char *text_printable(struct text text);

/* Whether text_printable() would leave @text as it is. */
bool text_is_printable(struct text text);

/* The number of characters in @text, which is UTF-8. */
static inline size_t text_character_count(struct text text)
{
	size_t count = 0;

	for (size_t i = 0; i < text.length; i++)
		count += (text.at[i] & 0xc0) != 0x80;
	return count;
}
