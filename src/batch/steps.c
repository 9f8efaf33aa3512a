#include "src/batch/steps.h"

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/text.h"

#define EXTENSION TEXT(".txt")

/* The NAME in a @path that ends in N_NAME.txt, or nothing. N may be negative. */
static struct text title_of(const char *path)
{
	const char *digits = basename(path) + (*basename(path) == '-');
	struct text rest = text_of(digits + strspn(digits, "0123456789"));

	if (rest.at == digits || !text_skip(&rest, TEXT("_")) || !text_ends_with(rest, EXTENSION))
		return TEXT("");
	return (struct text){ rest.at, rest.length - EXTENSION.length };
}

static uint64_t own_folder_key(const char *path)
{
	return text_hash(text_between(path, basename(path)));
}

/* The key of the folder that has the steps of the job at @path. */
static uint64_t steps_folder_key(const char *path)
{
	struct text job = title_of(path);
	char *folder =
		xasprintf("%.*s%.*s/", (int)(basename(path) - path), path, (int)job.length, job.at);
	uint64_t key = own_folder_key(folder);

	free(folder);
	return key;
}

void jobs_add(struct jobs *jobs, const char *path, uint32_t index)
{
	if (title_of(path).length)
		*map_put(&jobs->by_folder, steps_folder_key(path)) = index;
}

void jobs_free(struct jobs *jobs)
{
	map_free(&jobs->by_folder);
	map_free(&jobs->read_folders);
}

bool is_named_like_step(const char *path)
{
	return basename(path) != path && title_of(path).length;
}

uint32_t job_of_step(const struct jobs *jobs, const char *path)
{
	return is_named_like_step(path) ? map_get(&jobs->by_folder, own_folder_key(path)) : NONE;
}

static off_t size_of(const char *path)
{
	struct stat status;

	return !path || stat(path, &status) ? -1 : status.st_size;
}

bool job_can_hold(const char *job_path, const char *step_path)
{
	return size_of(job_path) >= size_of(step_path);
}

void jobs_note_read(struct jobs *jobs, const char *path)
{
	if (is_named_like_step(path))
		*map_put(&jobs->read_folders, own_folder_key(path)) = 0;
}

bool job_was_read_in_steps(const struct jobs *jobs, const char *path)
{
	return title_of(path).length &&
	       map_get(&jobs->read_folders, steps_folder_key(path)) != NONE;
}
