/* Vets the events of a kernel trace, and hands each to its subsystem's handler. */
#pragma once

#include "timelines/kernel/scheduler.h"
#include "timelines/kernel/xe.h"

/* An event that outlives the chunk that it came from, with a copy of its texts. */
struct held_event {
	struct kernel_event event;
	char *texts; /* NULL if no event is held */
};

struct stream {
	struct capture capture;
	struct jobs jobs;
	struct scheduler scheduler;
	struct xe xe;

	int64_t event_count;
	int64_t previous_ns;
	int64_t backward_steps;
	int64_t lost_events;
	int64_t damaged_lines;
	bool follows_loss;
	bool is_cut;
	bool has_counter_clock;
	uint8_t usual_field_counts[SUBSYSTEM_COUNT][UINT8_MAX + 1]; /* by kind */
	struct held_event first; /* in case its timestamp was cut */
};

void stream_begin(struct stream *stream, struct store *store);
void stream_add(struct stream *stream, const struct kernel_event *events, size_t count);

/* Lets the handlers settle what needed every event. The capture is then ready for the passes. */
void stream_end(struct stream *stream);

/* Whether the timestamps are those of `perf script --deltatime`. */
bool stream_has_gaps_for_times(const struct stream *stream);

/* Adds the findings. The requests have become works from @first_work on. */
void stream_report(const struct stream *stream, uint32_t first_work);
void stream_free(struct stream *stream);
