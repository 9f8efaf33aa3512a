/* What the steps of the repair pass share. */
#pragma once

#include "timelines/unitrace/evidence.h"

/* A list or queue wait links what is found complete after it returned, which can be a while. */
#define LOOSE_WAIT_SLACK_NS (20 * NS_PER_MS)
/* The shortest wrap of any timer is longer than this. */
#define LONG_NS (100 * NS_PER_S)
/* A torn end is believed if chance would explain it less often than this. */
#define MOST_CHANCE 0.002

struct suspect {
	size_t index;
	bool is_impossible; /* even if it turns out not to be torn */
	bool is_torn;
	struct torn_end torn;
};

struct repair {
	struct evidence evidence;
	VEC(struct suspect) suspects; /* the commands whose ends are in doubt */
	VEC(size_t) unproven;	      /* long commands that nothing confirms or contradicts */
	struct {
		int64_t count;
		uint32_t first;
	} found[FINDING_KIND_COUNT];
};

struct verdict {
	enum finding_kind finding;
	enum quality quality;
	const char *reason;
};

struct bound {
	int64_t ns;
	enum quality quality;
	const char *reason;
};

/* Moves a span, and the end of its wait for the engine. The first finding on a span stays. */
void repair_change(struct repair *repair, struct span *span, int64_t start_ns, int64_t end_ns,
		   struct verdict verdict);
/* Like repair_change(), keeping the recorded duration. */
void repair_move(struct repair *repair, struct span *span, int64_t start_ns,
		 struct verdict verdict);
int64_t repair_recorded_ns(const struct span *span);
bool repair_name_has(const struct evidence *evidence, const struct span *span, const char *part);

/* The tightest proven bound on a command's end; UNKNOWN if there is none. */
struct bound repair_latest_end(const struct evidence *evidence, size_t index);
/* Whether @time_ns is proven too late for the command. */
bool repair_is_too_late(const struct evidence *evidence, size_t index, int64_t time_ns);

/* Each of these looks at command number @index, and leaves it alone if it is sound. */
void repair_start(struct repair *repair, size_t index);
void repair_zero(struct repair *repair, size_t index);
void repair_lost_wraps(struct repair *repair, size_t index);
/* Notes a doubtful end. They are settled together, since torn ends must agree. */
void repair_examine_end(struct repair *repair, size_t index);
void repair_settle_ends(struct repair *repair);
