/* Which ranks the others keep waiting for, and what they spend the extra time on. */
#pragma once

#include "analysis/collectives.h"

/* Adds a line to the verdict for each process that is late in most of its steps. */
void stragglers_offer(struct view *view, const struct collectives *collectives);

/* What a rank spent its own time on: a kernel, or a range or call on the host. */
struct own_time {
	int64_t subject; /* a name */
	int64_t on_device;
	int64_t ns;
};

typedef VEC(struct own_time) own_time_vec;

/* The caller frees the result. */
own_time_vec stragglers_own_times(const struct view *view, uint32_t process);

/* The same as stragglers_offer(), where @own_times knows what the store does not. */
typedef own_time_vec own_times_fn(const struct view *view, uint32_t process, void *data);
void stragglers_offer_from(struct view *view, const struct collectives *collectives,
			   own_times_fn *own_times, void *data);
