/* Inputs that may be pieces of one recording, as split(1) or a rotating log leaves them. */
#pragma once

#include "base/sort.h"
#include "base/units.h"
#include "store/store.h"

/* After a longer silence an input is another recording, and the time between them is unknown. */
#define PART_GAP_NS (100 * NS_PER_MS)

struct part {
	struct extent extent; /* from its first record to its last */
	int64_t offset_ns;    /* from --offset */
	bool continues;	      /* it was joined to the part before it */
	bool is_used;	      /* it holds a trace, or was joined to a part that does */
};

typedef VEC(struct part) part_vec;

/* In the order in which they were read. A builder that joins its inputs adds one for each. */
part_vec *store_parts(struct store *store);

/* Whether a part that begins at @start_ns goes on where the records in @before end. */
bool part_follows(struct extent before, int64_t start_ns);

/*
 * The parts in the order of their times, if reading them so would join some that are not joined.
 * Otherwise empty. The caller frees it.
 */
keyed_vec parts_better_order(const part_vec *parts);
