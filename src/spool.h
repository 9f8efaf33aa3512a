/*
 * An input for a reader that seeks. A plain file is read where it lies. Anything else is first
 * copied to a temporary file that has no name.
 */
#pragma once

#include "parsers/binary/cursor.h"
#include "src/input.h"

struct spool {
	struct byte_source source;
	struct input *input;
	struct text head;
	int fd; /* or -1, if all after the head comes straight from the input */
	bool is_temporary;
	int64_t start;	   /* of the input in @fd */
	uint64_t position; /* if there is no @fd, how much of the input has been read */
	int64_t read_bytes;
	bool failed;
	struct error error;
};

/*
 * @head is all that has been read of @input, and must last. With @is_sequential nothing is copied,
 * and reads must be at rising offsets. Call spool_close() even if this fails.
 */
int spool_open(struct spool *spool, struct input *input, struct text head, bool is_sequential,
	       struct error *error);

/* Fails if any read did. Otherwise the input has been read as far as its checksums need. */
int spool_finish(struct spool *spool, struct error *error);
void spool_close(struct spool *spool);
