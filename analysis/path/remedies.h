/* From a path to predictions: how much shorter the run would be with each part of it mended. */
#pragma once

#include "analysis/path/tally.h"

/* The path's GPU work by engine, and how it passes from one engine to another. */
struct turns {
	int64_t *engine_ns;   /* by track */
	struct extent active; /* from the first GPU work on the path to the last */
	uint32_t engine;      /* of the GPU work that was last met, or NONE */
	bool host_came_between;
	int64_t handovers; /* how often the host waited for one engine, then submitted to another */
	int64_t host_ns;   /* in @active */
	int64_t unknown_ns;
	int64_t pending_host_ns; /* since the GPU work that was last met */
	int64_t pending_unknown_ns;
};

void turns_add(struct turns *turns, const struct segment *segment);

/* @steps are the cycles of @tally. */
void remedies_offer(struct view *view, struct path_tally *tally, const struct turns *turns,
		    struct step_list steps);

/* After that: marks the slow ones among @route's cycles, which are @steps, with what grew most. */
void remedies_blame_steps(struct route *route, const struct path_tally *tally,
			  const struct turns *turns, struct step_list steps);
