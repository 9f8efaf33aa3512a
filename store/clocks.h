/* Puts several sources on one time axis, without pretending that unrelated clocks agree. */
#pragma once

#include "store/store.h"

/* What to add to the times of some sources to bring them onto the clock of the others. */
struct offset {
	struct text input; /* a file's name; empty for the last input */
	int64_t ns;
};

typedef VEC(struct offset) offset_vec;

/* What @offsets, which may be NULL, add to the input called @path. */
int64_t clocks_offset_for(const offset_vec *offsets, const char *path, bool is_last);

/*
 * Sources on the same clock stay as they are, and so do those that an offset brings there.
 * Each other clock is moved to come after them. Sets each source's shift, and the axis of each
 * track and process.
 */
int clocks_align(struct store *store, const offset_vec *offsets, struct error *error);
