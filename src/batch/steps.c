#include "src/batch/steps.h"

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

void jobs_add(struct jobs *jobs, const char *path, uint32_t index)
{
	struct text job = title_of(path);
	char *folder;

	if (!job.length)
		return;
	folder =
		xasprintf("%.*s%.*s/", (int)(basename(path) - path), path, (int)job.length, job.at);
	*map_put(&jobs->by_folder, text_hash(text_of(folder))) = index;
	free(folder);
}

void jobs_free(struct jobs *jobs)
{
	map_free(&jobs->by_folder);
}

bool is_named_like_step(const char *path)
{
	return basename(path) != path && title_of(path).length;
}

uint32_t job_of_step(const struct jobs *jobs, const char *path)
{
	if (!is_named_like_step(path))
		return NONE;
	return map_get(&jobs->by_folder, text_hash(text_between(path, basename(path))));
}
