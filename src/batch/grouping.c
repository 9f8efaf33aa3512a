/*
 * The ranks of a job ran at the same time, and no two have the same number. They may lie in a
 * folder for each host. So inputs are first parted by time; and where a number still recurs, by
 * what else may tell two jobs apart, until none does.
 */
#include "src/batch/grouping.h"

#include "src/batch/saved_outline.h"
#include "store/saved.h"

struct candidate {
	struct outline_facts facts;
	const char *path;
	uint32_t position;
	int64_t later_runs; /* at its path */
};

struct grouper {
	VEC(struct candidate) candidates;
	VEC(keyed_vec) pending; /* sets of candidates that are yet to be judged */
	rank_group_vec jobs;
};

static struct text folder_of(const struct candidate *candidate)
{
	return text_between(candidate->path, basename(candidate->path));
}

static struct text shared_start(struct text start, const char *path)
{
	size_t same = 0;

	while (same < start.length && path[same] == start.at[same])
		same++;
	return (struct text){ start.at, same };
}

/* Processes with no rank are taken for one job only in one folder. */
static bool is_one_job(const struct grouper *grouper, const keyed_vec *set)
{
	struct text folder = folder_of(&grouper->candidates.at[set->at->index]);
	bool has_unranked = false, has_other_folder = false, is_one;
	struct map seen = { 0 };

	vec_for_each(item, set) {
		const struct candidate *candidate = &grouper->candidates.at[item->index];
		bool is_unranked = candidate->facts.rank == UNKNOWN;

		has_unranked |= is_unranked;
		has_other_folder |= !text_equal(folder, folder_of(candidate));
		map_put(&seen, is_unranked ? text_hash(text_of(candidate->path))
					   : (uint64_t)candidate->facts.rank);
	}
	is_one = seen.count == set->count && !(has_unranked && has_other_folder);
	map_free(&seen);
	return is_one;
}

enum difference {
	BY_CLOCK,
	BY_TIME,
	/* These part only what cannot be one job. */
	BY_FOLDER,
	BY_RUN,
	BY_NAME,
	DIFFERENCE_COUNT,
};

/* The first @shared bytes of its path are those of all the others. */
static int64_t key_of(const struct candidate *candidate, enum difference difference, size_t shared)
{
	const char *slash = strchr(candidate->path + shared, '/');
	uint64_t hash = 0;

	if (difference == BY_CLOCK)
		return candidate->facts.clock;
	if (difference == BY_TIME)
		return candidate->facts.window.start_ns;
	if (difference == BY_RUN)
		return candidate->later_runs;
	if (difference == BY_FOLDER)
		return slash ? (int64_t)text_hash(text_between(candidate->path, slash)) : 0;
	for (const char *at = candidate->path + shared; *at; at++)
		if (!is_digit(*at))
			hash = hash_mix(hash, (unsigned char)*at);
	return (int64_t)hash;
}

/* Sorts @set, and leaves the same key on those that @difference does not tell apart. */
static void sort_by(const struct grouper *grouper, keyed_vec *set, enum difference difference)
{
	struct text shared = text_of(grouper->candidates.at[set->at->index].path);
	struct extent stretch = NO_EXTENT;

	vec_for_each(item, set)
		shared = shared_start(shared, grouper->candidates.at[item->index].path);
	vec_for_each(item, set)
		item->key = key_of(&grouper->candidates.at[item->index], difference, shared.length);
	keyed_sort(set);
	for (size_t i = 0; difference == BY_TIME && i < set->count; i++) {
		struct extent own = grouper->candidates.at[set->at[i].index].facts.window;

		if (own.start_ns > stretch.end_ns)
			stretch = own;
		extent_widen(&stretch, own);
		set->at[i].key = stretch.start_ns;
	}
}

/* @set is sorted by time. */
static void add_job(struct grouper *grouper, const keyed_vec *set)
{
	const struct candidate *first = &grouper->candidates.at[set->at->index];
	struct rank_group group = { .start_ns = first->facts.window.start_ns };
	struct text shared = text_of(first->path);

	vec_for_each(item, set) {
		const struct candidate *candidate = &grouper->candidates.at[item->index];

		keyed_add(&group.inputs, candidate->position, candidate->position);
		shared = shared_start(shared, candidate->path);
	}
	keyed_sort(&group.inputs);
	while (shared.length && is_digit(shared.at[shared.length - 1]))
		shared.length--;
	group.stem = shared;
	*vec_push(&grouper->jobs) = group;
}

/*
 * Adds @set to the jobs, or its parts to those pending, or neither if nothing tells its jobs apart.
 */
static void judge(struct grouper *grouper, keyed_vec *set)
{
	for (enum difference difference = 0; difference < DIFFERENCE_COUNT; difference++) {
		if (difference == BY_FOLDER && is_one_job(grouper, set)) {
			add_job(grouper, set);
			return;
		}
		sort_by(grouper, set, difference);
		if (set->at->key == vec_last(set)->key)
			continue;
		vec_for_each(item, set) {
			if (item == set->at || item->key != item[-1].key)
				*vec_push(&grouper->pending) = (keyed_vec){ 0 };
			*vec_push(vec_last(&grouper->pending)) = *item;
		}
		return;
	}
}

static keyed_vec list_candidates(struct grouper *grouper, const json_t *inputs)
{
	keyed_vec all = { 0 };

	for (size_t position = json_array_size(inputs); position--;) {
		const json_t *input = json_array_get(inputs, position);
		struct candidate candidate = { .path = saved_string(input, "path"),
					       .position = position };

		if (!outline_read_facts(json_object_get(input, ROW_OUTLINE), &candidate.facts))
			continue;
		if (all.count && !strcmp(vec_last(&grouper->candidates)->path, candidate.path))
			candidate.later_runs = vec_last(&grouper->candidates)->later_runs + 1;
		keyed_add(&all, 0, grouper->candidates.count);
		*vec_push(&grouper->candidates) = candidate;
	}
	return all;
}

static int latest_first(const void *left, const void *right)
{
	const struct rank_group *a = left, *b = right;

	if (a->start_ns != b->start_ns)
		return a->start_ns > b->start_ns ? -1 : 1;
	return (a->inputs.at->key > b->inputs.at->key) - (a->inputs.at->key < b->inputs.at->key);
}

rank_group_vec group_ranks(const json_t *inputs)
{
	struct grouper grouper = { 0 };
	keyed_vec all = list_candidates(&grouper, inputs);

	for (*vec_push(&grouper.pending) = all; grouper.pending.count;) {
		keyed_vec set = grouper.pending.at[--grouper.pending.count];

		if (set.count > 1)
			judge(&grouper, &set);
		vec_free(&set);
	}
	if (grouper.jobs.count)
		qsort(grouper.jobs.at, grouper.jobs.count, sizeof(*grouper.jobs.at), latest_first);
	vec_free(&grouper.pending);
	vec_free(&grouper.candidates);
	return grouper.jobs;
}
