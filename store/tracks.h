/*
 * Who and where: processes, and the tracks on which spans lie.
 *
 * Two inputs that mean the same thing get the same thing. Hosts and devices are names, which the
 * name pool keeps once. Processes and tracks are looked up by their names and by the clock of the
 * source that asks, so inputs on unrelated clocks share nothing.
 */
#pragma once

#include "store/source.h"

/* How many tracks one store may have. */
#define MAX_TRACKS 1000000

struct store;

struct process {
	name_t name;
	int64_t pid;  /* or UNKNOWN */
	int64_t rank; /* or UNKNOWN */
	/*
	 * @pid is a thread's id, which cannot tell two threads of a program from two runs of it.
	 * The name then identifies the process, which keeps the id only if all its threads have
	 * that one.
	 */
	bool pid_is_thread_id;
	bool is_private;    /* its name means nothing outside its source */
	struct extent axis; /* the part of the time axis that its clock was given */
};

enum track_kind {
	TRACK_CONTEXT, /* submits work to engines */
	TRACK_THREAD,  /* makes host calls, which nest */
	TRACK_OBJECT,  /* a runtime object such as a command list, or a series such as frames */
	TRACK_ENGINE,
	TRACK_CPU,
	TRACK_DISPLAY,
	TRACK_KIND_COUNT,
};

extern const char *const track_kind_names[TRACK_KIND_COUNT];

/* A track hangs under its parent track, or else its process, its device or its source. */
struct track {
	enum track_kind kind;
	uint32_t source;    /* the first that named it */
	uint32_t process;   /* or NONE */
	uint32_t parent;    /* or NONE */
	name_t device;	    /* of an engine or a display; of a CPU, its host */
	name_t name;	    /* as in the trace: "rcs0", a context's id, a thread's id */
	name_t label;	    /* the lane's title, if the name is not enough */
	name_t ring;	    /* an engine as trace.pl names it; empty if it never did */
	bool is_private;    /* its names mean nothing outside its source */
	uint32_t number;    /* of an engine: its place in store.engines */
	struct extent axis; /* the part of the time axis that its clock was given */
};

/* A description of a track with no parent, for the caller to complete and then look up or add. */
static inline struct track track_named(enum track_kind kind, uint32_t source, uint32_t process,
				       name_t name)
{
	return (struct track){ kind, source, process, NONE, .name = name };
}

static inline struct track engine_named(uint32_t source, name_t device, name_t name)
{
	return (struct track){ TRACK_ENGINE, source, NONE, NONE, device, name };
}

static inline name_t track_title(const struct track *track)
{
	return track->label ? track->label : track->name;
}

/* The process with the name, pid and rank of @process, on @source's clock. Added if it is new. */
uint32_t store_process(struct store *store, uint32_t source, struct process process);

/* The track with the kind, process, parent, device and name of @track. Added if it is new. */
uint32_t store_track(struct store *store, struct track track);

/* For what is known to be new whatever its name, as when an id is reused. No lookup finds these. */
uint32_t store_add_process(struct store *store, struct process process);
uint32_t store_add_track(struct store *store, struct track track);
