/*
 * What perf, trace-cmd and tracefs print before an event's name: a task, a CPU, flags, a time.
 * Only the last digits of the time are new in most lines, so those are read apart from the rest.
 */
#pragma once

#include "base/units.h"
#include "base/words.h"
#include "timelines/kernel/event.h"

/* No more fit 64 bits for certain. */
#define MOST_TIME_DIGITS 19

/* Reads the digits that end at @end, and returns where they start. */
static ALWAYS_INLINE const char *scan_back(const char *line, const char *end, uint64_t *value)
{
	unsigned int count = 8;

	*value = 0;
	for (uint64_t weight = 1; count == 8 && end > line; weight *= 100000000) {
		uint64_t word = end - line >= 8 ? load_le64(end - 8)
						: load_le64(line) << (64 - 8 * (end - line));

		count = trailing_digits(word);
		if (count)
			*value += weight * digits_value(word >> (64 - 8 * count), count);
		end -= count;
	}
	return end;
}

/* Whether @number, which was written as @digits, is a time in units of @unit_ns. */
static inline bool digits_are_time(struct text digits, uint64_t number, int64_t unit_ns,
				   int64_t *ns)
{
	return digits.length && digits.length <= MOST_TIME_DIGITS &&
	       !__builtin_mul_overflow(number, unit_ns, ns) && *ns <= LATEST_EVENT_NS;
}

struct timestamp {
	const char *start;
	int64_t ns;
	bool is_counter; /* a bare number, from a clock that does not count nanoseconds */
};

/*
 * Reads the last number of the timestamp that ends at @colon, in the line that starts at @line:
 * its fraction, if it has one.
 */
static ALWAYS_INLINE bool prefix_read_last_number(const char *line, const char *colon,
						  struct timestamp *time)
{
	const char *end = colon;
	uint64_t number;

	/* latency-format has "1234us+:", where the mark says how long the next gap is. */
	if (!is_digit(end[-1])) {
		if (colon - line < 4 || colon[-3] != 'u' || colon[-2] != 's')
			return false;
		end = colon - 3;
	}
	time->start = scan_back(line, end, &number);
	if (time->start == line || time->start[-1] != '.') {
		time->is_counter = end == colon;
		return digits_are_time(text_between(time->start, end), number,
				       time->is_counter ? 1 : NS_PER_US, &time->ns);
	}
	if (time->start == end || end - time->start > 9)
		return false;
	time->is_counter = false;
	time->ns = units_fraction_ns(number, (size_t)(end - time->start));
	return true;
}

/* Takes any whole seconds and their point off @lead, which is all before that number. */
bool prefix_take_seconds(struct text *lead, int64_t *ns);

struct prefix {
	struct kernel_task task;
	uint16_t cpu;
	uint8_t context; /* enum kernel_context */
};

/* Reads @prefix, which is all that stands before the timestamp. */
struct prefix prefix_read(struct text prefix, bool from_perf);
