#include "src/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/actions.h"

struct load {
	struct store *store;
	const struct input_file *file;
	const struct read_options *options;
	struct error *error;
	enum read_result result; /* of the latest stream */
	struct download download;
	size_t position;
};

int load_walk(const struct input_file *file, input_visit_fn *visit, void *data, struct error *error)
{
	int fd = !path_is_standard(file->path) ? open(file->path, O_RDONLY | O_CLOEXEC)
					       : dup(STDIN_FILENO);
	int status;

	if (fd < 0)
		return error_set(error, "%s", strerror(errno));
	status = input_walk(fd, visit, data, error);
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

static char *stream_name(const struct input_file *file, const char *member)
{
	return member ? xasprintf("%s/%s", file->name, member) : xstrdup(file->name);
}

static int load_stream(struct input *input, const char *member, void *data)
{
	struct load *load = data;
	struct read_options options = *load->options;
	bool is_companion = false;
	size_t position = load->position++;
	char *name;

	if (!download_take(&load->download, position, member ? member : ""))
		return 0;
	name = stream_name(load->file, member);
	options.is_companion = &is_companion;
	load->result = reader_read(load->store, input, name, &options, load->error);
	download_note(&load->download, position, load->result == READ_TRACE);
	if (load->result == READ_NO_TRACE && (member || load->file->in_folder)) {
		finding_state(load->store, FINDING_NO_TRACE, !is_companion, NONE,
			      "%s holds no trace.", name);
		load->result = READ_TRACE;
	} else if (load->result == READ_DAMAGED && (member || position || load->file->in_folder)) {
		/* The rest of a folder or an archive is still worth reading. */
		if (input_damage(input))
			reader_state_damage(load->store, name, input_damage(input));
		else
			finding_state(load->store, FINDING_CUT_INPUT, 1, NONE, "%s %s.", name,
				      load->error->message);
		load->result = READ_TRACE;
	} else if (member && load->result != READ_TRACE) {
		error_set(load->error, "%s: %s", member, load->error->message);
	}
	free(name);
	return load->result == READ_TRACE ? 0 : -1;
}

static void report_repeated_members(const struct load *load)
{
	vec_for_each(member, &load->download.members) {
		char *name = stream_name(load->file, member->path);

		if (member->state == MEMBER_REPEAT)
			report_repeat(load->store, name);
		free(name);
	}
}

static enum read_result load_file(struct store *store, const struct input_file *file,
				  const struct read_options *options, struct error *error)
{
	struct load load = { store, file, options, error, READ_FAILED, { can_walk_again(file) } };
	int status;

	do {
		load.position = 0;
		status = load_walk(file, load_stream, &load, error);
	} while (!status && download_end_walk(&load.download));
	report_repeated_members(&load);
	download_free(&load.download);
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
	bool *repeats = actions_find_repeats(files);

	for (size_t i = 0; result == READ_TRACE && i < files->count; i++) {
		if (repeats[i])
			report_repeat(store, files->at[i].name);
		else
			result = load_file(store, &files->at[i], options, error);
	}
	free(repeats);
	if (result != READ_TRACE || store->sources.count)
		return result;
	vec_for_each(finding, &store->findings)
		if (finding->kind == FINDING_CUT_INPUT || finding->kind == FINDING_CORRUPT_INPUT)
			return error_set(error, "%s", store_string(store, finding->statement));
	error_set(error, "no file in the folders or archives given holds a GPU trace");
	return READ_NO_TRACE;
}
