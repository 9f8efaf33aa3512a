/* Reads the time, thread and process that the loader puts before each of its messages. */
#pragma once

#include "parsers/loader/pattern.h"
#include "parsers/parser.h"
#include "timelines/loader/events.h"

/*
 * Cuts @line down to its message: by --log-pattern if there is one and it fits, or else by the
 * fields that patterns commonly have. Returns whether there was a prefix.
 */
bool log_prefix_take(struct chunk *chunk, struct text *line, struct log_prefix *prefix);

/* Whether there is a --log-pattern that fits @line and finds a time in it. */
bool log_prefix_has_time(struct chunk *chunk, struct text line);
