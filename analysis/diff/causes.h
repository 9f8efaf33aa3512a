/* Why one run's steps take longer than another's, from their critical paths and verdicts. */
#pragma once

#include "analysis/diff/profile.h"

/* A run, and what its time is counted in. */
struct paced_run {
	const struct profile *profile;
	enum item_kind unit;
	int64_t count;
};

/* What one cause takes of a step, frame, cycle or run, on average. */
struct cause_change {
	enum cause cause;
	name_t subject;
	int64_t rank; /* or UNKNOWN */
	double before_ns;
	double after_ns;
	int64_t sort_key;
};

typedef VEC(struct cause_change) cause_changes;

/*
 * Every cause of either run: first the one that grew most or, unless @is_slower, shrank most.
 * Empty unless both runs have a critical path. The caller frees it.
 */
cause_changes divide_change(struct names *names, struct paced_run before, struct paced_run after,
			    bool is_slower);

/*
 * Whether a collective or a synchronising call, whose time changed by @change_ns a step, only
 * waited for something else: then the change is not on the path under its own cause.
 */
bool only_waited(const cause_changes *changes, enum role role, double change_ns);

static inline bool role_waits(enum role role)
{
	return role == ROLE_COMMUNICATION || role == ROLE_SYNC;
}

static inline double cause_growth_ns(const struct cause_change *change)
{
	return change->after_ns - change->before_ns;
}
