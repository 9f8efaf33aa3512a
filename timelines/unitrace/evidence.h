/* What a dump proves about when its commands can have run, and what it merely suggests. */
#pragma once

#include "base/units.h"
#include "store/stats.h"
#include "timelines/unitrace/dump.h"
#include "timelines/unitrace/timer.h"

/* The error in sampling the host's clock and the device's together, with room to spare. */
#define SAMPLING_SLACK_NS (100 * NS_PER_US)
/* How long after the end of an event or fence wait its command may seem to end. */
#define WAIT_SLACK_NS NS_PER_MS
/* Without a wait to contradict it, a command must outlast the run by this much to be impossible. */
#define RUN_SLACK_NS (2 * NS_PER_S)
/* The clocks drift apart by less than one part in this many. */
#define DRIFT_RATIO 5000
#define MOST_LOST_WRAPS 64

struct evidence {
	struct store *store;
	const struct dump *dump;
	struct span *calls;
	VEC(struct span *) commands; /* execute spans, in the order of the dump */
	int64_t start_ns;	     /* nothing began before; or UNKNOWN */
	int64_t horizon_ns;	     /* the run lasted at least until then */
	int64_t closed_ns;	     /* everything had ended by then; or UNKNOWN */
	int64_t flushed_ns;	     /* perhaps the end, perhaps a first flush; or UNKNOWN */

	/* evidence_study() works out the rest, which a healthy dump has no need of. */
	struct timer timer;
	struct stats *by_name; /* of the durations of the commands that are in no doubt */
	struct map groups;     /* from a name to its place in by_name */
	struct neighbours {
		int64_t previous_start_ns; /* of the commands in no doubt; or UNKNOWN */
		int64_t next_start_ns;	   /* likewise, on its own lane */
		uint32_t later;		   /* how many of those follow it */
		bool was_flushed;	   /* one of them had ended by flushed_ns, so it had too */
	} * neighbours;
	keyed_vec ends; /* as recorded, of the commands that took any time */
};

struct evidence evidence_gather(struct store *store, const struct dump *dump, size_t first_span);
void evidence_study(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

/* When command number @index was submitted, or UNKNOWN. */
static inline int64_t evidence_submit_ns(const struct evidence *evidence, size_t index)
{
	return evidence->dump->commands.at[index].submit_ns;
}

/* The call that saw it complete, or NULL. */
static inline const struct span *evidence_waiter(const struct evidence *evidence, size_t index)
{
	uint32_t waiter = evidence->dump->commands.at[index].waiter;

	return waiter == NONE || evidence->calls[waiter].quality ? NULL : &evidence->calls[waiter];
}

static inline bool evidence_outlasts_run(const struct evidence *evidence, int64_t time_ns)
{
	return sub_saturating(time_ns, evidence->horizon_ns) > RUN_SLACK_NS;
}

/* Whether a recorded value is negative or too large for any clock. */
static inline bool span_is_wild(const struct span *span)
{
	return span->raw_duration_ns < 0 || span_raw_end_ns(span) == INT64_MAX;
}

/* Whether the command's times, as they now stand, agree with everything that is known. */
bool evidence_fits(const struct evidence *evidence, size_t index);

/* The durations of the undoubted commands with the name of @span's, or NULL. */
const struct stats *evidence_siblings(const struct evidence *evidence, const struct span *span);

/* The whole wraps from its end to that of a wait that blocked for no other command, or 0. */
int64_t evidence_lost_wraps_ns(const struct evidence *evidence, size_t index);

/* Whether a command is recorded with @duration_ns, and as ending at about @end_ns. */
bool evidence_has_twin(const struct evidence *evidence, int64_t end_ns, int64_t duration_ns);

/* Whether any command is recorded as ending from @from_ns to @to_ns. */
bool evidence_has_end(const struct evidence *evidence, int64_t from_ns, int64_t to_ns);
