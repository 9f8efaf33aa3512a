/*
 * A job's critical path, from those of its ranks.
 *
 * A rank that is read alone has a path of its own, which takes all of a collective for transfer.
 * The job's path is the same until it comes to a part that waited. It then goes on along the path
 * of the rank that came last, from when that rank arrived. So a rank's path is kept in legs, which
 * end wherever the job's may leave or join it, and at the bounds of steps. Of a leg only sums are
 * kept.
 */
#pragma once

#include "analysis/critical_path.h"
#include "analysis/job/outline.h"

/* Adds the legs and sums of @view's path to @outline, whose steps and @parts it has already. */
void legs_record(struct outline *outline, const struct view *view, const keyed_vec *parts);

/* Gives @path, which is of a restored store, the stretch of @leg that lies in @stretch. */
void legs_replay(struct critical_path *path, const struct view *view, const struct outline *outline,
		 const struct outline_leg *leg, struct extent stretch, uint32_t process);
