/* Quantities as people read and type them. Nothing here depends on the locale. */
#pragma once

#include "base/util.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* The nanoseconds in a second's decimal @fraction, which was written with up to 9 @digits. */
static inline int64_t units_fraction_ns(uint64_t fraction, size_t digits)
{
	static const uint32_t ns_per_last_digit[] = { 0,     100000000, 10000000, 1000000, 100000,
						      10000, 1000,	100,	  10,	   1 };

	return (int64_t)(fraction * ns_per_last_digit[digits]);
}

/* Returned by value, so that `units_duration(ns).text` can be an argument. */
struct quantity {
	char text[40];
};

/* Three significant digits: "12.3 ms". */
struct quantity units_duration(int64_t ns);
/* Three significant digits, in powers of 1000: "4.19 MB". */
struct quantity units_bytes(double bytes);
/* With thousands separated: "1,018". */
struct quantity units_count(int64_t count);

/* Reads "250us", "1.5 s" and the like. A whole number without a unit is nanoseconds. */
bool units_parse_duration(const char *string, int64_t *ns);
