/* The index in words and tables, for the text and Markdown writers. */
#pragma once

#include <jansson.h>

#include "store/table.h"

#define LISTING_BRIEF_ROWS ((size_t)20)
#define LISTING_LEGEND                                                                      \
	"Results run from old to new: F failed, . passed, ? not named so presumed passed, " \
	"r passed on a retry, v victim of a lost device."

struct listing {
	struct names names;
	struct table news;  /* what fails for the first time in the latest runs */
	struct table tests; /* those that have failed */
	struct table failures;
	struct table inputs; /* those that need attention first */
	bool has_latest_runs;
	char *headline;
};

struct listing listing_of(const json_t *index);
void listing_free(struct listing *listing);

/* The end of a test's results. */
const char *listing_recent_results(const json_t *test);

/* The caller frees what these return. */
char *listing_headline(const json_t *index);
char *listing_victims(const json_t *failure);
/* The path and day of the input at @position. */
char *listing_run_name(const json_t *index, const json_t *position);
