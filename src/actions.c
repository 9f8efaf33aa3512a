#include "src/actions.h"

#include <sys/stat.h>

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

static void add_job(struct map *jobs, const char *path, uint32_t index)
{
	if (title_of(path).length)
		*map_put(jobs, steps_folder_key(path)) = index;
}

/* A job's file that lies in a folder is named like a step too. */
static bool is_named_like_step(const char *path)
{
	return basename(path) != path && title_of(path).length;
}

static uint32_t job_of_step(const struct map *jobs, const char *path)
{
	return is_named_like_step(path) ? map_get(jobs, own_folder_key(path)) : NONE;
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? -1 : status.st_size;
}

bool *actions_find_repeats(const input_files *files)
{
	bool *repeats = xcalloc(files->count, sizeof(*repeats));
	struct map jobs = { 0 };

	vec_for_each(file, files)
		add_job(&jobs, file->path, file - files->at);
	vec_for_each(file, files) {
		uint32_t job = job_of_step(&jobs, file->path);

		/* A job's file that is smaller than one of its steps was cut short. */
		repeats[file - files->at] =
			job != NONE && size_of(files->at[job].path) >= size_of(file->path);
	}
	map_free(&jobs);
	return repeats;
}

/* What becomes of a waiting member, by what is known so far. */
static enum member_state next_state(const struct download *download, const char *path)
{
	uint32_t job = job_of_step(&download->jobs, path);

	if (job != NONE && download->members.at[job].state == MEMBER_GAVE_TRACE)
		return MEMBER_REPEAT;
	if (job != NONE && download->members.at[job].state <= MEMBER_TAKEN)
		return MEMBER_WAITING;
	if (job == NONE && is_named_like_step(path) && download->can_walk_again &&
	    !download->was_walked)
		return MEMBER_WAITING;
	if (title_of(path).length &&
	    map_get(&download->read_folders, steps_folder_key(path)) != NONE)
		return MEMBER_REPEAT;
	return MEMBER_TAKEN;
}

bool download_take(struct download *download, size_t position, const char *path)
{
	struct download_member *member;

	if (position == download->members.count) {
		*vec_push(&download->members) = (struct download_member){ xstrdup(path) };
		add_job(&download->jobs, path, position);
	}
	member = &download->members.at[position];
	if (member->state != MEMBER_WAITING)
		return false;
	member->state = next_state(download, path);
	member->stands_in = job_of_step(&download->jobs, path) != NONE;
	download->took_any |= member->state == MEMBER_TAKEN;
	return member->state == MEMBER_TAKEN;
}

void download_note(struct download *download, size_t position, bool gave_trace)
{
	struct download_member *member = &download->members.at[position];

	member->state = gave_trace ? MEMBER_GAVE_TRACE : MEMBER_GAVE_NONE;
	if (gave_trace && is_named_like_step(member->path))
		*map_put(&download->read_folders, own_folder_key(member->path)) = 0;
}

bool download_end_walk(struct download *download)
{
	/* A walk that broke off before it reached a waiting member would do so again. */
	bool got_further = download->took_any || !download->was_walked, any_left = false;

	download->took_any = false;
	download->was_walked = true;
	vec_for_each(member, &download->members) {
		if (member->state == MEMBER_WAITING &&
		    next_state(download, member->path) == MEMBER_REPEAT)
			member->state = MEMBER_REPEAT;
		any_left |= member->state == MEMBER_WAITING;
	}
	return any_left && got_further;
}

void download_free(struct download *download)
{
	vec_for_each(member, &download->members)
		free(member->path);
	vec_free(&download->members);
	map_free(&download->jobs);
	map_free(&download->read_folders);
}
