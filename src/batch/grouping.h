/* Which inputs of a batch are the ranks of one job. */
#pragma once

#include <jansson.h>

#include "base/sort.h"
#include "base/text.h"

/* In the row of a rank, until its job is made: its outline's "facts", and its "summary_path". */
#define ROW_OUTLINE "outline"

struct rank_group {
	keyed_vec inputs; /* positions, in order. The caller frees this */
	struct text stem; /* what their paths begin with */
	int64_t start_ns;
};

typedef VEC(struct rank_group) rank_group_vec;

/* The jobs among the index's @inputs, the latest first. */
rank_group_vec group_ranks(const json_t *inputs);
