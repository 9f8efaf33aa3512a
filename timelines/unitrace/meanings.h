/* What the names of calls and commands say. Most tools record nothing else about them. */
#pragma once

#include "store/store.h"

struct meaning {
	enum role role;
	uint32_t arguments; /* a list that all works of the name share, or NONE */
};

/* Each name is read once. A zeroed one is empty. */
struct meanings {
	name_map indexes[2]; /* of calls and of commands */
	VEC(struct meaning) known;
};

/* A call is ROLE_RANGE, and a command ROLE_COMPUTE, if its name shows nothing else. */
struct meaning meaning_of(struct store *store, struct meanings *meanings, enum work_kind kind,
			  name_t name);

/* The KEY_COLLECTIVE of the operation that @name mentions in any library's spelling, or 0. */
name_t meaning_collective(struct store *store, struct text name);

/* `1024; 1; 1`, `[1024,1,1]` and `1024 x 1 x 1` all become `1024,1,1`. */
name_t meaning_shape(struct store *store, struct text written);

void meanings_free(struct meanings *meanings);
