/* What the commands share that make one view of all their inputs: the report and the query. */
#pragma once

#include "src/options.h"
#include "src/paths.h"

struct target {
	const char *path;	     /* NULL for standard output */
	const struct writer *writer; /* NULL if the format or the extension names none */
};

struct invocation {
	const struct options *options;
	size_t first_file; /* among the operands */
	input_files files;
	VEC(struct target) targets;
	struct store store;
	struct view view;
	struct error error;
};

void invocation_init(struct invocation *invocation, const struct options *options,
		     size_t first_file);
void invocation_free(struct invocation *invocation);

/* Each of the following says what went wrong, and returns an enum exit_status. */

/* Refuses a target that the command cannot write. */
typedef int target_check_fn(const struct target *target, const struct options *options);

/* Lists and checks the targets. */
int invocation_check_targets(struct invocation *invocation, target_check_fn *check);

/* Does that, and then reads the inputs into the store. */
int invocation_load(struct invocation *invocation, target_check_fn *check);

/* Says the view's findings, unless they were @shown already, and applies --fail-on. */
int invocation_conclude(const struct invocation *invocation, bool shown);
