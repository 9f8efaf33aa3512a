/* What the parts of the unitrace dialect share. */
#pragma once

#include "timelines/trace_event/trace.h"

/* The two host ends of a command's flows. */
enum {
	LINK_SUBMIT,
	LINK_WAIT,
	LINK_ENDS
};

struct host_end {
	int64_t time_ns;
	uint64_t id;
	uint32_t owner; /* the rank or pid that counted the id */
	uint32_t track;
};

/* How many of each there were at some point in the input. */
struct trace_position {
	size_t tracks;
	size_t calls;
	size_t commands;
	size_t marks;
	size_t flows[LINK_ENDS];
};

struct unitrace {
	VEC(struct host_end) flows[LINK_ENDS];
	/* Each file of a merged dump has one HOST record. */
	size_t host_count;
	uint32_t last_host;
	struct trace_position at_last_host;
	struct trace_position at_previous_host;
	size_t split_file;  /* the last that was parted from the one before it */
	bool owners_repeat; /* so that only a record's file tells whose it is */
};

static inline struct unitrace *unitrace_of(const struct trace *trace)
{
	return trace->state;
}

/* Takes in a HOST or DEVICE record. A pid that an earlier file has named gets a new group. */
void unitrace_name_group(struct trace *trace, name_t pid, name_t name, bool is_host, int64_t rank);

/* Gives each command the calls that its flows lead to. */
void unitrace_link_flows(const struct build *build, struct trace *trace);
