/* Chooses what a view shows: which work, and which stretch of time. */
#pragma once

#include "store/match.h"
#include "store/view.h"

struct selection {
	VEC(const char *) ignored_engines; /* by name or by ring */
	VEC(const char *) processes;	   /* by name or by pid */
	VEC(int64_t) ranks;		   /* with no processes and no ranks, all are selected */
	struct match *match;		   /* or NULL */
	/* From the trace's start or, if beyond its length, on its clock. UNKNOWN for no bound. */
	int64_t from_ns;
	int64_t to_ns;
};

#define SELECT_ALL ((struct selection){ .from_ns = UNKNOWN, .to_ns = UNKNOWN })

/*
 * Makes @view of the sealed @store, with the selected rows of the store's tables. The caller frees
 * the view whatever the result.
 */
int select_view(struct view *view, struct store *store, const struct selection *selection,
		struct error *error);

/*
 * Thins out what is drawn, after the figures have been taken: drops the phases whose bits are in
 * @hidden_phases, and all but the @max_works works that begin first (0 for no limit).
 */
void select_drawn(struct view *view, unsigned int hidden_phases, size_t max_works);
