/* Ends the filling of a store. Nothing changes it afterwards. */
#pragma once

#include "store/clocks.h"

struct seal_options {
	bool raw; /* undo splitting and repair */
	offset_vec offsets;
};

/* Puts all sources on one time axis, and indexes the store. */
int store_seal(struct store *store, const struct seal_options *options, struct error *error);
