/*
 * A critical path laid out in time, with the steps or frames that it runs through. The tables have
 * a path's totals; this is what a writer needs to draw it.
 */
#pragma once

#include "store/store.h"

/* What some pieces have in common. */
struct route_part {
	name_t cause;
	name_t subject;
	bool is_blamed; /* for a late frame. All parts of the whole run's path are */
};

/* It begins where the next in the list ends. */
struct route_piece {
	int64_t end_ns;
	uint32_t work; /* that shows it, or NONE */
	uint32_t part; /* or NONE, where the route has a gap */
};

/* A step or a frame. */
struct route_cycle {
	struct extent extent;
	int64_t number;
	int64_t late_ns; /* or 0 */
	uint32_t part;	 /* that made it late */
};

struct route {
	/* "frame" for the paths of a display's late frames; "step" or "cycle" for the run's. */
	const char *unit;
	uint32_t track; /* the display, or NONE */
	int64_t start_ns;
	VEC(struct route_part) parts;
	VEC(struct route_piece) pieces; /* the latest first */
	VEC(struct route_cycle) cycles; /* in time order */
};

/* Adds a piece that lies before all the others. */
static inline void route_add(struct route *route, struct extent extent, uint32_t work,
			     uint32_t part)
{
	const struct route_piece *last = route->pieces.count ? vec_last(&route->pieces) : NULL;
	bool has_gap = last && extent.end_ns < route->start_ns;
	bool continues = last && !has_gap && last->work == work && last->part == part;

	if (has_gap)
		*vec_push(&route->pieces) = (struct route_piece){ route->start_ns, NONE, NONE };
	if (!continues)
		*vec_push(&route->pieces) = (struct route_piece){ extent.end_ns, work, part };
	route->start_ns = extent.start_ns;
}

static inline void route_free(struct route *route)
{
	vec_free(&route->parts);
	vec_free(&route->pieces);
	vec_free(&route->cycles);
}
