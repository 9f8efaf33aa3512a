/* Which files a batch converts, and what it calls them. */
#pragma once

#include "src/batch/legacy.h"
#include "src/options.h"

struct planned_file {
	char *path; /* to open */
	/* These two are ends of the path. */
	const char *identity; /* from the working folder if it lies there, so the tree can move */
	const char *name;     /* for people; never absolute */

	/* plan_locate() fills in the rest. */
	struct stat status;
	int failure; /* of stat(), as an errno value */
	struct place place;
};

struct plan {
	VEC(struct planned_file) files; /* of this shard */
	size_t repeated_steps;		/* left out, as their job's file holds the same */
	uint64_t hash;			/* of the files of all shards */
};

/* Lists the files under the operands. Every shard lists the same ones, and keeps its share. */
int plan_make(struct plan *plan, const struct options *options, struct error *error);

/* Finds each file's place, and lengthens names that @history has for other places. */
void plan_locate(struct plan *plan, const struct history *history, const struct legacy *legacy);
void plan_free(struct plan *plan);
