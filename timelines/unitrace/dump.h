/* The commands and calls of one input, whichever tool wrote it, on their way into the store. */
#pragma once

#include "timelines/unitrace/events.h"
#include "timelines/unitrace/meanings.h"

/* Where slices lie: a context and, for commands, an engine. Lanes with equal names are merged. */
struct lane {
	name_t device;
	name_t engine; /* 0 for a host thread */
	name_t context;
	name_t label;
	uint32_t process;
	bool is_physical; /* the device's name means the same device in other inputs */
	bool is_in_order; /* a command starts only when the one before it has ended */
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
	uint8_t role; /* ROLE_NONE leaves it to the name */
};

struct device_command {
	struct slice slice;
	uint64_t id;
	int64_t queued_ns;  /* or UNKNOWN */
	int64_t submit_ns;  /* or UNKNOWN */
	uint32_t submitter; /* among the dump's calls, or NONE */
	uint32_t waiter;
	uint32_t work;	 /* in the store, once the dump is committed */
	uint8_t id_kind; /* enum id_kind */
	bool continues;	 /* it is the part on another tile of the command before */
	bool lacks_end;	 /* the end still holds the value that the driver reset it to */
};

/* The device of an OpenCL queue, where the tool does not say whether it is a GPU. */
#define OPENCL_DEVICE "OpenCL device"

struct dump {
	const char *format;
	const char *variant;
	enum clock clock;
	bool untimed;
	bool may_be_no_gpu;
	bool is_trusted; /* its tool has none of the faults that repair knows */
	VEC(struct lane) lanes;
	VEC(struct slice) calls;
	VEC(struct device_command) commands;
	VEC(struct mark) marks; /* each with its lane for a track */
	struct meanings meanings;
	/* For calls and for commands: lists that replace their names', as far as there are any. */
	VEC(uint32_t) arguments[2];

	/* Where it is in the store. The calls are its first works, in their order. */
	uint32_t source;
	uint32_t first_work;
	size_t first_edge;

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

	*command = (struct device_command){ slice, 0, UNKNOWN, UNKNOWN, NONE, NONE, NONE };
	return command;
}

static inline int64_t slice_end_ns(const struct slice *slice)
{
	return add_saturating(slice->start_ns, max_i64(slice->duration_ns, 0));
}

/*
 * The arguments of the call or command number @index, for more to be added. They begin with those
 * that its name gives. The address holds until the next such call.
 */
uint32_t *dump_arguments(struct store *store, struct dump *dump, enum work_kind kind, size_t index);

/* The slice between two unsigned times. Their difference is read as signed. */
static inline struct slice slice_between(uint64_t start_ns, uint64_t end_ns)
{
	return (struct slice){ .start_ns = (int64_t)start_ns,
			       .duration_ns = (int64_t)(end_ns - start_ns),
			       .flags = start_ns > INT64_MAX ? START_UNSIGNED : 0 };
}

/* A process that is named for its rank, or else for its pid. */
struct process dump_name_process(struct store *store, int64_t pid, int64_t rank, struct text host);

/* The process with this pid or rank, either of which may be UNKNOWN. It is added if it is new. */
uint32_t dump_process(struct store *store, struct map *known, int64_t pid, int64_t rank,
		      struct text host);

/* Gives the dump its source, for a builder that needs that before dump_commit(). */
struct source *dump_add_source(const struct build *build, struct dump *dump);

/* Adds the dump to the store, repairs it, and returns its source. */
uint32_t dump_commit(struct build *build, struct dump *dump);
