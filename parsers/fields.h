/* Takes numbers and fixed words off either end of a line. On failure the line is left undefined. */
#pragma once

#include "base/text.h"

/* A number that does not fit saturates. */
static inline bool take_number(struct text *line, uint64_t *value)
{
	const struct text largest = TEXT("18446744073709551615");
	struct text digits = text_between(line->at, scan_decimal(line->at, value));

	if (!digits.length || digits.length > line->length)
		return false;
	if (digits.length > largest.length ||
	    (digits.length == largest.length && memcmp(digits.at, largest.at, largest.length) > 0))
		*value = UINT64_MAX;
	*line = text_between(text_end(digits), text_end(*line));
	return true;
}

/* Takes @before and the number after it. */
static inline bool take_field(struct text *line, struct text before, uint64_t *value)
{
	return text_skip(line, before) && take_number(line, value);
}

/* Takes @before, a number and @after if they are all there, and else nothing. */
static inline bool take_tag(struct text *line, struct text before, struct text after,
			    int64_t *value)
{
	struct text rest = *line;
	uint64_t number;

	if (!take_field(&rest, before, &number) || number > INT64_MAX || !text_skip(&rest, after))
		return false;
	*line = rest;
	*value = (int64_t)number;
	return true;
}

/* Takes what stands before the first @separator, and the separator. */
static inline bool take_until(struct text *line, struct text separator, struct text *taken)
{
	const char *found = text_find(*line, separator);

	if (!found)
		return false;
	*taken = text_between(line->at, found);
	*line = text_between(found + separator.length, text_end(*line));
	return true;
}

/* Like take_until(), for the last @separator. Its byte at @rare is the one to search for. */
static inline bool take_until_last(struct text *line, struct text separator, size_t rare,
				   struct text *taken)
{
	const char *found = text_end(*line);

	while ((found = memrchr(line->at, separator.at[rare], (size_t)(found - line->at))) &&
	       found >= line->at + rare) {
		struct text rest = text_between(found - rare, text_end(*line));

		if (text_skip(&rest, separator)) {
			*taken = text_between(line->at, found - rare);
			*line = rest;
			return true;
		}
	}
	return false;
}
