/* Output files that appear whole or not at all. */
#pragma once

#include "base/error.h"
#include "src/ci_guard.h"

struct output {
	struct sink sink;     /* first, so that its filter can find the rest */
	const char *path;     /* as given; NULL for standard output */
	char *target;	      /* what to replace; NULL when writing straight to a device or pipe */
	char *temporary_path; /* NULL while the file has no name */
	enum ci_guard guard;
};

/*
 * The open descriptor that @path stands for, or -1: as "-", /dev/stdout and /dev/fd/3 do, and the
 * name of a file that standard output or error goes to. Such an output is added to, not replaced.
 */
int output_descriptor(const char *path);

/* The writer of @format or, if that is NULL, the one that @path implies. NULL if there is none. */
const struct writer *output_writer(const char *path, const char *format);

/* Whether output_open() would succeed. Changes nothing. */
int output_probe(const char *path, struct error *error);

/* Starts writing to @path, or to standard output if that is NULL or "-". */
int output_open(struct output *output, const char *path, struct error *error);

/* Says what is about to be written, if that is not CONTENT_TEXT. */
void output_expect(struct output *output, enum content content);

/* The columns to lay text out in: those of the terminal, or else LAYOUT_UNLIMITED. */
size_t output_width(const struct output *output);

/* Puts the file in place if all was written, and frees @output either way. */
int output_commit(struct output *output, struct error *error);

/* Frees @output, and drops whatever has not yet gone out. A file stays as it was. */
void output_abandon(struct output *output);
