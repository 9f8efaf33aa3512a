/*
 * Puts the records of a binary capture in time order, and names their tasks.
 *
 * Each CPU has a buffer of its own, so a capture is made of runs of records that are in order. A
 * format's reader adds runs, and says up to which time no more can come. Those are merged into
 * chunks, which are then decoded on any thread.
 */
#pragma once

#include "parsers/binary/record.h"

/* Past this, the earliest records go on even though earlier ones may still come. */
#define MOST_HELD_BYTES ((size_t)512 << 20)

struct sequence;

struct binary_reader {
	const char *file_name; /* as users call such a file */
	size_t state_size;     /* the state starts out zeroed */
	/* Whether the input that begins with @head is read with no seeking. May be NULL. */
	bool (*is_sequential)(struct text head);
	int (*open)(struct sequence *sequence, void *state, struct error *error);
	/* Adds a little more, or sets sequence->has_ended. */
	int (*feed)(struct sequence *sequence, void *state, struct error *error);
	void (*close)(void *state);
};

struct record_run {
	int64_t time_ns; /* of the record at @at */
	uint64_t rank;	 /* of two runs at one time, the lower goes first */
	char *at;
	char *end;
	char *start;
};

struct sequence {
	struct byte_source *source;
	unsigned int threads;
	struct layouts layouts;

	/* The reader sets these. */
	int64_t complete_ns; /* no record up to this time is still to be added */
	bool has_ended;
	bool is_cut;
	bool is_damaged;	/* in a way that no record stands for */
	bool learns_task_names; /* of tasks that have none, from the scheduler's events */

	const struct binary_reader *reader;
	void *state;
	VEC(struct record_run) runs; /* a heap */
	uint64_t run_count;
	size_t held_bytes;
	size_t needed_bytes; /* the most that had to be held so far */
	bool has_events;     /* these two are of the records that were passed on */
	bool has_damage;
	VEC(const struct text *) task_names;
	struct map names_by_tid;
	struct arena arena;
};

/* Call sequence_close() even if this fails. */
int sequence_open(struct sequence *sequence, const struct binary_reader *reader,
		  struct byte_source *source, unsigned int threads, struct error *error);

/* Appends about @length bytes of records to @out. Returns 1 after the last, else 0; or -1. */
int sequence_fill(struct sequence *sequence, struct sink *out, size_t length, struct error *error);

/* Frees all that the records point to. */
void sequence_close(struct sequence *sequence);

/* For readers. Takes the memory of @records, and leaves it empty. Lower @buffers go first. */
void sequence_add_run(struct sequence *sequence, struct sink *records, uint16_t buffer);
void sequence_name_task(struct sequence *sequence, uint32_t tid, struct text name);
