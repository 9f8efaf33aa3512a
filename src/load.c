#include "src/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/actions.h"
#include "store/parts.h"

/* An archive is unpacked again up to each part that it holds out of order. */
#define MOST_PARTS_IN_ARCHIVES 100

/* Where one of the store's parts came from. */
struct part_origin {
	const struct input_file *file;
	size_t position; /* among the streams of @file */
	char *name;
	bool is_member;
	bool is_traceless;    /* on its own; it may still begin the recording that follows it */
	struct error refusal; /* if so */
};

typedef VEC(struct part_origin) origin_vec;

/* One pass over all the files. */
struct loading {
	struct store *store;
	const input_files *files;
	const struct read_options *options;
	struct error *error;
	origin_vec origins;
	struct map read_early; /* the streams that were read as parts, before the rest */
};

/* The reading of one file, which may hold many streams. */
struct file_load {
	struct loading *all;
	const struct input_file *file;
	enum read_result result; /* of the latest stream */
	struct download download;
	size_t position; /* of the next stream, in this walk */
	size_t wanted;	 /* the position of the one stream to read, for load_part() */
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

static void report_no_trace(struct store *store, const char *name, bool is_companion)
{
	finding_state(store, FINDING_NO_TRACE, !is_companion, NONE, "%s holds no trace.", name);
}

static void name_file_in(struct error *error, const struct input_file *file, const char *message)
{
	error_set(error, "%s: %s", !path_is_standard(file->path) ? file->path : "standard input",
		  message);
}

static void note_part(struct file_load *load, const char *name, bool is_member)
{
	struct part_origin *origin = vec_push(&load->all->origins);

	*origin = (struct part_origin){ load->file, load->position - 1, xstrdup(name), is_member,
					load->result == READ_NO_TRACE };
	if (!origin->is_traceless)
		return;
	name_file_in(&origin->refusal, load->file, load->all->error->message);
	load->result = READ_TRACE;
}

static int read_stream(struct file_load *load, struct input *input, const char *member)
{
	struct store *store = load->all->store;
	struct error *error = load->all->error;
	struct read_options options = *load->all->options;
	size_t part_count = store_parts(store)->count;
	bool is_companion = false;
	size_t position = load->position - 1;
	char *name = stream_name(load->file, member);

	options.is_companion = &is_companion;
	options.offset_ns = clocks_offset_for(options.offsets, name,
					      !member && load->file == vec_last(load->all->files));
	load->result = reader_read(store, input, name, &options, error);
	if (store_parts(store)->count > part_count)
		note_part(load, name, member);
	if (load->result == READ_NO_TRACE && (member || load->file->in_folder)) {
		report_no_trace(store, name, is_companion);
		load->result = READ_TRACE;
	} else if (load->result == READ_DAMAGED && (member || position || load->file->in_folder)) {
		/* The rest of a folder or an archive is still worth reading. */
		if (input_damage(input))
			reader_state_damage(store, name, input_damage(input));
		else
			finding_state(store, FINDING_CUT_INPUT, 1, NONE, "%s %s.", name,
				      error->message);
		load->result = READ_TRACE;
	} else if (member && load->result != READ_TRACE) {
		error_set(error, "%s: %s", member, error->message);
	}
	free(name);
	return load->result == READ_TRACE ? 0 : -1;
}

static uint64_t stream_key(const struct loading *all, const struct input_file *file,
			   size_t position)
{
	return map_key(file - all->files->at, position);
}

static int load_stream(struct input *input, const char *member, void *data)
{
	struct file_load *load = data;
	size_t position = load->position++, source_count = load->all->store->sources.count;
	bool was_read = map_get(&load->all->read_early,
				stream_key(load->all, load->file, position)) != NONE;
	int status;

	if (!download_take(&load->download, position, member ? member : ""))
		return 0;
	status = was_read ? 0 : read_stream(load, input, member);
	download_note(&load->download, position,
		      was_read || load->all->store->sources.count > source_count);
	return status;
}

/* Ends the walk once it has read its stream. */
static int load_wanted_stream(struct input *input, const char *member, void *data)
{
	struct file_load *load = data;

	if (load->position++ != load->wanted)
		return 0;
	read_stream(load, input, member);
	return -1;
}

static enum read_result load_part(struct loading *all, const struct part_origin *origin)
{
	struct file_load load = { all, origin->file, READ_FAILED, .wanted = origin->position };

