/*
 * Decimal microseconds to nanoseconds. An epoch time has 19 digits in nanoseconds, which no double
 * holds, so the digits are read as an integer and a power of ten.
 */
#pragma once

#include "parsers/trace_event/tokens.h"

#define UINT64_DIGITS 20
#define LARGEST_EXPONENT 9999

static const uint64_t powers_of_ten[] = { 1,	  10,	   100,	     1000,     10000,
					  100000, 1000000, 10000000, 100000000 };

/* @value * @factor + @addend, or UINT64_MAX. */
static inline uint64_t scale_saturating(uint64_t value, uint64_t factor, uint64_t addend)
{
	if (__builtin_mul_overflow(value, factor, &value) ||
	    __builtin_add_overflow(value, addend, &value))
		return UINT64_MAX;
	return value;
}

/* Appends the first @count digits at @at to @value. */
static inline uint64_t append_digits(uint64_t value, const char *at, int64_t count)
{
	for (; count > 8; count -= 8, at += 8)
		value = scale_saturating(value, powers_of_ten[8], digits_value(load_le64(at), 8));
	if (count <= 0)
		return value;
	return scale_saturating(value, powers_of_ten[count], digits_value(load_le64(at), count));
}

static inline struct text digits_at(const char *start)
{
	return text_between(start, json_digits_end(start));
}

static inline const char *scan_exponent(const char *at, int64_t *exponent)
{
	struct text digits = digits_at(at + (*at == '-' || *at == '+'));
	uint64_t size = append_digits(0, digits.at, (int64_t)digits.length);

	*exponent = (int64_t)min_size(size, LARGEST_EXPONENT) * (*at == '-' ? -1 : 1);
	return text_end(digits);
}

/* The number @whole.@fraction with its point moved @shift places to the right, rounded. */
static inline uint64_t shift_point(struct text whole, struct text fraction, int64_t shift)
{
	int64_t whole_count = (int64_t)whole.length + min_i64(shift, 0);
	int64_t fraction_count = min_i64(shift, (int64_t)fraction.length);
	uint64_t value = append_digits(0, whole.at, whole_count);

	value = append_digits(value, fraction.at, fraction_count);
	for (int64_t zeros = min_i64(shift - fraction_count, UINT64_DIGITS); zeros > 0; zeros--)
		value = scale_saturating(value, 10, 0);
	if (shift < 0 ? whole_count >= 0 && whole.at[whole_count] >= '5'
		      : shift < (int64_t)fraction.length && fraction.at[shift] >= '5')
		value += value < UINT64_MAX;
	return value;
}

/*
 * Reads the number at @at, and returns what follows it, or NULL if there is none. From 2^63 ns up,
 * @ns holds the bits of a uint64_t that saturates, and @is_unsigned is set.
 */
static inline const char *json_scan_time(const char *at, int64_t *ns, bool *is_unsigned)
{
	bool negative = *at == '-';
	struct text whole = digits_at(at + negative), fraction = { text_end(whole), 0 };
	int64_t exponent = 0;
	uint64_t size;

	if (!whole.length)
		return NULL;
	if (*fraction.at == '.')
		fraction = digits_at(fraction.at + 1);
	at = text_end(fraction);
	if ((*at | 0x20) == 'e')
		at = scan_exponent(at + 1, &exponent);
	size = shift_point(whole, fraction, exponent + 3);
	*is_unsigned = !negative && size > INT64_MAX;
	*ns = negative ? -(int64_t)(size > INT64_MAX ? INT64_MAX : size) : (int64_t)size;
	return at;
}
