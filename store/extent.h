/* Stretches of time. */
#pragma once

#include "base/vec.h"

struct extent {
	int64_t start_ns;
	int64_t end_ns;
};

#define NO_EXTENT ((struct extent){ INT64_MAX, INT64_MIN })
#define ALL_TIME ((struct extent){ INT64_MIN, INT64_MAX })

/* An instant is not empty. */
static inline bool extent_is_empty(struct extent extent)
{
	return extent.start_ns > extent.end_ns;
}

/* 0 for an empty one. */
static inline int64_t extent_length_ns(struct extent extent)
{
	return max_i64(sub_saturating(extent.end_ns, extent.start_ns), 0);
}

static inline void extent_widen(struct extent *extent, struct extent other)
{
	extent->start_ns = min_i64(extent->start_ns, other.start_ns);
	extent->end_ns = max_i64(extent->end_ns, other.end_ns);
}

static inline struct extent extent_overlap(struct extent a, struct extent b)
{
	return (struct extent){ max_i64(a.start_ns, b.start_ns), min_i64(a.end_ns, b.end_ns) };
}

static inline struct extent extent_moved(struct extent extent, int64_t ns)
{
	if (extent_is_empty(extent))
		return extent;
	return (struct extent){ add_saturating(extent.start_ns, ns),
				add_saturating(extent.end_ns, ns) };
}

typedef VEC(struct extent) extent_vec;

/* Adds @extent, which starts no earlier than those before it, so that none of @extents touch. */
static inline void extents_merge(extent_vec *extents, struct extent extent)
{
	if (extents->count && extent.start_ns <= vec_last(extents)->end_ns)
		extent_widen(vec_last(extents), extent);
	else
		*vec_push(extents) = extent;
}
