#include "src/paths.h"

#include <fts.h>

#include "base/map.h"
#include "base/text.h"

static void add(input_files *files, const char *path, const char *name, bool in_folder)
{
	*vec_push(files) = (struct input_file){ xstrdup(path), xstrdup(name), in_folder };
}

/*
 * How much of the front of @path to leave out of names: of an absolute one, all but its last part.
 */
static size_t private_length(const char *path)
{
	size_t length = path[0] == '/' ? strlen(path) : 0;

	while (length > 1 && path[length - 1] == '/')
		length--;
	while (length && path[length - 1] != '/')
		length--;
	return length;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int expand_folder(input_files *files, const char *path, struct error *error)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = alloc_check(fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name));
	int status = 0;

	for (FTSENT *entry; !status && (entry = fts_read(walk));) {
		if (entry->fts_level && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F)
			add(files, entry->fts_path, entry->fts_path + private_length(path), true);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
			status = error_set(error, "%s: %s", entry->fts_path,
					   strerror(entry->fts_errno));
	}
	fts_close(walk);
	return status;
}

static int expand(input_files *files, const char *path, struct error *error)
{
	struct stat status;

	if (path_is_standard(path))
		add(files, path, "stdin", false);
	else if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return expand_folder(files, path, error);
	else
		add(files, path, path + private_length(path), false);
	return 0;
}

static void release(struct input_file *file)
{
	free(file->path);
	free(file->name);
}

static size_t count_links(char *path)
{
	size_t count = 0;

	for (char *end = path; *end;) {
		struct stat status;
		char separator;

		end = strchrnul(end + 1, '/');
		separator = *end;
		*end = '\0';
		count += !lstat(path, &status) && S_ISLNK(status.st_mode);
		*end = separator;
	}
	return count;
}

/* Makes one entry of two for the same file, in @kept. run1/a.txt outlasts latest/a.txt. */
static void merge_repeat(struct input_file *kept, struct input_file *repeat)
{
	bool in_folder = kept->in_folder && repeat->in_folder;

	if (count_links(repeat->path) < count_links(kept->path)) {
		release(kept);
		*kept = *repeat;
	} else {
		release(repeat);
	}
	kept->in_folder = in_folder;
}

/* The same for all the paths that lead to one file. Not every file system has true inode numbers.
 */
static uint64_t file_key(const char *path, enum hard_links links)
{
	char *resolved = strcmp(path, "-") ? realpath(path, NULL) : NULL;
	uint64_t key = text_hash(text_of(resolved ?: path));
	struct stat status;

	if (resolved && links == HARD_LINKS_ARE_ONE_FILE && !stat(resolved, &status) &&
	    status.st_nlink > 1)
		key = hash_mix(hash_mix(0, status.st_dev), status.st_ino);
	free(resolved);
	return key;
}

static void drop_repeats(input_files *files, enum hard_links links)
{
	struct map places = { 0 };
	size_t kept = 0;

	vec_for_each(file, files) {
		uint32_t *place = map_put(&places, file_key(file->path, links));

		if (*place == NONE) {
			*place = kept;
			files->at[kept++] = *file;
		} else {
			merge_repeat(&files->at[*place], file);
		}
	}
	files->count = kept;
	map_free(&places);
}

int paths_expand_all(input_files *files, char *const *paths, size_t count, enum hard_links links,
		     struct error *error)
{
	int status = 0;

	for (size_t i = 0; !status && i < count; i++)
		status = expand(files, paths[i], error);
	drop_repeats(files, links);
	return status;
}

int paths_expand(input_files *files, const char *path, struct error *error)
{
	return paths_expand_all(files, (char *const *)&path, 1, HARD_LINKS_ARE_ONE_FILE, error);
}

void paths_remove(input_files *files, size_t index)
{
	release(&files->at[index]);
	files->count--;
	memmove(&files->at[index], &files->at[index + 1],
		(files->count - index) * sizeof(*files->at));
}

void paths_free(input_files *files)
{
	vec_for_each(file, files)
		release(file);
	vec_free(files);
}
