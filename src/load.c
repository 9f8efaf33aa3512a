#include "src/load.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "src/capture.h"

struct load {
	struct model *model;
	const struct input_file *file;
	const struct read_options *options;
	struct error *error;
	enum read_result result; /* of the latest stream */
};

int load_walk(const struct input_file *file, input_visit_fn *visit, void *data, struct error *error)
{
	int fd = !path_is_standard(file->path) ? open(file->path, O_RDONLY | O_CLOEXEC)
					       : dup(STDIN_FILENO);
	const struct capture_tool *tool;
	int status;

	if (fd < 0)
		return error_set(error, "%s", strerror(errno));
	tool = capture_tool_for(fd);
	status = tool ? capture_walk(tool, file->path, visit, data, error)
		      : input_walk(fd, visit, data, error);
	close(fd);
	return status;
}

static int load_stream(struct input *input, const char *member, void *data)
{
	struct load *load = data;
	const struct input_file *file = load->file;
	char *name = member ? xasprintf("%s/%s", file->name, member) : xstrdup(file->name);

	load->result = reader_read(load->model, input, name, load->options, load->error);
	if (load->result == READ_NO_TRACE && (member || file->in_folder)) {
		finding_state(load->model, FINDING_NO_TRACE, 1, NONE, "%s holds no trace.", name);
		load->result = READ_TRACE;
	} else if (load->result != READ_TRACE && member) {
		error_set(load->error, "%s: %s", member, load->error->message);
	}
	free(name);
	return load->result == READ_TRACE ? 0 : -1;
}

enum read_result load_files(struct model *model, const input_files *files,
			    const struct read_options *options, struct error *error)
{
	vec_for_each(file, files) {
		struct load load = { model, file, options, error, READ_FAILED };

		if (load_walk(file, load_stream, &load, error)) {
			error_set(error, "%s: %s",
				  !path_is_standard(file->path) ? file->path : "standard input",
				  error->message);
			return load.result == READ_NO_TRACE ? READ_NO_TRACE : READ_FAILED;
		}
	}
	if (model->sources.count)
		return READ_TRACE;
	error_set(error, "no file in the folders or archives given holds a GPU trace");
	return READ_NO_TRACE;
}
