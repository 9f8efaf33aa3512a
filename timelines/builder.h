/*
 * Builders turn the events of one input into the store. There is one for each family of events.
 * They are called on one thread at a time, with the events in input order.
 */
#pragma once

#include "store/store.h"

struct build;

struct builder {
	size_t event_size; /* a multiple of 8 */
	size_t state_size; /* the state starts out zeroed, when the first event arrives */
	/* Takes @count events. Text that they point to is gone once this returns. */
	int (*add)(struct build *build, void *state, const void *events, size_t count);
	/* Draws the conclusions. If the events made a trace, a source is in the store by now. */
	int (*finish)(struct build *build, void *state);
	/* Frees what the state holds, whether or not finish() was reached; or NULL. */
	void (*release)(void *state);
	bool spans_inputs; /* it may leave its conclusions to store->conclude */
};

struct active_builder {
	const struct builder *builder;
	void *state;
};

/* The GPU's timer, if the user gave it. Otherwise 0, and it is inferred. */
struct tick_options {
	uint64_t hz;
	unsigned int bits;
};

/* One input on its way into a store. A builder that fails sets @error. */
struct build {
	struct store *store;
	const char *path;     /* as reports name it */
	bool raw;	      /* repairs will be undone, so report none */
	unsigned int threads; /* that a pass may use */
	struct tick_options ticks;
	int64_t offset_ns;     /* that --offset will add to its times */
	uint32_t lines_before; /* in the chunks before the one whose events are being added */
	struct error *error;
	struct error refusal; /* what the input is, if a builder knows it and made no trace of it */
	VEC(struct active_builder) active;
};

/* Fails if @coming more engines and contexts would take the store past MAX_TRACKS. */
int build_check_lanes(const struct build *build, size_t coming);

int build_add(struct build *build, const struct builder *builder, const void *events, size_t count);

/* Finishes the builders, in the order in which they began. */
int build_finish(struct build *build);
void build_release(struct build *build);
