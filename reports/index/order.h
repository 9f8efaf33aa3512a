/* The runs of an index in the order in which they took place, with their CI jobs and nights. */
#pragma once

#include <jansson.h>

#include "base/vec.h"

/* A key that rows have until the index is built: which set of files a batch added it with. */
#define ROW_ADDED_WITH "added_with"

/* For a run whose name is like no other's. */
#define NO_CI_JOB 0

struct ordered_run {
	json_t *input;
	uint32_t position; /* in the index's inputs */
	/*
	 * Runs of one CI job have the same number, at most the count of runs. A test may be broken
	 * in one CI job, such as Windows', and pass in the others.
	 */
	uint32_t ci_job;
	bool is_latest; /* it is of the last night, and the folder has earlier ones */
};

struct order {
	struct ordered_run *at;
	size_t count;
	size_t capacity;
};

/* The @inputs that are ok, oldest first. Free it with vec_free(). */
struct order order_of(const json_t *inputs);

/* Compares two rows by their time, and then by which run at its path each is. */
int order_compare_times(const json_t *a, const json_t *b);

/* An array of the values of @object. @compare is given pointers to two of them, as by qsort(). */
json_t *sorted_values(json_t *object, int (*compare)(const void *, const void *));
