/* The events of one capture: hands each to its subsystem's handler. */
#pragma once

#include "timelines/kernel/cpu.h"
#include "timelines/kernel/displays.h"
#include "timelines/kernel/markers.h"
#include "timelines/kernel/scheduler.h"
#include "timelines/kernel/timestamps.h"
#include "timelines/kernel/xe.h"

/* A timestamp that its neighbours showed to be impossible. */
struct clamp {
	int64_t time_ns;
	int64_t recorded_ns;
};

struct stream {
	struct capture capture;
	struct jobs jobs;
	struct scheduler scheduler;
	struct xe xe;
	struct failures *failures;
	struct cpu_log cpu;
	struct displays displays;
	struct markers markers;

	struct notices notices;
	VEC(struct clamp) clamps;
	int64_t event_count; /* of those about the GPU, as are the next two */
	int64_t previous_ns;
	int64_t backward_steps;
	bool follows_loss;
	bool has_counter_clock;
	uint8_t usual_field_counts[SUBSYSTEM_COUNT][UINT8_MAX + 1]; /* by kind */
};

void stream_begin(struct stream *stream, struct store *store, struct failures *failures);
void stream_add_notices(struct stream *stream, struct notices notices);
void stream_add(struct stream *stream, const struct kernel_event *event);

/* Whether its events so far tell of work on a GPU, or of a failure. */
bool stream_is_of_gpu(const struct stream *stream);

/* The name of its format, for a source. */
const char *stream_format(const struct stream *stream);

/* Runs the passes, and adds all that they conclude to the store, as the work of @source. */
void stream_conclude(struct stream *stream, uint32_t source, bool raw);
void stream_free(struct stream *stream);
