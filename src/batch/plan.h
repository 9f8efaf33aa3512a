/* Which files a batch converts, and what it calls them. */
#pragma once

#include "src/batch/folder.h"
#include "src/options.h"

struct planned_file {
	char *path; /* to open */
	/* These two are ends of the path. */
	const char *identity; /* from the working folder if it lies there, so the tree can move */
	const char *name;     /* for people; never absolute */
	struct stem stem;
};

struct plan {
	VEC(struct planned_file) files; /* of this shard */
	size_t repeated_steps;		/* left out, as their job's file holds the same */
};

/* Lists the files under the operands. Every shard lists the same ones, and keeps its share. */
int plan_make(struct plan *plan, const struct options *options, struct error *error);
void plan_free(struct plan *plan);
