/* From the summaries in a folder to its index: the last step of `batch`, and all of `index`. */
#pragma once

#include <jansson.h>

#include "src/options.h"
#include "src/paths.h"

/* Says what is wrong with --format, if anything is. Returns an enum exit_status. */
int publish_check_format(const struct options *options);

/* Says why the index may not be written to @folder, if so. Returns an enum exit_status. */
int publish_check_folder(const char *folder, input_files *inputs);

/*
 * Adds a row to @rows for each summary under @folder/@subfolder that has none yet, keyed by its
 * path in @folder. Says what could not be read, and returns an enum exit_status.
 */
int publish_gather(json_t *rows, const char *folder, const char *subfolder, size_t threads);

/* Says where @gate holds for a finding in @rows, if it does. Returns an enum exit_status. */
int publish_judge(json_t *rows, const struct gate *gate);

/* Writes the index of @rows to @folder and to standard output. Returns an enum exit_status. */
int publish_index(json_t *rows, const char *folder, const struct options *options);
