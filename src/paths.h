/* The files that the command line's paths stand for, and what reports call them. */
#pragma once

#include <fnmatch.h>
#include <sys/stat.h>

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

/* Whether @path names a stream, such as /dev/stdout, and so says nothing about a format. */
static inline bool path_is_stream(const char *path)
{
	return path_is_standard(path) ||
	       !fnmatch("/@(dev/@(stdout|stderr|null|tty|fd/*)|proc/self/fd/*)", path,
			FNM_EXTMATCH);
}

/* As stat() does; but if @path stands for a standard stream, the status of @standard_fd. */
static inline int path_status(const char *path, int standard_fd, struct stat *status)
{
	return path_is_standard(path) ? fstat(standard_fd, status) : stat(path, status);
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

enum hard_links {
	HARD_LINKS_ARE_ONE_FILE,
	/* Tools that save space link the equal logs of two runs, such as two nights' passes. */
	HARD_LINKS_ARE_APART,
};

/*
 * Appends each of @paths, or if it is a folder every file under it that is not hidden, in byte
 * order. A file that several paths lead to is listed once, by the most direct of them.
 */
int paths_expand_all(input_files *files, char *const *paths, size_t count, enum hard_links links,
		     struct error *error);
int paths_expand(input_files *files, const char *path, struct error *error);
void paths_remove(input_files *files, size_t index);
void paths_free(input_files *files);
