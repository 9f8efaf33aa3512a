/* What one run did, as far as a summary keeps it: one side of a comparison. */
#pragma once

#include "analysis/sequences.h"
#include "store/histogram.h"

enum item_kind {
	ITEM_COMMAND,
	ITEM_CALL,
	ITEM_ENGINE,
	ITEM_PROCESS,
	/* These are only counted, and any difference in them is one. */
	ITEM_ERROR,
	ITEM_LEAK,
	ITEM_FINDING, /* except here, where only a new or vanished one is */
	ITEM_TEST,    /* named with its status */
	ITEM_KIND_COUNT,
};

/* All that goes by one name. */
struct item {
	enum item_kind kind;
	name_t name;
	int64_t count;
	int64_t total_ns; /* this and the percentiles may be UNKNOWN */
	int64_t p50_ns;
	int64_t p99_ns;
	struct histogram histogram;
	double independent_count;
};

struct thread {
	name_t process;
	name_t id;
	step_vec steps;
	bool is_cut; /* the summary had no room for the rest */
};

/* The names of both sides are in one pool. */
struct profile {
	VEC(struct item) items;
	struct map by_name;
	VEC(struct thread) threads;
	double shortest_ns; /* of the durations that are not 0, or 1 ms if that is less */
	bool has_zeros;	    /* which shows that shortest_ns is about the step of its clock */
	bool has_fragments; /* so a thread's steps may come from anywhere in its run */
};

/*
 * Adds a row of a summary, with the text of its @histogram. Rows of one name, such as the
 * processes of a job or its devices' engines, become one item.
 */
void profile_add(struct profile *profile, struct item row, const char *histogram);

/* To be called after the last profile_add(). */
void profile_finish(struct profile *profile);

/* Drops the items whose names are false in @kept_names. */
void profile_keep_named(struct profile *profile, const bool *kept_names);
void profile_free(struct profile *profile);

/* The item of @profile with the kind and name of @other, or NULL. */
const struct item *profile_find(const struct profile *profile, const struct item *other);
