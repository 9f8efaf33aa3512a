/*
 * Chooses what is reported: as repaired or as recorded, which work, and which stretch of time.
 */
#pragma once

#include "store/clocks.h"
#include "store/match.h"

struct selection {
	bool raw;
	offset_vec offsets;
	VEC(const char *) ignored_engines; /* by name or by ring */
	VEC(const char *) processes;	   /* by name or by pid; none for all */
	struct match *match;		   /* or NULL */
	/*
	 * From the start of the trace or, if beyond its length, on its clock. UNKNOWN for no bound.
	 */
	int64_t from_ns;
	int64_t to_ns;
};

#define SELECT_ALL ((struct selection){ .from_ns = UNKNOWN, .to_ns = UNKNOWN })

/* Drops the spans that are not selected, and sets the store's start and end. */
int select_spans(struct store *store, const struct selection *selection, struct error *error);

/*
 * Thins out what is drawn, after the figures have been taken: drops the phases whose bits are in
 * @hidden_phases, and all but the @max_works works that begin first (0 for no limit).
 */
void select_drawn(struct store *store, unsigned int hidden_phases, size_t max_works);
