/* Runs other programs, found on PATH, with no shell in between. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* In place of a file descriptor: the program shares ours. */
#define TOOL_INHERIT (-1)

/* Starts @argv with these as its standard output and error. Returns its id, or -1. */
pid_t tool_start(const char *const *argv, int out_fd, int error_fd, struct error *error);

/* Waits for the program to end, and returns its status as waitpid() gives it. */
int tool_wait(pid_t pid);

struct tool_ending {
	char text[64];
};

/* "exited with status 3", or "was ended by signal 9". */
struct tool_ending tool_ending(int status);

/* @path in a form that no program takes for an option or for a standard stream. Free it. */
char *tool_path(const char *path);
