#include "src/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/batch/steps.h"
#include "src/capture.h"

enum stream_state {
	STREAM_WAITING, /* it may be a step of an Actions job whose file is still to be read */
	STREAM_SKIPPED,
	STREAM_READ,
};

struct load {
	struct store *store;
	const struct input_file *file;
	const struct read_options *options;
	struct error *error;
	enum read_result result; /* of the latest stream */

	VEC(enum stream_state) streams;
	struct jobs jobs; /* by their places in streams */
	size_t position;
	bool is_first_walk;
	bool needs_walk;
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

static void report_repeat(struct store *store, const char *name)
{
	finding_state(
		store, FINDING_DUPLICATE_RECORDS, 1, NONE,
		"%s was left out: an Actions download holds each job both whole and in steps.",
		name);
}

static bool can_walk_again(const struct input_file *file)
{
	struct stat status;

	return !path_is_standard(file->path) && !stat(file->path, &status) &&
	       S_ISREG(status.st_mode);
}

/* A pipe cannot wait for a job's file, so there the steps count if they come first. */
static bool must_wait(const struct load *load, const char *member)
{
	uint32_t job = job_of_step(&load->jobs, member);

	if (job != NONE)
		return load->streams.at[job] == STREAM_WAITING;
	return load->is_first_walk && is_named_like_step(member) && can_walk_again(load->file);
}

static bool is_repeat(const struct load *load, const char *member)
{
	uint32_t job = job_of_step(&load->jobs, member);

	return (job != NONE && load->streams.at[job] == STREAM_READ) ||
	       job_was_read_in_steps(&load->jobs, member);
}

static enum stream_state take_stream(struct load *load, struct input *input, const char *member,
				     const char *name)
{
	if (member && is_repeat(load, member)) {
		report_repeat(load->store, name);
		return STREAM_SKIPPED;
	}
	load->result = reader_read(load->store, input, name, load->options, load->error);
	if (load->result == READ_NO_TRACE && (member || load->file->in_folder)) {
		finding_state(load->store, FINDING_NO_TRACE, 1, NONE, "%s holds no trace.", name);
		load->result = READ_TRACE;
		return STREAM_SKIPPED;
	}
	if (member && load->result == READ_TRACE)
		jobs_note_read(&load->jobs, member);
	else if (member)
		error_set(load->error, "%s: %s", member, load->error->message);
	return STREAM_READ;
}

static int load_stream(struct input *input, const char *member, void *data)
{
	struct load *load = data;
	size_t position = load->position++;
	char *name;

	if (position == load->streams.count) {
		*vec_push(&load->streams) = STREAM_WAITING;
		if (member)
			jobs_add(&load->jobs, member, position);
	}
	if (load->streams.at[position] != STREAM_WAITING)
		return 0;
	if (member && must_wait(load, member)) {
		load->needs_walk = true;
		return 0;
	}
	name = member ? xasprintf("%s/%s", load->file->name, member) : xstrdup(load->file->name);
	load->streams.at[position] = take_stream(load, input, member, name);
	free(name);
	return load->result == READ_TRACE ? 0 : -1;
}

static enum read_result load_file(struct store *store, const struct input_file *file,
				  const struct read_options *options, struct error *error)
{
	struct load load = { store, file, options, error, READ_FAILED, .is_first_walk = true };
	int status;

	do {
		load.position = 0;
		load.needs_walk = false;
		status = load_walk(file, load_stream, &load, error);
		load.is_first_walk = false;
	} while (!status && load.needs_walk);
	vec_free(&load.streams);
	jobs_free(&load.jobs);
	if (!status)
		return READ_TRACE;
	error_set(error, "%s: %s", !path_is_standard(file->path) ? file->path : "standard input",
		  error->message);
	return load.result == READ_NO_TRACE ? READ_NO_TRACE : READ_FAILED;
}

enum read_result load_files(struct store *store, const input_files *files,
			    const struct read_options *options, struct error *error)
{
	enum read_result result = READ_TRACE;
	struct jobs jobs = { 0 };

	vec_for_each(file, files)
		jobs_add(&jobs, file->path, file - files->at);
	for (size_t i = 0; result == READ_TRACE && i < files->count; i++) {
		const struct input_file *file = &files->at[i];
		uint32_t job = job_of_step(&jobs, file->path);

		if (job != NONE && job_can_hold(files->at[job].path, file->path))
			report_repeat(store, file->name);
		else
			result = load_file(store, file, options, error);
	}
	jobs_free(&jobs);
	if (result != READ_TRACE || store->sources.count)
		return result;
	error_set(error, "no file in the folders or archives given holds a GPU trace");
	return READ_NO_TRACE;
}
