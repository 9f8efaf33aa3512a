/* Small macros and overflow-safe arithmetic that every module uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* How many turns early a loop asks for memory that the processor could not foresee. */
#define FETCH_AHEAD 24
#define CACHE_LINE_BYTES 64

/* An index that refers to nothing. */
#define NONE UINT32_MAX

static ALWAYS_INLINE void prefetch_object(const void *object, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
		__builtin_prefetch((const char *)object + at);
	/* It seldom begins where a line does. */
	__builtin_prefetch((const char *)object + size - 1);
}

static inline int64_t min_i64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
	return a > b ? a : b;
}

/* @value, moved into [@low, @high]. @low wins if the two cross. */
static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high)
{
	return max_i64(min_i64(value, high), low);
}

static inline int64_t add_saturating(int64_t a, int64_t b)
{
	int64_t sum;

	if (__builtin_add_overflow(a, b, &sum))
		return b > 0 ? INT64_MAX : -INT64_MAX;
	return sum;
}

static inline int64_t sub_saturating(int64_t a, int64_t b)
{
	int64_t difference;

	if (__builtin_sub_overflow(a, b, &difference))
		return b < 0 ? INT64_MAX : -INT64_MAX;
	return difference;
}
