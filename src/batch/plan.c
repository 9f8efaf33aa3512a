#include "src/batch/plan.h"

#include <errno.h>
#include <unistd.h>

#include "reports/index/dates.h"
#include "src/actions.h"
#include "src/paths.h"

/* A date further up is more likely part of a workspace's name than the night of the run. */
#define MOST_FOLDERS_TO_A_DATE 4

/* A copy of @path without "." parts and repeated slashes. */
static char *tidied(const char *path)
{
	char *copy = xstrdup(path), *end = copy;

	for (const char *at = path; *at; at++) {
		bool starts_part = at == path || at[-1] == '/';

		if (starts_part && at[0] == '.' && at[1] == '/')
			at++;
		else if (!starts_part || *at != '/' || at == path)
			*end++ = *at;
	}
	*end = '\0';
	return copy;
}

static void add(struct plan *plan, const struct input_file *input, const char *working_folder)
{
	struct planned_file *file = vec_push(&plan->files);
	char *name = tidied(input->name);
	struct text identity;

	*file = (struct planned_file){ tidied(input->path) };
	identity = text_of(file->path);
	file->name = text_end(identity) - min_size(strlen(name), identity.length);
	if (!working_folder || !text_skip(&identity, text_of(working_folder)) ||
	    !text_skip(&identity, TEXT("/")))
		identity = text_of(file->path);
	file->identity = identity.at;
	free(name);
}

static int list_files(struct plan *plan, const struct options *options, struct error *error)
{
	char *working_folder = getcwd(NULL, 0);
	input_files inputs = { 0 };
	int status = paths_expand_all(&inputs, options->operands, options->operand_count,
				      HARD_LINKS_ARE_APART, error);
	bool *repeats = actions_find_repeats(&inputs);

	vec_for_each(input, &inputs) {
		if (repeats[input - inputs.at])
			plan->repeated_steps++;
		else if (!folder_owns(input->path))
			add(plan, input, working_folder);
	}
	free(repeats);
	paths_free(&inputs);
	free(working_folder);
	return status;
}

static int by_identity(const void *left, const void *right)
{
	const struct planned_file *a = left, *b = right;

	return strcmp(a->identity, b->identity);
}

/* Drops the files whose path has been freed and set to NULL. */
static void close_gaps(struct plan *plan)
{
	size_t kept = 0;

	vec_for_each(file, &plan->files)
		if (file->path)
			plan->files.at[kept++] = *file;
	plan->files.count = kept;
}

static void drop(struct planned_file *file)
{
	free(file->path);
	file->path = NULL;
}

/* Puts the enclosing folder in front of the file's name, if the path has one more. */
static bool lengthen_name(struct planned_file *file)
{
	if (file->name - file->path < 2)
		return false;
	do
		file->name--;
	while (file->name > file->path && file->name[-1] != '/');
	return true;
}

static void show_date(struct planned_file *file)
{
	const char *name = file->name, *date;

	if (!*date_in_path(file->path, &date).text)
		return;
	for (int i = 0; i < MOST_FOLDERS_TO_A_DATE && file->name > date; i++)
		lengthen_name(file);
	if (file->name > date)
		file->name = name;
}

static uint64_t hidden_part_key(const struct planned_file *file)
{
	return text_hash(text_between(file->path, file->name));
}

/*
 * Absolute paths give only their ends as names, which may then be equal to one another or, if it is
 * given, to one in @history. The files of one folder are lengthened together.
 */
static void tell_names_apart(struct plan *plan, const struct history *history)
{
	for (bool changed = true; changed;) {
		struct map name_counts = { 0 }, folders = { 0 };

		changed = false;
		/* A count starts at NONE, so it is 0 for a name that is alone. */
		vec_for_each(file, &plan->files)
			++*map_put(&name_counts, text_hash(text_of(file->name)));
		vec_for_each(file, &plan->files)
			if (map_get(&name_counts, text_hash(text_of(file->name))) ||
			    (history && history_name_is_taken(history, file->name, &file->place)))
				*map_put(&folders, hidden_part_key(file)) = 0;
		vec_for_each(file, &plan->files)
			if (map_get(&folders, hidden_part_key(file)) != NONE)
				changed |= lengthen_name(file);
		map_free(&name_counts);
		map_free(&folders);
	}
}

static uint64_t hash_of_names(const struct plan *plan)
{
	uint64_t hash = 0;

	vec_for_each(file, &plan->files)
		hash = hash_mix(hash, text_lasting_hash(text_of(file->identity)));
	return hash;
}

static void keep_shard(struct plan *plan, const struct options *options)
{
	for (size_t i = 0; i < plan->files.count; i++)
		if (i % options->shard_count != options->shard - 1)
			drop(&plan->files.at[i]);
	close_gaps(plan);
}

int plan_make(struct plan *plan, const struct options *options, struct error *error)
{
	*plan = (struct plan){ 0 };
	if (list_files(plan, options, error))
		return -1;
	if (!plan->files.count)
		return error_set(error, "the paths given hold no files to convert");
	qsort(plan->files.at, plan->files.count, sizeof(*plan->files.at), by_identity);
	plan->hash = hash_of_names(plan);
	vec_for_each(file, &plan->files)
		show_date(file);
	tell_names_apart(plan, NULL);
	keep_shard(plan, options);
	return 0;
}

/* A pipe, or a file that is missing, has only the path that was given. */
static char *resolved(const char *path)
{
	return realpath(path, NULL) ?: xstrdup(path);
}

void plan_locate(struct plan *plan, const struct history *history, const struct legacy *legacy)
{
	char *real_folder = resolved(legacy->folder);

	vec_for_each(file, &plan->files) {
		char *real_path = resolved(file->path);
		bool is_regular;

		file->failure = stat(file->path, &file->status) ? errno : 0;
		is_regular = !file->failure && S_ISREG(file->status.st_mode);
		file->place =
			place_of_file(real_path, real_folder, is_regular ? &file->status : NULL,
				      stem_of(file->name, text_of(file->identity)));
		if (is_regular)
			legacy_locate(legacy, history, &file->place, real_path, &file->status);
		free(real_path);
	}
	free(real_folder);
	tell_names_apart(plan, history);
}

void plan_free(struct plan *plan)
{
	vec_for_each(file, &plan->files)
		free(file->path);
	vec_free(&plan->files);
}
