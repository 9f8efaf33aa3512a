/*
 * An archive can only be read in order. So each thread walks all of it, and converts the members
 * that it reaches first. Members that may be steps of a job wait for a later walk, when all the
 * names are known.
 */
#include "src/batch/archive.h"

#include "base/parallel.h"
#include "src/batch/steps.h"
#include "src/load.h"

enum member_state {
	MEMBER_WAITING,
	MEMBER_DUE,
	MEMBER_TAKEN,
};

struct member {
	char *path; /* in the archive; empty for damage between members */
	struct stem stem;
	enum member_state state;
	enum outcome outcome;
	bool only_if_trace;
};

struct archive_job {
	const struct conversion *whole;
	const struct input_file *file;

	pthread_mutex_t lock; /* over the rest, during a walk */
	VEC(struct member) members;
	struct map namesakes; /* a tar may hold one path several times */
	bool broken;
	struct error error;
};

struct walker {
	struct archive_job *job;
	size_t position;
};

static struct stem member_stem(struct archive_job *job, const char *path)
{
	uint32_t earlier = ++*map_put(&job->namesakes, text_hash(text_of(path)));
	char *identity = xasprintf("%s/%u/%s", job->whole->stem, earlier, path);
	struct stem stem = stem_of(*path ? path : job->whole->name, text_of(identity));

	free(identity);
	return stem;
}

static void add_member(struct archive_job *job, const char *name)
{
	struct text path = text_of(name ? name : "");

	while (text_skip(&path, TEXT("./")) || text_skip(&path, TEXT("/")))
		;
	*vec_push(&job->members) = (struct member){
		.path = xstrdup(path.at),
		.stem = member_stem(job, path.at),
		.state = is_named_like_step(path.at) ? MEMBER_WAITING : MEMBER_DUE,
	};
}

/* Whether the member at @position is this thread's to convert. Copies it to @member. */
static bool take(struct archive_job *job, size_t position, const char *name, struct member *member)
{
	pthread_mutex_lock(&job->lock);
	if (position == job->members.count)
		add_member(job, name);
	*member = job->members.at[position];
	if (member->state == MEMBER_DUE)
		job->members.at[position].state = MEMBER_TAKEN;
	pthread_mutex_unlock(&job->lock);
	return member->state == MEMBER_DUE;
}

static int visit(struct input *input, const char *name, void *data)
{
	struct walker *walker = data;
	struct archive_job *job = walker->job;
	struct batch *batch = job->whole->batch;
	size_t position = walker->position++;
	struct member member;
	enum outcome outcome;
	char *full_name;

	if (!take(job, position, name, &member))
		return 0;
	full_name = xasprintf("%s%s%s", job->whole->name, *member.path ? "/" : "", member.path);
	outcome = convert_stream(&(struct conversion){ batch, full_name, member.stem.text,
						       .threads = 1,
						       .only_if_trace = member.only_if_trace },
				 input);
	free(full_name);
	pthread_mutex_lock(&job->lock);
	job->members.at[position].outcome = outcome;
	pthread_mutex_unlock(&job->lock);
	batch_progress(batch, 0, 0);
	return batch_is_stopped(batch) ? -1 : 0;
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

/* A step is due if it has no job file, or one that turned out to give no trace. */
static bool release_steps(struct archive_job *job)
{
	struct jobs jobs = { 0 };
	bool any = false;

	vec_for_each(member, &job->members)
		jobs_add(&jobs, member->path, member - job->members.at);
	vec_for_each(member, &job->members) {
		uint32_t index = job_of_step(&jobs, member->path);
		const struct member *whole = index == NONE ? NULL : &job->members.at[index];

		if (member->state != MEMBER_WAITING ||
		    (whole && (whole->state != MEMBER_TAKEN || whole->outcome == OUTCOME_OK)))
			continue;
		member->state = MEMBER_DUE;
		member->only_if_trace = whole;
		any = true;
	}
	jobs_free(&jobs);
	return any;
}

static void finish(struct archive_job *job)
{
	struct conversion whole = *job->whole;
	json_t *stems = json_array();

	vec_for_each(member, &job->members)
		if (member->state == MEMBER_TAKEN &&
		    !(member->only_if_trace && member->outcome == OUTCOME_EMPTY))
			json_array_append_new(stems, json_string(member->stem.text));
	batch_progress(whole.batch, 0, job->members.count - json_array_size(stems));
	if (job->broken) {
		struct stem stem = member_stem(job, "");

		convert_failure(&(struct conversion){ whole.batch, whole.name, stem.text },
				job->error.message, true);
		json_array_append_new(stems, json_string(stem.text));
		whole.stamp = NULL;
	}
	convert_finish_archive(&whole, stems);
}

void archive_convert(const struct conversion *archive, const struct input_file *file)
{
	struct archive_job job = { archive, file, PTHREAD_MUTEX_INITIALIZER };

	do
		parallel_for(archive->threads, archive->threads, walk, &job);
	while (!batch_is_stopped(archive->batch) && release_steps(&job));
	if (!batch_is_stopped(archive->batch))
		finish(&job);
	vec_for_each(member, &job.members)
		free(member->path);
	vec_free(&job.members);
	map_free(&job.namesakes);
}
