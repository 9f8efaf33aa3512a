/*
 * Finds the loop in a process's submissions. A delimiter is a kind of submission that the loop
 * makes once: between two neighbouring ones lies the same sequence, nearly every time.
 */
#include "base/sort.h"
#include "timelines/training/passes.h"

#define LEAST_PERIODS 3
/* Of a delimiter's periods, the share that must equal the one before. */
#define LEAST_ALIKE_PERCENT 75
/* In a steady loop, the third quartile of the periods' lengths is at most this times the first. */
#define MOST_SPREAD 1.5

#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

struct delimiter {
	uint64_t kind;
	size_t count;
	int64_t time_ns;    /* of the latest */
	uint64_t hash;	    /* of all the submissions before the latest */
	uint64_t period;    /* identifies the sequence in the latest period */
	size_t alike;	    /* how many periods were like the one before */
	int64_t covered_ns; /* by those */
};

/* A kernel request has no name, and goes by its context. */
static uint64_t kind_of(const struct store *store, uint32_t index)
{
	const struct work *work = &store->works.at[index];

	return work->name ? work->name : map_key(1, work->track);
}

static const struct span *first_execution(const struct store *store, uint32_t work)
{
	struct span_list spans = store_spans_of(store, work);

	vec_for_each(span, &spans)
		if (span->phase == PHASE_EXECUTE)
			return span;
	return NULL;
}

/* The process's works, keyed by when they were launched. */
static keyed_vec list_submissions(const struct store *store, uint32_t process)
{
	struct span_order executions = store_process_timeline(store, process);
	keyed_vec submissions = { 0 };

	vec_reserve(&submissions, executions.count);
	for (size_t i = 0; i < executions.count; i++) {
		const struct span *span = timeline_span(store, executions, i);

		if (span == first_execution(store, span->work))
			keyed_add(&submissions, store_launch_ns(store, span->work), span->work);
	}
	keyed_sort(&submissions);
	return submissions;
}

/* @hash sums neighbouring pairs, so two sums' difference identifies the submissions between. */
static void note_submission(struct delimiter *delimiter, int64_t time_ns, uint64_t hash)
{
	if (delimiter->count > 1 && hash - delimiter->hash == delimiter->period) {
		delimiter->alike++;
		delimiter->covered_ns = add_saturating(delimiter->covered_ns,
						       sub_saturating(time_ns, delimiter->time_ns));
	}
	delimiter->period = hash - delimiter->hash;
	delimiter->time_ns = time_ns;
	delimiter->hash = hash;
	delimiter->count++;
}

/* An inner loop repeats more often, but takes less than half of the time. */
static bool is_main_loop(const struct delimiter *delimiter, const keyed_vec *submissions)
{
	double mean_ns = (double)delimiter->covered_ns / (double)delimiter->alike;

	/* The first period has none to be like, and the last has no end. */
	return delimiter->count > LEAST_PERIODS &&
	       delimiter->alike * 100 >= (delimiter->count - 2) * LEAST_ALIKE_PERCENT &&
	       2 * mean_ns * (double)(delimiter->alike + 2) >
		       (double)sub_saturating(vec_last(submissions)->key, submissions->at->key);
}

/* Of the delimiters of one loop, the first is where an iteration begins. Its count is 0 if none. */
static struct delimiter find_delimiter(const struct store *store, const keyed_vec *submissions)
{
	VEC(struct delimiter) delimiters = { 0 };
	struct delimiter best = { 0 };
	struct map places = { 0 };
	uint64_t hash = 0, before = 0;

	for (size_t i = 0; i < submissions->count; i++) {
		uint64_t kind = kind_of(store, submissions->at[i].index);
		uint64_t pair = (kind * HASH_FACTOR + before) * HASH_FACTOR;
		uint32_t *place = map_put(&places, kind);

		if (i + FETCH_AHEAD < submissions->count) {
			__builtin_prefetch(
				&store->works.at[submissions->at[i + FETCH_AHEAD].index].name);
			map_prefetch(&places,
				     kind_of(store, submissions->at[i + FETCH_AHEAD / 2].index));
		}
		if (*place >= delimiters.count) {
			*place = delimiters.count;
			*vec_push(&delimiters) = (struct delimiter){ kind };
		}
		hash += pair ^ pair >> 32;
		before = kind;
		note_submission(&delimiters.at[*place], submissions->at[i].key, hash);
	}
	vec_for_each(delimiter, &delimiters)
		if (delimiter->alike > best.alike + !!best.count &&
		    is_main_loop(delimiter, submissions))
			best = *delimiter;
	vec_free(&delimiters);
	map_free(&places);
	return best;
}

static bool is_steady(const struct step *steps, size_t count)
{
	int64_t *lengths_ns = xreallocarray(NULL, count, sizeof(*lengths_ns)), high_ns, low_ns;

	for (size_t i = 0; i < count; i++)
		lengths_ns[i] = extent_length_ns(steps[i].extent);
	high_ns = select_rank(lengths_ns, count, (count - 1) * 3 / 4);
	low_ns = select_rank(lengths_ns, count, count / 4);
	free(lengths_ns);
	return low_ns && (double)high_ns <= MOST_SPREAD * (double)low_ns;
}

step_vec steps_from_period(const struct store *store, uint32_t process)
{
	keyed_vec submissions = list_submissions(store, process);
	struct delimiter delimiter = find_delimiter(store, &submissions);
	step_vec steps = { 0 };
	int64_t start_ns = UNKNOWN;

	vec_for_each(item, &submissions) {
		struct step step = { { start_ns, item->key }, (int64_t)steps.count, process, NONE };

		if (!delimiter.count || kind_of(store, item->index) != delimiter.kind)
			continue;
		if (start_ns != UNKNOWN)
			*vec_push(&steps) = step;
		start_ns = item->key;
	}
	if (delimiter.count && !is_steady(steps.at, steps.count))
		vec_free(&steps);
	vec_free(&submissions);
	return steps;
}
