/* Takes chunks through three stages on several threads. Only the middle one runs on many at once.
 */
#pragma once

#include "base/error.h"
#include "base/util.h"

#define SLOTS_PER_THREAD 3

/* Each stage is given the number of its chunk's slot, which is below threads * SLOTS_PER_THREAD. */
struct stages {
	/* Returns 1 for the last chunk, else 0; or -1. */
	int (*fill)(void *data, size_t slot, struct error *error);
	void (*parse)(void *data, size_t slot);
	/* Takes the chunks in the order in which they were filled. Returns 0 or -1. */
	int (*merge)(void *data, size_t slot, struct error *error);
};

/* Returns 0 once the last chunk is merged, or -1 with the first error of a stage. */
int pipeline_run(const struct stages *stages, void *data, size_t threads, struct error *error);
