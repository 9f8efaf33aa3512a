/* Reads the time, thread and process that the loader puts before each of its messages. */
#pragma once

#include "parsers/loader/pattern.h"
#include "timelines/loader/events.h"

/*
 * Cuts @line down to its message: by @pattern if there is one and it fits, or else by the fields
 * that patterns commonly have. Returns whether there was a prefix.
 */
bool log_prefix_take(struct log_pattern *pattern, struct text *line, struct log_prefix *prefix);

/* Whether @pattern, which may be NULL, fits @line and finds a time in it. */
bool log_prefix_has_time(struct log_pattern *pattern, struct text line);
