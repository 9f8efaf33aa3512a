/* A trace-event file while it is being built: its slices, and the records that explain them. */
#pragma once

#include "timelines/trace_event/events.h"
#include "timelines/unitrace/dump.h"

enum dialect {
	DIALECT_PLAIN,
	DIALECT_UNITRACE,
	DIALECT_ONETRACE,
	DIALECT_CLILOADER,
};

/* What one pid stands for: a process, or a device as one process saw it. */
struct track_group {
	name_t pid;
	name_t name;
	uint32_t host;	    /* the group of the last HOST record when it was named */
	size_t file;	    /* how many HOST records there had been by then */
	bool is_named_last; /* its records began before it had a name */
	bool is_superseded; /* a later file of a merged dump has reused its pid */
};

/* One tid of a group. Tracks and the dump's lanes have the same numbers. */
struct trace_track {
	uint64_t hash; /* its key in track_by_hash */
	uint32_t group;
	name_t tid;
	name_t name;
	uint32_t open;	/* its innermost unfinished B record, or NONE */
	uint32_t owner; /* the rank, pid or host group that counted its commands' ids */
	bool is_device;
};

/* The two host ends of a command's flows. */
enum {
	LINK_SUBMIT,
	LINK_WAIT,
	LINK_ENDS
};

struct flow {
	int64_t time_ns;
	uint64_t id;
	uint32_t owner;
	uint32_t track;
};

struct opening {
	uint32_t call;
	uint32_t outer;
};

/* How many of each there were at some point in the input. */
struct trace_position {
	size_t tracks;
	size_t calls;
	size_t commands;
	size_t marks;
	size_t flows[LINK_ENDS];
};

struct trace {
	struct dump dump;
	enum dialect dialect;
	VEC(struct track_group) groups;
	VEC(struct trace_track) tracks;
	struct map group_by_pid;
	struct map track_by_hash;
	VEC(struct flow) flows[LINK_ENDS];
	VEC(struct opening) openings;
	/* onetrace and cliloader link by args.id, and may give a command's phases as slices. */
	struct map call_by_id;
	struct map stages_by_id;
	VEC(struct device_command) stages;
	int64_t counts[RECORD_KIND_COUNT];
	int64_t irregular_names;
	int64_t unpaired;
	size_t host_count;

	/* Each file of a merged dump has one HOST record. */
	uint32_t last_host;
	struct trace_position at_last_host;
	struct trace_position at_previous_host;
	size_t split_file;  /* the last that was parted from the one before it */
	bool owners_repeat; /* so that only a record's file tells whose it is */
};

/* The group that @pid now stands for. It is added if it is new. */
uint32_t trace_group_of(struct trace *trace, name_t pid);

/* Adds a track, which takes the place of any other with its hash. */
uint32_t trace_add_track(struct trace *trace, uint64_t hash, name_t pid, name_t tid);

/* Takes in a HOST or DEVICE record. A pid that an earlier file has named gets a new group. */
void trace_name_group(struct trace *trace, name_t pid, name_t name, bool is_host, int64_t rank);

/* Reads the names of the groups and tracks, and gives the dump a lane for each track. */
void trace_make_lanes(struct store *store, struct trace *trace);

/* Gives each command the calls that its flows lead to. */
void trace_link_flows(const struct build *build, struct trace *trace);

/* Reads `[RANK n ]<kind>hostname>`, leaving the rest in @name. @rank is UNKNOWN if there is none.
 */
bool trace_parse_group_name(struct text *name, struct text kind, int64_t *rank, struct text *host);
