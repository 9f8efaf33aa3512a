/* A path's time by cause and subject: in all, and in each cycle, which is a step or a frame. */
#pragma once

#include "analysis/path/walk.h"

struct path_row {
	enum cause cause;
	name_t subject;
	int64_t total_ns;
	int64_t exposed_ns; /* of that, while no engine was computing for the process */
	int64_t usual_ns;   /* in the median cycle */
	int64_t segments;
	int64_t bursts; /* of segments that touch */
	int64_t earliest_ns;
	int64_t launched_ns; /* of CAUSE_LAUNCH_BOUND: how long its commands ran */
	struct segment longest;
};

/* What one row took of one cycle. */
struct path_share {
	uint32_t cycle;
	uint32_t row;
	int64_t ns;
	struct segment longest;
};

struct path_tally {
	const struct store *store;
	VEC(struct path_row) rows;
	name_map row_index;	       /* by subject: its newest row */
	VEC(uint32_t) same_subject;    /* by row: the one before it with its subject, or NONE */
	VEC(struct path_share) shares; /* those of one cycle are neighbours */
	VEC(uint32_t) latest_shares;   /* by row */
	struct computing *computing;   /* by store_process_slot() */
};

void tally_init(struct path_tally *tally, const struct store *store);
void tally_free(struct path_tally *tally);

/* Counts @segment in the totals, and returns its row. */
uint32_t tally_add(struct path_tally *tally, const struct segment *segment);

/* Counts segments that @sum has already added up, and returns their row. */
uint32_t tally_add_sum(struct path_tally *tally, const struct path_row *sum);

/* Forgets all that was counted. */
void tally_clear(struct path_tally *tally);

/* Counts @segment, which is of @row, for @cycle. A cycle's segments must come together. */
void tally_add_to_cycle(struct path_tally *tally, const struct segment *segment, uint32_t row,
			uint32_t cycle);

/* Sets each row's usual_ns, over @cycle_count cycles. */
void tally_find_usual(struct path_tally *tally, size_t cycle_count);

/* Of the cycle whose shares begin at *@next, the one that grew most. Moves *@next past them all. */
const struct path_share *tally_most_grown(const struct path_tally *tally, size_t *next);

static inline int64_t share_excess_ns(const struct path_tally *tally,
				      const struct path_share *share)
{
	return share->ns - tally->rows.at[share->row].usual_ns;
}
