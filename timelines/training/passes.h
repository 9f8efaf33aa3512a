/* The structure of a run that repeats itself. These passes need every input, on one time axis. */
#pragma once

#include "base/sort.h"
#include "store/store.h"

/* Fills in store.steps. */
store_pass_fn pass_find_steps;

/* The works that are parts in collectives, keyed and sorted by when they were launched. */
keyed_vec collective_parts(const struct store *store);

/* Matches collectives across ranks, with an edge from the last to arrive to each that waited. */
store_pass_fn pass_match_collectives;

typedef VEC(struct step) step_vec;

/* A step for each period of @process's submissions, if they repeat at a steady pace. */
step_vec steps_from_period(const struct store *store, uint32_t process);
