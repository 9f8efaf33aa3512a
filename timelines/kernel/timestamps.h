/*
 * Checks each timestamp against its neighbours. A tracer prints events nearly in time order, so a
 * jump is a silence, a corrupt timestamp, or the start of another capture. The events after the
 * jump tell which, and those before the decision are held back.
 */
#pragma once

#include "base/units.h"
#include "timelines/kernel/event.h"

/* Buffers of different CPUs are merged to well within this. */
#define JUMP_NS (100 * NS_PER_MS)
/* How many events in order show that an input is in order. */
#define ORDER_WITNESSES 16
#define CPU_SLOTS 1024

/* What the notices between two events say. */
struct notices {
	int64_t lost_events;
	int64_t damaged_lines;
	bool is_cut;
};

/* An event that outlives the chunk that it came from, with a copy of its texts. */
struct held_event {
	struct kernel_event event;
	char *texts; /* the taker frees them */
	struct notices before;
	int64_t recorded_ns;
	enum {
		PLACE_CONTINUES,
		PLACE_OPENS_INPUT, /* its input does not continue the one before */
		PLACE_RESTARTS,	   /* the clock went back, as after a reboot */
	} place;
};

struct timestamps {
	struct held_event held[ORDER_WITNESSES + 1];
	size_t held_count;
	int64_t count; /* of the input's events that have passed */
	int64_t backward_steps;

	/* Of the capture so far */
	bool has_events;
	int64_t first_ns;
	int64_t previous_ns;
	int64_t latest_by_cpu_ns[CPU_SLOTS];
	bool kinds_seen[SUBSYSTEM_COUNT][UINT8_MAX + 1];
};

/* An event with no handler has no CPU read. A layout with none is taken to have one CPU. */
static inline bool tells_its_cpu(const struct kernel_event *event)
{
	return event->subsystem != SUBSYSTEM_OTHER;
}

static inline void timestamps_note(struct timestamps *stamps, const struct kernel_event *event)
{
	stamps->count++;
	stamps->backward_steps += event->time_ns < stamps->previous_ns;
	stamps->previous_ns = event->time_ns;
	if (tells_its_cpu(event)) {
		stamps->latest_by_cpu_ns[event->cpu % CPU_SLOTS] = event->time_ns;
		stamps->kinds_seen[event->subsystem][event->kind] = true;
	}
}

/* Whether @event may go on at once. If not, give it to timestamps_hold(). */
static inline bool timestamps_pass(struct timestamps *stamps, const struct kernel_event *event)
{
	if (stamps->held_count || !stamps->count ||
	    (uint64_t)(event->time_ns - stamps->previous_ns + JUMP_NS) > 2 * JUMP_NS)
		return false;
	timestamps_note(stamps, event);
	return true;
}

void timestamps_hold(struct timestamps *stamps, const struct kernel_event *event,
		     struct notices before);

/* Takes out the oldest held event, if enough have followed it or the input @has_ended. */
bool timestamps_take(struct timestamps *stamps, bool has_ended, struct held_event *taken);

/* Whether so many events step back that their order is no evidence. */
static inline bool timestamps_are_unordered(const struct timestamps *stamps)
{
	return stamps->backward_steps > max_i64(stamps->count / 8, 2);
}

void timestamps_begin_input(struct timestamps *stamps);
void timestamps_free(struct timestamps *stamps);
