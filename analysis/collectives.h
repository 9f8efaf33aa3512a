/* The collectives that were matched across ranks: who came last, and who waited how long. */
#pragma once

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
};

struct collectives {
	VEC(struct collective) all; /* by when the last rank arrived */
	VEC(struct arrival) arrivals;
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
