/*
 * The one rule for what an output may replace. Every command applies it to each of its outputs
 * before it reads any input.
 *
 *   - Never an input.
 *   - Under a name that the user gave: anything but a trace that gtline did not write.
 *   - Under a name that gtline chose, such as index.html: only what gtline wrote.
 */
#pragma once

#include "src/paths.h"

enum overwrite_flags {
	OVERWRITE_NAME_IS_IMPLIED = 1 << 0, /* the user did not give this name */
	OVERWRITE_READS_SUMMARIES = 1 << 1, /* to this command, a saved summary is an input */
};

/*
 * Checks that the output @path (NULL or "-" for standard output) may be written, and can be. Says
 * what stands in the way, and returns an enum exit_status.
 *
 * @inputs may be NULL. If an input folder holds this output from an earlier run, it is taken out.
 */
int overwrite_check(const char *path, input_files *inputs, unsigned int flags);

/*
 * For an output that cannot be made again, such as a capture: moves what is at @path to PATH.old,
 * and what was there to the first free PATH.old.N. Sets *@old_path, which the caller frees, or
 * leaves it NULL if there was nothing to keep.
 */
int overwrite_keep_old(const char *path, char **old_path, struct error *error);
