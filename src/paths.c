#include "src/paths.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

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

int paths_expand(input_files *files, const char *path, struct error *error)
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

void paths_free(input_files *files)
{
	vec_for_each(file, files) {
		free(file->path);
		free(file->name);
	}
	vec_free(files);
}
