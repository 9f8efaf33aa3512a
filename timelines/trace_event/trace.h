/*
 * A trace-event file while it is being built. Records come in any order, so they are only collected
 * until the file ends. A dialect then says what its tracks are and how its slices are linked.
 */
#pragma once

#include "timelines/trace_event/events.h"
#include "timelines/unitrace/dump.h"

struct trace;

/* What one tool means by its records. */
struct dialect {
	const char *format;
	const char *variant;
	bool leaves_array_open;
	/* Sees each record first, and returns whether it has dealt with it. */
	bool (*take)(struct trace *trace, const struct trace_record *record);
	/* Gives the dump a source and a lane for each track, and its commands their calls. */
	void (*prepare)(const struct build *build, struct trace *trace);
	/* Adds edges, once the dump is in the store. */
	void (*link)(struct trace *trace);
	/* In place of those two, for a dialect that collects no dump. */
	int (*build)(struct build *build, struct trace *trace);
	void (*release)(void *state);
};

extern const struct dialect generic_dialect, unitrace_dialect, onetrace_dialect, cliloader_dialect,
	kineto_dialect, export_dialect;

/* Each of these returns its dialect if only its tool writes such a record, and else NULL. */
const struct dialect *recognise_unitrace(const struct trace_record *record);
const struct dialect *recognise_queues(const struct trace_record *record);
const struct dialect *recognise_kineto(const struct trace_record *record);
const struct dialect *recognise_export(const struct trace_record *record);

/* What one pid stands for: a process, or a device as one process saw it. */
struct track_group {
	name_t pid;
	name_t name;
	name_t labels;
	uint32_t process; /* in the store, or NONE until it is asked for */
	/* For the files of a merged unitrace dump. */
	uint32_t host;	    /* the group of the last HOST record when it was named */
	size_t file;	    /* how many HOST records there had been by then */
	bool is_named_last; /* its records began before it had a name */
	bool is_superseded; /* a later file has reused its pid */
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

/* Where a flow touches a track. */
struct flow {
	int64_t time_ns;
	uint64_t id;
	uint32_t track;
	uint8_t kind; /* enum record_kind */
	bool binds_enclosing;
};

struct opening {
	uint32_t call;
	uint32_t outer;
};

struct trace {
	struct store *store;
	const struct build *build;
	struct dump dump;
	const struct dialect *dialect;
	void *state; /* the dialect's own */
	VEC(struct track_group) groups;
	VEC(struct trace_track) tracks;
	struct map group_by_pid;
	struct map track_by_hash;
	VEC(struct opening) openings;
	VEC(struct flow) flows;
	struct map call_by_id; /* the first with each args.id, by group */
	int64_t counts[RECORD_KIND_COUNT];
	int64_t irregular_names;
	int64_t unpaired;
};

/* The dialect's state, which starts out as @size zeroes. */
static inline void *trace_state(struct trace *trace, size_t size)
{
	return trace->state ? trace->state : (trace->state = xcalloc(1, size));
}

/* The value of the argument @key of @record if it is text, and else nothing. */
struct text record_text(const struct trace_record *record, struct text key);

/* Puts @argument at the head of the list @arguments, under the key @name. */
void trace_add_argument(struct store *store, uint32_t *arguments, name_t name,
			const struct record_argument *argument);

/* Adds a record as the generic dialect would: a slice is a call. */
void trace_take(struct trace *trace, const struct trace_record *record);

/* The slice that @record gives, on @track. */
struct slice trace_slice(struct trace *trace, const struct trace_record *record, uint32_t track);

static inline bool record_is_whole_slice(const struct trace_record *record)
{
	return record->kind == RECORD_SLICE && record->flags & RECORD_HAS_TIME &&
	       record->flags & RECORD_HAS_DURATION;
}

/* Adds @slice as a command, with the id and the arguments of @record. */
struct device_command *trace_add_command(struct trace *trace, const struct trace_record *record,
					 struct slice slice);

/* The group that @pid now stands for. It is added if it is new. */
uint32_t trace_group_of(struct trace *trace, name_t pid);

/* Adds a track, which takes the place of any other with its hash. */
uint32_t trace_add_track(struct trace *trace, uint64_t hash, name_t pid, name_t tid);

/* The track of @record that is known by @hash. It is added if it is new. */
uint32_t trace_track_by(struct trace *trace, const struct trace_record *record, uint64_t hash);

static inline uint32_t trace_track_of(struct trace *trace, const struct trace_record *record)
{
	return trace_track_by(trace, record, record->track_hash);
}

/* The whole number that a pid or a tid is, or UNKNOWN. */
int64_t trace_number(const struct trace *trace, name_t name);

/* Whether the file's times count from 1970, judging by one of them. */
bool trace_is_on_epoch(const struct trace *trace);

/* The process that group @index is, under the name that the file gives it or else its pid. */
uint32_t trace_process_of(struct trace *trace, uint32_t index);

static inline struct lane trace_thread_lane(const struct trace_track *track, uint32_t process)
{
	return (struct lane){ .context = track->tid, .label = track->name, .process = process };
}

/* Makes an edge of each flow that no dialect took. Returns how many flow records led nowhere. */
int64_t trace_link_flows(struct trace *trace);
