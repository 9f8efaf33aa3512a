/* The files that the command line's paths stand for, and what reports call them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct input_file {
	char *path;	/* to open; "-" is standard input */
	char *name;	/* for reports, which are sent around: never an absolute path */
	bool in_folder; /* found in a folder, and so not necessarily a trace */
};

typedef VEC(struct input_file) input_files;

/* Whether @path stands for standard input or output. */
static inline bool path_is_standard(const char *path)
{
	return !path || (path[0] == '-' && !path[1]);
}

/* Appends @path, or if it is a folder every file under it that is not hidden, in byte order. */
int paths_expand(input_files *files, const char *path, struct error *error);
void paths_free(input_files *files);
