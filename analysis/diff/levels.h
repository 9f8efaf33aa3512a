/* The levels at which a figure stayed over a series of runs, and the jumps between them. */
#pragma once

#include "base/vec.h"

/* A stretch of runs between two lasting changes. */
struct level {
	size_t first; /* the position of its first value */
	size_t count;
	double value;  /* the geometric mean, without odd runs */
	double chance; /* of so large a jump up or down to it */
};

typedef VEC(struct level) level_vec;

/*
 * The levels of @count positive @values, oldest first. They are taken to vary by at least the share
 * @least_deviation. Chance alone gives more than one level with at most @false_alarm_rate.
 */
level_vec levels_of(const double *values, size_t count, double least_deviation,
		    double false_alarm_rate);
