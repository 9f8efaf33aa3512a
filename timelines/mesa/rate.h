/*
 * The rate of the GPU's clock, which INTEL_MEASURE does not give, from lengths that it gives twice.
 */
#pragma once

#include "base/vec.h"

/* One length of time. Mesa rounds the nanoseconds down. */
struct mesa_length {
	int64_t ticks;
	int64_t ns;
};

typedef VEC(struct mesa_length) mesa_lengths;

/* Appends a length, unless it is impossible or enough are there. */
void mesa_add_length(mesa_lengths *lengths, uint64_t ticks, uint64_t ns);

/* The rate in hertz that most of @lengths agree on, or 0 if there are none. */
double mesa_tick_hz(const mesa_lengths *lengths);
