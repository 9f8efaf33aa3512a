/* What each step of each rank was spent on, and the pace of the run. */
#pragma once

#include "store/view.h"

/* What a rank's own trace tells of one of its steps. All are UNKNOWN if it has no commands. */
struct step_figures {
	int64_t compute_ns;
	int64_t communication_ns;
	int64_t overlap_ns;
	int64_t idle_ns;
};

/* Sets an element of @figures for each step of @process. */
void steps_measure(const struct store *store, uint32_t process, struct step_figures *figures);

/* Adds the tables `steps` and `pace`, if there are steps. */
analysis_fn steps_summarise;

/* The same, given the @figures of each of the store's steps. */
void steps_summarise_figures(struct view *view, const struct step_figures *figures);
