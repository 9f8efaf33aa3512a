#include "src/batch/jobs.h"

#include <inttypes.h>

#include "reports/index/index.h"
#include "reports/json.h"
#include "src/batch/grouping.h"
#include "src/batch/saved_outline.h"
#include "src/options.h"
#include "src/saved.h"
#include "src/terminal.h"
#include "store/saved.h"
#include "timelines/training/passes.h"

void jobs_add_outline(const struct view *view, json_t *head, struct sink *written)
{
	keyed_vec parts = collective_parts(view->store);
	struct outline outline;

	if (outline_of(&outline, view, &parts)) {
		json_t *json = outline_to_json(&outline, view->names);

		sink_string(written, ",\n \"" OUTLINE_KEY "\": ");
		sink_json(written, json, JSON_COMPACT);
		json_object_set_new(head, OUTLINE_KEY, json);
		outline_free(&outline);
	}
	vec_free(&parts);
}

void jobs_note_outline(json_t *row, const json_t *head, const char *summary_path)
{
	json_t *facts = outline_head(json_object_get(head, OUTLINE_KEY));

	if (!facts)
		return;
	json_object_set_new(facts, "summary_path", json_string_nocheck(summary_path));
	json_object_set_new(row, ROW_OUTLINE, facts);
}

struct outline_source {
	const char *folder;
	const json_t *inputs;
	const struct rank_group *group;
	int status;
};

static bool fetch_outline(size_t member, struct names *names, struct outline *outline, void *data)
{
	struct outline_source *source = data;
	const json_t *input =
		json_array_get(source->inputs, source->group->inputs.at[member].index);
	char *path = xasprintf("%s/%s", source->folder,
			       saved_string(json_object_get(input, ROW_OUTLINE), "summary_path"));
	json_t *json = saved_load_member(path, OUTLINE_KEY);
	bool is_sound = outline_read(json, names, outline);

	if (!is_sound) {
		terminal_say("%s: has a damaged outline, so its job lacks that rank", path);
		source->status = EXIT_FAILED;
	}
	json_decref(json);
	free(path);
	return is_sound;
}

/* How many of the ranks up to the highest have no summary. */
static int64_t count_missing(const struct store *store)
{
	int64_t highest = -1;

	vec_for_each(process, &store->processes)
		highest = max_i64(highest, process->rank);
	return max_i64(add_saturating(highest, 1) - (int64_t)store->processes.count, 0);
}

/* Adds @job, which was made of @group, to "jobs" in @index, and has its inputs point at it. */
static void describe(json_t *index, const struct rank_group *group, const struct job *job)
{
	json_t *jobs = json_object_get(index, "jobs"), *positions = json_array(), *first = NULL;
	char *name = xasprintf("%.*s*", (int)group->stem.length, group->stem.at);

	vec_for_each(member, &group->inputs) {
		json_t *input = json_array_get(json_object_get(index, "inputs"), member->index);
		struct outline_facts facts;

		outline_read_facts(json_object_get(input, ROW_OUTLINE), &facts);
		json_object_set_new(input, "job", json_integer((json_int_t)json_array_size(jobs)));
		json_object_set_new(input, "rank",
				    facts.rank == UNKNOWN ? json_null() : json_integer(facts.rank));
		json_array_append_new(positions, json_integer(member->index));
		first = first ?: input;
	}
	json_array_append_new(
		jobs,
		json_pack("{so sO? sI sI so sI so}", "name", index_text(name), "time",
			  json_object_get(first, "time"), "ranks",
			  (json_int_t)job->store.processes.count, "missing_ranks",
			  (json_int_t)count_missing(&job->store), "origin_ns",
			  json_sprintf("%" PRId64, job->view.origin_ns), "duration_ns",
			  (json_int_t)extent_length_ns(job->view.window), "inputs", positions));
	free(name);
}

int jobs_gather(struct jobs *jobs, json_t *index, const char *folder)
{
	struct outline_source source = { folder, json_object_get(index, "inputs"), NULL,
					 EXIT_DONE };
	rank_group_vec groups = group_ranks(source.inputs);

	vec_for_each(group, &groups) {
		struct job *job = xmalloc(sizeof(*job));

		source.group = group;
		if (job_summarise(job, group->inputs.count, fetch_outline, &source,
				  pass_match_collectives)) {
			describe(index, group, job);
			*vec_push(&jobs->all) = job;
			*vec_push(&jobs->views) = &job->view;
		} else {
			free(job);
		}
		vec_free(&group->inputs);
	}
	vec_free(&groups);
	saved_for_each(input, source.inputs)
		json_object_del(input, ROW_OUTLINE);
	return source.status;
}

void jobs_free(struct jobs *jobs)
{
	vec_for_each(job, &jobs->all) {
		job_free(*job);
		free(*job);
	}
	vec_free(&jobs->all);
	vec_free(&jobs->views);
}
