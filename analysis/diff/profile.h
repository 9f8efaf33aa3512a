/* What one run did, as far as a summary keeps it: one side of a comparison, or a run of a trend. */
#pragma once

#include "analysis/path/causes.h"
#include "analysis/sequences.h"
#include "store/histogram.h"

/* Clocks with unlike ticks agree only on durations of at least this many ticks. */
#define LEAST_COARSE_TICKS 50

enum item_kind {
	/* The pace of the whole program, best measure first. */
	ITEM_FRAME,
	ITEM_STEP,
	ITEM_CYCLE,
	ITEM_RUN,
	ITEM_COMMAND,
	ITEM_KERNEL, /* the commands of several launch shapes */
	ITEM_CALL,
	ITEM_ENGINE,
	ITEM_DEVICE_ENGINE, /* named with its device */
	ITEM_PROCESS,
	/* These are only counted, and any difference in a count is reported. */
	ITEM_ERROR,
	ITEM_LEAK,
	ITEM_FINDING, /* reported only if it is new or has vanished */
	ITEM_TEST,    /* named with its status */
	ITEM_KIND_COUNT,
};

extern const char *const item_kind_names[ITEM_KIND_COUNT];

/* The count and durations of everything of one kind and name. */
struct item {
	enum item_kind kind : 8;
	enum role role : 8;
	bool is_reshaped; /* a command that its kernel's item stands for */
	name_t name;
	int64_t count;
	int64_t total_ns; /* this and the next three may be UNKNOWN */
	int64_t p50_ns;
	int64_t p99_ns;
	int64_t max_ns;
	struct histogram histogram;
	float independent_count;
	uint32_t earlier_of_name; /* as in profile.last_by_name */
};

struct thread {
	name_t process;
	name_t id;
	step_vec calls;
	bool is_cut; /* the summary had no room for the rest */
};

/* A row of the critical path or of the verdict. */
struct cost {
	enum cause cause;
	name_t subject;
	int64_t rank; /* of a straggler; or UNKNOWN */
	int64_t total_ns;
	int64_t per_step_ns; /* or UNKNOWN */
};

typedef VEC(struct cost) cost_vec;

/* Profiles that are compared have their names in one pool. */
struct profile {
	VEC(struct item) items;
	uint32_t *last_by_name; /* the position of an item plus one, or 0 */
	size_t name_limit;	/* the length of that */
	VEC(struct thread) threads;
	cost_vec path;
	cost_vec verdict;
	VEC(name_t) warnings;	 /* one of each code */
	keyed_vec devices;	 /* their names, as keys */
	double work_count;	 /* of the requests on its engines or, with none, of its calls */
	double work_ns;		 /* how long its commands ran */
	double rank_count;	 /* of the processes that take steps; at least 1 */
	double shortest_ns;	 /* of the durations that are not 0, or 1 ms if that is less */
	bool has_zero_durations; /* which shows that shortest_ns is about one tick of its clock */
	bool has_fragments;	 /* so a thread's calls may come from anywhere in its run */
};

/* Adds a copy of @row. Rows of one name, such as the processes of a job, become one item. */
void profile_add(struct profile *profile, const struct item *row);

/* To be called after the last profile_add(). */
void profile_finish(struct profile *profile);

/* Drops the items whose names are false in @kept_names. */
void profile_keep_named(struct profile *profile, const bool *kept_names);
void profile_drop_kind(struct profile *profile, enum item_kind kind);

/* Frees the items and the threads, which take nearly all of a profile's memory. */
void profile_free_details(struct profile *profile);
void profile_free(struct profile *profile);

/* The item of @profile with the kind and name of @other, or NULL. */
const struct item *profile_find(const struct profile *profile, const struct item *other);

/* The first item of @kind, or NULL. */
const struct item *profile_first(const struct profile *profile, enum item_kind kind);

/* Whether @ns is too few ticks of the run's clock to be compared with another duration. */
static inline bool profile_is_coarse_for(const struct profile *profile, int64_t ns)
{
	return profile->has_zero_durations &&
	       (double)ns < LEAST_COARSE_TICKS * profile->shortest_ns;
}

static inline bool item_is_pace(const struct item *item)
{
	return item->kind <= ITEM_RUN;
}

/* NAN if it is not timed. */
static inline double item_mean_ns(const struct item *item)
{
	if (item->total_ns == UNKNOWN || !item->count)
		return NAN;
	return (double)item->total_ns / (double)item->count;
}
