/* Each test's results over all the runs of an index. */
#pragma once

#include "base/names.h"
#include "reports/index/order.h"

/* The letters are those of "results" in index.json. */
enum result {
	RESULT_PASSED = '.',
	RESULT_FAILED = 'F',
	RESULT_RETRIED = 'r',  /* it passed, but not at its first attempt */
	RESULT_VICTIM = 'v',   /* it failed because an earlier test lost the device */
	RESULT_PRESUMED = '?', /* it is not named by a run that names all of its failures */
};

/*
 * Keys that rows have until the index is built. A suite has thousands of tests, so the results
 * are one string: for each a letter, the test's name and a line feed.
 */
#define ROW_RESULTS "results"
#define ROW_UNNAMED_TESTS "unnamed_tests"

struct test_result {
	uint32_t run; /* its place in the order */
	enum result result;
};

struct test_history {
	VEC(struct test_result) results; /* oldest first; none for a name that stands for another */
	name_t full_name;
	bool has_failed;
};

struct results {
	struct names names;
	VEC(struct test_history) tests; /* by name */
};

/* Also puts the suite in front of a test's name in the failures of a row that lacks it. */
void results_gather(struct results *results, const struct order *order);
void results_free(struct results *results);
