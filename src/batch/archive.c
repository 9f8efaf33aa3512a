/*
 * An archive can only be read in order. So each thread walks all of it, and converts the members
 * that it reaches first.
 */
#include "src/batch/archive.h"

#include "base/parallel.h"
#include "src/actions.h"
#include "src/load.h"

struct archive_job {
	const struct conversion *whole;
	const struct input_file *file;

	pthread_mutex_t lock; /* over the rest, during a walk */
	struct download download;
	VEC(struct place) places; /* of its members */
	json_t *listed;		  /* the stems of those that are inputs */
	struct map namesakes;	  /* a tar may hold one path several times */
	bool broken;
	struct error error;
};

struct walker {
	struct archive_job *job;
	size_t position;
};

static struct place member_place(struct archive_job *job, const char *path)
{
	uint32_t earlier = ++*map_put(&job->namesakes, text_hash(text_of(path)));

	return place_of_member(&job->whole->place, job->whole->name, path, earlier);
}

/* Empty for damage between members. */
static const char *member_path(const char *name)
{
	struct text path = text_of(name ? name : "");

	while (text_skip(&path, TEXT("./")) || text_skip(&path, TEXT("/")))
		;
	return path.at;
}

static int visit(struct input *input, const char *name, void *data)
{
	struct walker *walker = data;
	struct archive_job *job = walker->job;
	struct conversion member = { job->whole->batch, .modified = job->whole->modified,
				     .threads = 1 };
	const char *path = member_path(name);
	size_t position = walker->position++;
	enum outcome outcome;
	struct stem stem;
	char *full_name;
	bool is_taken;

	pthread_mutex_lock(&job->lock);
	if (position == job->places.count)
		*vec_push(&job->places) = member_place(job, path);
	member.place = job->places.at[position];
	is_taken = download_take(&job->download, position, path);
	member.only_if_trace = job->download.members.at[position].stands_in;
	pthread_mutex_unlock(&job->lock);
	if (!is_taken)
		return 0;

	member.name = full_name = xasprintf("%s%s%s", job->whole->name, *path ? "/" : "", path);
	outcome = convert_stream(&member, input, &stem);
	free(full_name);
	pthread_mutex_lock(&job->lock);
	download_note(&job->download, position, outcome == OUTCOME_OK);
	if (*stem.text)
		json_array_append_new(job->listed, json_string(stem.text));
	pthread_mutex_unlock(&job->lock);
	batch_progress(member.batch, 0, 0);
	return batch_is_stopped(member.batch) ? -1 : 0;
}

static void walk(size_t thread, void *data)
{
	struct walker walker = { data, 0 };
	struct archive_job *job = data;
	struct error error = { "" };

	(void)thread;
	if (!load_walk(job->file, visit, &walker, &error))
		return;
	pthread_mutex_lock(&job->lock);
	job->broken = true;
	job->error = error;
	pthread_mutex_unlock(&job->lock);
}

static void finish(struct archive_job *job)
{
	struct conversion whole = *job->whole;
	json_t *stems = json_incref(job->listed);

	batch_progress(whole.batch, 0, job->places.count - json_array_size(stems));
	if (job->broken) {
		struct conversion damage = { whole.batch, whole.name, member_place(job, "") };
		struct stem stem = convert_failure(&damage, job->error.message, true);

		json_array_append_new(stems, json_string(stem.text));
		whole.stamp = NULL;
	}
	convert_finish_archive(&whole, stems);
}

void archive_convert(const struct conversion *archive, const struct input_file *file)
{
	struct archive_job job = { archive,
				   file,
				   PTHREAD_MUTEX_INITIALIZER,
				   { .can_walk_again = true },
				   .listed = json_array() };

	do
		parallel_for(archive->threads, archive->threads, walk, &job);
	while (!batch_is_stopped(archive->batch) && download_end_walk(&job.download));
	if (!batch_is_stopped(archive->batch))
		finish(&job);
	download_free(&job.download);
	vec_free(&job.places);
	json_decref(job.listed);
	map_free(&job.namesakes);
}
