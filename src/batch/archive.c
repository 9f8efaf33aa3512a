/*
 * An archive can only be read in order. So each thread walks all of it, and converts the members
 * that it reaches first.
 */
#include "src/batch/archive.h"

#include "base/parallel.h"
#include "src/actions.h"
#include "src/load.h"

struct unpacking {
	const struct conversion *whole;
	const struct input_file *file;

	pthread_mutex_t lock; /* over the rest, during a walk */
	struct download download;
	VEC(struct place) places; /* of its members */
	json_t *listed;		  /* the stems of those that are inputs */
	struct map path_counts;	  /* a tar may hold one path several times */
	bool broken;
	struct error error;
};

struct archive_cursor {
	struct unpacking *unpacking;
	size_t position;
};

static struct place member_place(struct unpacking *unpacking, const char *path)
{
	uint32_t earlier = ++*map_put(&unpacking->path_counts, text_hash(text_of(path)));

	return place_of_member(&unpacking->whole->place, unpacking->whole->name, path, earlier);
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
	struct archive_cursor *cursor = data;
	struct unpacking *unpacking = cursor->unpacking;
	struct conversion member = { unpacking->whole->batch,
				     .modified = unpacking->whole->modified, .threads = 1 };
	const char *path = member_path(name);
	size_t position = cursor->position++;
	enum outcome outcome;
	struct stem stem;
	char *full_name;
	bool is_taken;

	pthread_mutex_lock(&unpacking->lock);
	if (position == unpacking->places.count)
		*vec_push(&unpacking->places) = member_place(unpacking, path);
	member.place = unpacking->places.at[position];
	is_taken = download_take(&unpacking->download, position, path);
	member.only_if_trace = unpacking->download.members.at[position].stands_in;
	pthread_mutex_unlock(&unpacking->lock);
	if (!is_taken)
		return 0;

	member.name = full_name =
		xasprintf("%s%s%s", unpacking->whole->name, *path ? "/" : "", path);
	outcome = convert_stream(&member, input, &stem);
	free(full_name);
	pthread_mutex_lock(&unpacking->lock);
	download_note(&unpacking->download, position, outcome == OUTCOME_OK);
	if (*stem.text)
		json_array_append_new(unpacking->listed, json_string(stem.text));
	pthread_mutex_unlock(&unpacking->lock);
	batch_progress(member.batch, 0, 0);
	return batch_is_stopped(member.batch) ? -1 : 0;
}

static void walk(size_t thread, void *data)
{
	struct archive_cursor cursor = { data, 0 };
	struct unpacking *unpacking = data;
	struct error error = { "" };

	(void)thread;
	if (!load_walk(unpacking->file, visit, &cursor, &error))
		return;
	pthread_mutex_lock(&unpacking->lock);
	unpacking->broken = true;
	unpacking->error = error;
	pthread_mutex_unlock(&unpacking->lock);
}

static void finish(struct unpacking *unpacking)
{
	struct conversion whole = *unpacking->whole;
	json_t *stems = json_incref(unpacking->listed);

	batch_progress(whole.batch, 0, unpacking->places.count - json_array_size(stems));
	if (unpacking->broken) {
		struct conversion damage = { whole.batch, whole.name, member_place(unpacking, "") };
		struct stem stem = convert_failure(&damage, unpacking->error.message, true);

		json_array_append_new(stems, json_string(stem.text));
		whole.stamp = NULL;
	}
	convert_finish_archive(&whole, stems);
}

void archive_convert(const struct conversion *archive, const struct input_file *file)
{
	struct unpacking unpacking = { archive,
				       file,
				       PTHREAD_MUTEX_INITIALIZER,
				       { .can_walk_again = true },
				       .listed = json_array() };

	do
		parallel_for(archive->threads, archive->threads, walk, &unpacking);
	while (!batch_is_stopped(archive->batch) && download_end_walk(&unpacking.download));
	if (!batch_is_stopped(archive->batch))
		finish(&unpacking);
	download_free(&unpacking.download);
	vec_free(&unpacking.places);
	json_decref(unpacking.listed);
	map_free(&unpacking.path_counts);
}
