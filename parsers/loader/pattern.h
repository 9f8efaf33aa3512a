/* Turns a value of ZEL_LOADER_LOG_PATTERN into a grammar for the lines that it gives. */
#pragma once

#include "parsers/grammar.h"

enum field {
	FIELD_NONE,
	FIELD_YEAR,
	FIELD_MONTH,
	FIELD_DAY,
	FIELD_HOUR,
	FIELD_MINUTE,
	FIELD_SECOND,
	FIELD_EPOCH,
	FIELD_FRACTION,
	FIELD_ZONE,
	FIELD_THREAD,
	FIELD_LEVEL,
	FIELD_PID,
	FIELD_FIRST_NUMBER, /* with no label to say what it is */
	FIELD_SECOND_NUMBER,
	FIELD_HALF_DAY,
	FIELD_MESSAGE, /* if the pattern goes on after it; otherwise it follows the match */
	FIELD_COUNT,
};

struct log_pattern {
	struct grammar grammar;
	uint8_t groups[FIELD_COUNT]; /* where each field is captured; NO_GROUP if it is not */
};

/* What ctest, or a dump from FileCheck that lacks its heading, puts before a line. */
#define LINE_NUMBER "(?:[ \\t]*+\\d++: )?"

#define NO_GROUP UINT8_MAX

/* Takes a pattern in the loader's own syntax, which is spdlog's. */
int log_pattern_compile(struct log_pattern **compiled, const char *pattern, struct error *error);

/* @pattern may be NULL. */
void log_pattern_free(struct log_pattern *pattern);
