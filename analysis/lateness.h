/* Which of a display's frames were late, and the part of each one's path that made it so. */
#pragma once

#include "analysis/path/walk.h"

struct frame {
	const struct span *span; /* from when the frame before was shown until this one was */
	int64_t vblanks;	 /* in that time: 1 if none went by without a frame */
	int64_t missed;		 /* of those, how many it was late by */
	struct segment cause;	 /* of a late frame: the longest of the part that grew most */

	/* Its path from the commit back to @began_ns, where its work began. */
	int64_t began_ns;
	int64_t work_ns;
	int64_t pause_ns;
};

struct display {
	uint32_t track;
	VEC(struct frame) frames; /* in time order */
	int64_t period_ns;	  /* between vblanks; UNKNOWN if that cannot be told */
};

/* Lists and judges all the frames of the display @track. The caller frees its frames. */
struct display display_judge(const struct store *store, struct walker *walker, uint32_t track);
