#include "src/overwrite.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/file_kind.h"
#include "src/output.h"
#include "src/terminal.h"

static bool is_at(const struct input_file *input, const struct stat *output)
{
	struct stat status;

	return !path_status(input->path, STDIN_FILENO, &status) && is_same_file(&status, output);
}

static bool is_earlier_output(enum file_kind kind, unsigned int flags)
{
	return kind == FILE_EMPTY || kind == FILE_OUTPUT ||
	       (kind == FILE_SUMMARY && !(flags & OVERWRITE_READS_SUMMARIES));
}

static int protect_inputs(const char *path, const struct stat *output, input_files *inputs,
			  unsigned int flags)
{
	for (size_t i = inputs ? inputs->count : 0; i--;) {
		const struct input_file *input = &inputs->at[i];

		if (!is_at(input, output))
			continue;
		if (!input->in_folder || !is_earlier_output(file_kind_of(input->path), flags))
			return terminal_usage_error("%s is an input, and will not be overwritten",
						    path_is_standard(path) ? input->path : path);
		paths_remove(inputs, i);
	}
	return EXIT_DONE;
}

static int protect_contents(const char *path, unsigned int flags)
{
	enum file_kind kind = file_kind_of(path);

	if (flags & OVERWRITE_NAME_IS_IMPLIED && !is_earlier_output(kind, flags))
		return terminal_usage_error("%s is not this command's own output, and will not be "
					    "overwritten; move it, or choose another folder",
					    path);
	if (kind == FILE_TRACE)
		return terminal_usage_error(
			"%s holds a trace or other data that gtline did not write, and will not be "
			"overwritten; give -o another name, or remove the file first",
			path);
	return EXIT_DONE;
}

int overwrite_check(const char *path, input_files *inputs, unsigned int flags)
{
	struct error error;
	struct stat output;

	if (!path_status(path, STDOUT_FILENO, &output) && S_ISREG(output.st_mode) &&
	    (protect_inputs(path, &output, inputs, flags) ||
	     (output_descriptor(path) < 0 && protect_contents(path, flags))))
		return EXIT_USAGE;
	if (!output_probe(path, &error))
		return EXIT_DONE;
	return terminal_fail(&error);
}

static int move(const char *from, const char *to, struct error *error)
{
	if (rename(from, to))
		return error_set(error, "cannot keep %s as %s: %s", from, to, strerror(errno));
	return 0;
}

static int move_to_free_number(const char *path, struct error *error)
{
	char *numbered = NULL;
	struct stat taken;
	int status;

	for (size_t number = 1; !numbered || !lstat(numbered, &taken); number++) {
		free(numbered);
		numbered = xasprintf("%s.%zu", path, number);
	}
	status = move(path, numbered, error);
	free(numbered);
	return status;
}

int overwrite_keep_old(const char *path, char **old_path, struct error *error)
{
	struct stat taken;

	*old_path = NULL;
	if (file_kind_of(path) == FILE_EMPTY)
		return 0;
	*old_path = xasprintf("%s.old", path);
	if (!lstat(*old_path, &taken) && move_to_free_number(*old_path, error))
		return -1;
	return move(path, *old_path, error);
}
