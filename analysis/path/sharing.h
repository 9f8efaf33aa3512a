/* Whose time it is, on engines that several processes share and whose clock changes. */
#pragma once

#include "base/sort.h"
#include "store/store.h"

struct sharing {
	const struct store *store;
	struct map handovers;	  /* how often one process woke another, or gave it a result */
	keyed_vec pending;	  /* the spans of requests whose time on the engine is unknown */
	struct map first_pending; /* the place among those, by process */
	struct context_habit *habits; /* by track; NULL if no source has exclusive engines */
	struct engine_clock *clocks;  /* by source */
	const struct series **series; /* from engine_clocks() */
};

void sharing_init(struct sharing *sharing, const struct store *store);
/* Does the work, and reads no names, so that it can run beside whatever adds to those. */
void sharing_study(struct sharing *sharing);
void sharing_free(struct sharing *sharing);

/* Whether the work of @process is part of that of @other, as a game's is of its compositor's. */
bool sharing_feeds(const struct sharing *sharing, uint32_t process, uint32_t other);

/* When @process first had work whose time on the engine is unknown; INT64_MAX if it never had. */
int64_t sharing_pending_since_ns(const struct sharing *sharing, uint32_t process);

/*
 * The span that most likely took the time of @execution, on a path of @process: itself, or pending
 * work ahead of it.
 */
const struct span *sharing_blame(const struct sharing *sharing, const struct span *execution,
				 uint32_t process);

/* How much of @part of @execution the usual clock would have saved. */
int64_t sharing_slowdown_ns(const struct sharing *sharing, const struct span *execution,
			    struct extent part);
