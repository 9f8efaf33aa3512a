/* Messages and progress, on standard error. */
#pragma once

#include "base/error.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED, /* an input could not be read, or an output not written */
	EXIT_USAGE,
	EXIT_CONDITION, /* --fail-on or --threshold */
};

/* Prints "gtline: " and a line. Whatever it quotes cannot drive a terminal or a CI runner. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says the message of @error. Returns EXIT_FAILED. */
int terminal_fail(const struct error *error);

/* Says what is wrong with the command line and where help is. Returns EXIT_USAGE. */
int terminal_usage_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* Replaces the progress line, on a terminal, once the run has lasted long enough to need one. */
void terminal_progress(const char *format, ...) PRINTF_LIKE(1, 2);
void terminal_clear_progress(void);

/* The number of columns to lay text out in, for the file descriptor @fd. */
size_t terminal_width(int fd);
