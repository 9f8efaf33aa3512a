/* What a dump proves about when its commands can have run. Commands go by their place in it. */
#pragma once

#include "base/units.h"
#include "store/recorded.h"
#include "store/stats.h"
#include "timelines/unitrace/dump.h"
#include "timelines/unitrace/timer.h"

/* The error in sampling the host's clock and the device's together, with room to spare. */
#define SAMPLING_SLACK_NS (100 * NS_PER_US)
/* How long after the end of an event or fence wait its command may seem to end. */
#define WAIT_SLACK_NS NS_PER_MS
/* A list or queue wait links what is found complete after it returned, which can be a while. */
#define QUEUE_WAIT_SLACK_NS (20 * NS_PER_MS)
/* Without a wait of its own, a command must pass a bound by this much to contradict it. */
#define RUN_SLACK_NS (2 * NS_PER_S)
/* The clocks drift apart by less than one part in this many. */
#define DRIFT_RATIO 5000

struct evidence {
	struct store *store;
	const struct dump *dump;
	struct span *calls;
	VEC(struct span *) commands; /* their execute spans */
	int64_t last_host_ns;	     /* the latest time that the host's own clock gave */
	int64_t run_time_ns;	     /* the length of the run, or UNKNOWN */

	/* evidence_study() works out the rest, which a healthy dump seldom needs. */
	struct timer timer;
	bool *has_sound_duration;   /* by command: as recorded, it is in no doubt */
	struct name_stats *by_name; /* of those durations; most repairs do without */
	struct successors {
		uint32_t next;	  /* the next command that is listed on the same lane, or NONE */
		uint32_t bounded; /* the next there that unitrace had collected by a known time */
	} * successors;
};

/* A time, with what to say of a span that is made to start or end there. */
struct bound {
	int64_t ns;
	enum quality quality;
	const char *reason;
};

struct evidence evidence_gather(struct store *store, const struct dump *dump, size_t first_span);
void evidence_study(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

/* When the command was submitted, or UNKNOWN. */
static inline int64_t evidence_submit_ns(const struct evidence *evidence, size_t index)
{
	return evidence->dump->commands.at[index].submit_ns;
}

/* The command's `ready` span, or NULL. Of a launch on several tiles, only the first has one. */
static inline struct span *evidence_ready_span(const struct evidence *evidence, size_t index)
{
	const struct device_command *command = &evidence->dump->commands.at[index];

	return command->submit_ns == UNKNOWN || command->continues
		       ? NULL
		       : evidence->commands.at[index] - 1;
}

/* The call that saw the command complete, or NULL. */
static inline const struct span *evidence_waiter(const struct evidence *evidence, size_t index)
{
	uint32_t waiter = evidence->dump->commands.at[index].waiter;

	return waiter == NONE || evidence->calls[waiter].quality ? NULL : &evidence->calls[waiter];
}

/* Whether @time_ns is long after all that the host recorded. Healthy work can be. */
static inline bool evidence_outlasts_host(const struct evidence *evidence, int64_t time_ns)
{
	return sub_saturating(time_ns, evidence->last_host_ns) > RUN_SLACK_NS;
}

/* Whether the command starts before it was submitted, or before the tool started. */
static inline bool evidence_starts_early(const struct evidence *evidence, size_t index)
{
	return add_saturating(evidence->commands.at[index]->start_ns, SAMPLING_SLACK_NS) <
	       max_i64(evidence_submit_ns(evidence, index), evidence->dump->start_ns);
}

static inline int64_t evidence_recorded_ns(const struct evidence *evidence, const struct span *span)
{
	return span_recorded(evidence->store, span).duration_ns;
}

/* Whether a recorded value is negative or too large for any clock. */
static inline bool evidence_overflows(const struct evidence *evidence, const struct span *span)
{
	return evidence_recorded_ns(evidence, span) < 0 ||
	       span_recorded_extent(evidence->store, span).end_ns == INT64_MAX;
}

bool evidence_name_has(const struct evidence *evidence, const struct span *span, const char *part);

/* The rest need evidence_study(). */

/* A time by which the command had certainly ended, or UNKNOWN. */
struct bound evidence_latest_end(const struct evidence *evidence, size_t index);

/* Whether it is proven that the command was over well before @time_ns. */
bool evidence_rules_out(const struct evidence *evidence, size_t index, int64_t time_ns);

/* Whether a command that is listed near this one starts, or ends, from @from_ns to @to_ns. */
bool evidence_nearby_start(const struct evidence *evidence, size_t index, int64_t from_ns,
			   int64_t to_ns);
bool evidence_nearby_end(const struct evidence *evidence, size_t index, int64_t from_ns,
			 int64_t to_ns);

/* Whether a command listed near this one has its duration, and ends at about @end_ns. */
bool evidence_nearby_copy(const struct evidence *evidence, size_t index, int64_t end_ns);

/* Whether the command's end is borne out by its wait, or by work that starts once it is over. */
bool evidence_confirms_end(const struct evidence *evidence, size_t index);

/* The durations, as far as they are in no doubt, of the commands with this one's name; or NULL. */
const struct stats *evidence_same_name(const struct evidence *evidence, size_t index);
