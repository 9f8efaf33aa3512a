/* Quantities as people read and type them. Nothing here depends on the locale. */
#pragma once

#include "base/util.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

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
