/* The collectives that were matched across ranks: who came last, and who waited how long. */
#pragma once

#include "store/stats.h"
#include "store/view.h"

/* One rank's part in a collective. */
struct arrival {
	struct extent extent;
	uint32_t work;
	uint32_t process;
};

struct collective {
	struct arrival *arrivals; /* by start, so the last to arrive is the last */
	size_t count;
	/* From when it could have begun if its late ranks had kept up, to when it did. */
	struct extent delay;
};

struct collectives {
	VEC(struct collective) all; /* by when the last rank arrived */
	VEC(struct arrival) arrivals;
	/* By process: the union of the delays, in the window, of those to which it came last. */
	struct coverage *delays;
};

/* Those whose last rank arrived in the window, whichever ranks are selected. */
struct collectives collectives_of(const struct view *view);
void collectives_free(struct collectives *collectives);

static inline const struct arrival *collective_last(const struct collective *collective)
{
	return &collective->arrivals[collective->count - 1];
}

/* Adds the table `collectives`, if there are any. */
void collectives_summarise(struct view *view, const struct collectives *collectives);
