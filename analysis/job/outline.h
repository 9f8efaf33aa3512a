/*
 * A rank's outline: what the analyses of a whole job need from one rank's trace. It grows with the
 * rank's steps and collectives, and not with its commands and calls.
 *
 * Every member of a record is an int64_t, so that one routine saves them all
 * (src/batch/saved_outline.c). Those marked as names hold a name_t.
 */
#pragma once

#include "analysis/steps.h"
#include "analysis/stragglers.h"
#include "base/sort.h"

struct outline_facts {
	int64_t rank;  /* or UNKNOWN */
	int64_t clock; /* enum clock */
	int64_t commands;
	int64_t may_be_no_gpu;
	int64_t origin_ns; /* these three are the view's */
	struct extent window;
	struct extent worked;
};

struct outline_step {
	struct extent extent;
	int64_t number;
	int64_t role; /* of the range that marks it; ROLE_NONE for a cycle */
	struct step_figures figures;
};

/* The rank's part in a collective. */
struct outline_part {
	int64_t launch_ns;
	struct extent extent;
	int64_t is_command;
	int64_t kernel, collective, group; /* names */
	int64_t bytes;			   /* or UNKNOWN */
};

/* How long the device did other things than communicate, until a part next began or ended. */
struct outline_load {
	int64_t start_ns;
	int64_t compute_ns;
	int64_t other_ns; /* while nothing was computing */
};

/* A stretch of the rank's own critical path. See legs.h. */
struct outline_leg {
	struct extent extent;
	int64_t part; /* the one that it is in, or UNKNOWN */
	int64_t first_sum;
	int64_t sum_count;
};

/* A leg's time with one cause and subject: a struct path_row. */
struct outline_sum {
	int64_t cause, subject; /* names */
	int64_t total_ns;
	int64_t hidden_ns; /* the part that is not exposed */
	int64_t segments;
	int64_t bursts;
	int64_t launched_ns;
	/* Its longest segment lies in a call or range, and not only in a step. */
	int64_t is_in_call;
};

struct outline_failure {
	int64_t subject, message; /* names */
};

struct outline {
	struct outline_facts facts;
	name_t process;
	VEC(struct outline_step) steps;
	VEC(struct outline_part) parts; /* as they were launched */
	VEC(struct outline_load) loads;
	VEC(struct outline_leg) legs; /* in time order */
	VEC(struct outline_sum) sums;
	own_time_vec own_times;
	VEC(struct outline_failure) failures;
};

/*
 * Fills in @outline, whose names are the view's, if the summarised @view shows one rank of a job.
 * @parts are the works that are parts in collectives, in the order of their launches.
 */
bool outline_of(struct outline *outline, const struct view *view, const keyed_vec *parts);
void outline_free(struct outline *outline);
