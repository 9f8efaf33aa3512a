/* gtline index DIR: the index of all the summaries under a folder. */
#include <errno.h>
#include <sys/stat.h>

#include "src/batch/publish.h"
#include "src/commands.h"
#include "src/terminal.h"

static int run(json_t *rows, const char *folder, const struct options *options)
{
	int gathered = publish_gather(rows, folder, "", options->read.threads);

	if (!json_object_size(rows)) {
		terminal_say("%s holds no summaries; gtline batch -o %s PATH... makes them", folder,
			     folder);
		return EXIT_FAILED;
	}
	if (publish_index(rows, folder, options) || gathered)
		return EXIT_FAILED;
	return publish_judge(rows, &options->gate);
}

int cmd_index(const struct options *options)
{
	struct stat folder;
	json_t *rows;
	int status;

	if (options->operand_count != 1)
		return terminal_usage_error("index takes one folder: gtline index DIR");
	if (publish_check_format(options))
		return EXIT_USAGE;
	errno = ENOTDIR;
	if (stat(options->operands[0], &folder) || !S_ISDIR(folder.st_mode)) {
		terminal_say("%s: %s", options->operands[0], strerror(errno));
		return EXIT_FAILED;
	}
	status = publish_check_folder(options->operands[0], NULL);
	if (status)
		return status;
	rows = json_object();
	status = run(rows, options->operands[0], options);
	json_decref(rows);
	return status;
}
