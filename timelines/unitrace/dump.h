/* The commands and calls of one input, whichever tool wrote it, on their way into the store. */
#pragma once

#include "timelines/unitrace/events.h"

/* Where slices lie: a context and, for commands, an engine. Lanes with equal names are merged. */
struct lane {
	name_t device;
	name_t engine; /* 0 for a host thread */
	name_t context;
	name_t label;
	uint32_t process;
	bool is_physical; /* the device's name means the same device in other inputs */
};

/* A call, or a command's execution, as recorded. */
struct slice {
	int64_t start_ns;
	int64_t duration_ns;
	name_t name;
	name_t detail;
	uint32_t lane;
	uint8_t flags; /* enum span_flag */
	uint8_t quality;
};

struct device_command {
	struct slice slice;
	uint64_t id;
	int64_t queued_ns;  /* or UNKNOWN */
	int64_t submit_ns;  /* or UNKNOWN */
	uint32_t submitter; /* among the dump's calls, or NONE */
	uint32_t waiter;
	enum id_kind id_kind;
	bool lacks_end; /* the end still holds the value that the driver reset it to */
};

struct dump {
	const char *format;
	const char *variant;
	enum clock clock;
	bool untimed;
	VEC(struct lane) lanes;
	VEC(struct slice) calls;
	VEC(struct device_command) commands;
	VEC(struct mark) marks; /* each with its lane for a track */

	/* Evidence about the whole run. dump_init() makes the times UNKNOWN. */
	int64_t start_ns;    /* when the tool started */
	int64_t drained_ns;  /* when it last named a track, which is usually at exit */
	int64_t run_time_ns; /* its Total Execution Time */
	int64_t rounding_ns; /* how far a start may have been rounded up */
};

void dump_init(struct dump *dump, const char *format, enum clock clock);
void dump_free(struct dump *dump);

/* Appends a command with no id, links or earlier phases. */
static inline struct device_command *dump_add_command(struct dump *dump, struct slice slice)
{
	struct device_command *command = vec_push(&dump->commands);

	*command = (struct device_command){ slice, 0, UNKNOWN, UNKNOWN, NONE, NONE, ID_NONE };
	return command;
}

/* The slice between two unsigned times. Their difference is read as signed. */
static inline struct slice slice_between(uint64_t start_ns, uint64_t end_ns)
{
	return (struct slice){ .start_ns = (int64_t)start_ns,
			       .duration_ns = (int64_t)(end_ns - start_ns),
			       .flags = start_ns > INT64_MAX ? START_UNSIGNED : 0 };
}

/* The process with this pid or rank, either of which may be UNKNOWN. It is added if it is new. */
uint32_t dump_process(struct store *store, struct map *known, int64_t pid, int64_t rank,
		      struct text host);

/* Adds the dump to the store as a new source, repairs it, and returns the source. */
uint32_t dump_commit(struct build *build, struct dump *dump);
