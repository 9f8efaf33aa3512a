/*
 * What the parts of the walk share: engines.c for work on engines, threads.c for the host's calls,
 * and states.c for what the scheduler did with its threads.
 */
#pragma once

#include "analysis/path/sharing.h"
#include "analysis/path/walk.h"
#include "base/units.h"

/*
 * Launching a command takes microseconds, and so does starting one. A longer delay has a cause of
 * its own, which is the program's work if the host was traced and otherwise unknown.
 */
#define MOST_LATENCY_NS NS_PER_MS

/* The subjects of CAUSE_UNKNOWN: what to record in order to know. */
enum lack {
	LACK_TIME,
	LACK_HOST_CALLS,
	LACK_SCHEDULER,
	LACK_COMPLETION,
	LACK_WAKER,
	LACK_EVENTS,
	/* From here on, the work was under way. */
	LACK_DEPENDENCY,
	LACK_LATENCY,
	LACK_BACKLOG,
	LACK_AWAITED,
	LACK_OWNER,
	LACK_STALL,
	LACK_IDLE_CPU,
	LACK_COUNT,
};

struct walker {
	const struct store *store;
	name_t lacks[LACK_COUNT];
	name_t copy;   /* the subject of a transfer with no direction */
	name_t vblank; /* the subject of a wait for the display */
	struct sharing sharing;
	uint32_t *launched; /* by call: a work that it submitted plus one, or 0 */
	uint32_t *cursors;  /* where each timeline was last read: tracks, states, processes */
	/* Each process's threads, as a chain. */
	uint32_t *first_threads;
	uint32_t *next_threads;

	struct place place;
	uint32_t source; /* of the work that the walk last stood in, or NONE */
	int64_t now_ns;	 /* all after it is accounted for */
	int64_t start_ns;
	segment_fn *take;
	void *data;
	/* The blocked states that the walk last left for their wakers, as a ring. */
	const struct span *woken[8];
	size_t woken_count;

	/*
	 * The host's segments between now and the next launch. They get another cause if the walk
	 * soon comes to a launch or a wait.
	 */
	VEC(struct segment) held;
	uint32_t launch; /* the call, or NONE if nothing is being held */
	int64_t launch_ns;
};

/* Accounts for the time from @start_ns to now, if there is any, and moves there. */
void walker_pass(struct walker *walker, int64_t start_ns, enum cause cause, name_t subject,
		 uint32_t work);

/* The same for time that is unknown for @lack, or because events were lost. */
void walker_pass_lack(struct walker *walker, int64_t start_ns, enum lack lack, uint32_t work);

static inline void walker_pass_unknown(struct walker *walker, int64_t start_ns, enum lack lack)
{
	walker_pass_lack(walker, start_ns, lack, NONE);
}

/* Holds back the segments that follow, which lead up to the launching @call. */
void walker_hold(struct walker *walker, uint32_t call);

/* Makes one segment of what is being held. */
void walker_release_as(struct walker *walker, enum cause cause, name_t subject, uint32_t work);

/* How many spans start before now on @timeline, whose cursor is @cursor. */
size_t walker_count_begun(struct walker *walker, struct span_order timeline, uint32_t cursor);

/* The last of those, or NULL. */
const struct span *walker_last_begun(struct walker *walker, struct span_order timeline,
				     uint32_t cursor);

/* What to record to see more of the host that submitted @work. */
static inline enum lack lack_of_host(const struct store *store, uint32_t work)
{
	return store->sources.at[store->works.at[work].source].capabilities.has_exclusive_engines
		       ? LACK_SCHEDULER
		       : LACK_HOST_CALLS;
}

/* Each of these goes back in time, or to another place, or both. */
void walk_work(struct walker *walker);
void walk_thread(struct walker *walker);
void walk_process(struct walker *walker);
void walk_frame(struct walker *walker);

/* What a thread was doing just before now. */
struct activity {
	uint32_t call;	  /* the innermost that was open, or NONE */
	int64_t since_ns; /* when a call last began or ended; INT64_MIN if none had */
	uint32_t latest;  /* that call, or NONE */
};

struct activity activity_of(struct walker *walker, uint32_t thread);

/* If the work that @call waited for ended since @since_ns, goes there and returns true. */
bool walk_wait(struct walker *walker, uint32_t call, int64_t since_ns);

/* Goes on from the place's thread by its states. Returns false if none are known. */
bool walk_states(struct walker *walker, struct activity activity);

/* If the place's @part in a collective waited for another rank's, goes there and returns true. */
bool walk_collective(struct walker *walker, uint32_t part);