	*map_put(&all->read_early, stream_key(all, origin->file, origin->position)) = true;
	load_walk(origin->file, load_wanted_stream, &load, all->error);
	if (load.result == READ_TRACE)
		return READ_TRACE;
	name_file_in(all->error, origin->file, all->error->message);
	return READ_FAILED;
}

static void report_repeated_members(const struct file_load *load)
{
	vec_for_each(member, &load->download.members) {
		char *name = stream_name(load->file, member->path);

		if (member->state == MEMBER_REPEAT)
			report_repeat(load->all->store, name);
		free(name);
	}
}

static enum read_result load_file(struct loading *all, const struct input_file *file)
{
	struct error *error = all->error;
	struct file_load load = { all, file, READ_FAILED, { can_walk_again(file) } };
	int status;

	do {
		load.position = 0;
		status = load_walk(file, load_stream, &load, error);
	} while (!status && download_end_walk(&load.download));
	report_repeated_members(&load);
	download_free(&load.download);
	if (!status)
		return READ_TRACE;
	name_file_in(error, file, error->message);
	return load.result == READ_NO_TRACE ? READ_NO_TRACE : READ_FAILED;
}

static enum read_result load_each(struct loading *all)
{
	const input_files *files = all->files;
	enum read_result result = READ_TRACE;
	bool *repeats = actions_find_repeats(files);

	for (size_t i = 0; result == READ_TRACE && i < files->count; i++) {
		if (repeats[i])
			report_repeat(all->store, files->at[i].name);
		else
			result = load_file(all, &files->at[i]);
	}
	free(repeats);
	return result;
}

static void free_origins(origin_vec *origins)
{
	vec_for_each(origin, origins)
		free(origin->name);
	vec_free(origins);
}

static bool can_load_again(const struct loading *all)
{
	size_t members = 0;

	vec_for_each(origin, &all->origins)
		members += origin->is_member;
	if (members > MOST_PARTS_IN_ARCHIVES)
		return false;
	vec_for_each(file, all->files)
		if (!can_walk_again(file))
			return false;
	return !all->options->diverted || !all->options->diverted->bytes.count;
}

/* Starts over, with the parts in @order and then everything else. */
static enum read_result load_again(struct loading *all, const keyed_vec *order)
{
	enum read_result result = READ_TRACE;
	origin_vec origins = all->origins;

	all->origins = (origin_vec){ 0 };
	store_free(all->store);
	store_init(all->store);
	for (size_t i = 0; result == READ_TRACE && i < order->count; i++)
		result = load_part(all, &origins.at[order->at[i].index]);
	free_origins(&origins);
	return result == READ_TRACE ? load_each(all) : result;
}

/* Only reading shows when a part begins and ends, so parts that came out of order are read twice.
 */
static enum read_result join_parts(struct loading *all)
{
	keyed_vec order = parts_better_order(store_parts(all->store));
	enum read_result result = READ_TRACE;

	if (order.count && can_load_again(all))
		result = load_again(all, &order);
	else
		finding_count(all->store, FINDING_UNJOINED_PARTS, (int64_t)order.count);
	vec_free(&order);
	return result;
}

static enum read_result refuse_unused_parts(const struct loading *all)
{
	const struct part *parts;

	store_conclude(all->store);
	parts = vec_last(store_parts(all->store)) + 1 - all->origins.count;
	vec_for_each(origin, &all->origins) {
		if (!origin->is_traceless || parts[origin - all->origins.at].is_used)
			continue;
		if (!origin->is_member && !origin->file->in_folder) {
			*all->error = origin->refusal;
			return READ_NO_TRACE;
		}
		report_no_trace(all->store, origin->name, false);
	}
	return READ_TRACE;
}

enum read_result load_files(struct store *store, const input_files *files,
			    const struct read_options *options, struct error *error)
{
	struct loading all = { store, files, options, error };
	bool was_empty = !store->sources.count && !store_parts(store)->count;
	enum read_result result = load_each(&all);

	if (result == READ_TRACE && was_empty && all.origins.at)
		result = join_parts(&all);
	if (result == READ_TRACE && all.origins.count)
		result = refuse_unused_parts(&all);
	free_origins(&all.origins);
	map_free(&all.read_early);
	if (result != READ_TRACE || store->sources.count)
		return result;
	vec_for_each(finding, &store->findings)
		if (finding->kind == FINDING_CUT_INPUT || finding->kind == FINDING_CORRUPT_INPUT)
			return error_set(error, "%s", store_string(store, finding->statement));
	error_set(error, "no file in the folders or archives given holds a GPU trace");
	return READ_NO_TRACE;
}
