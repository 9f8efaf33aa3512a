/* Bytes from a file or a pipe, decompressed, and member by member if it is a zip or tar archive. */
#pragma once

#include <sys/types.h>

#include "src/byte_stream.h"

/* How many archives may lie inside one another. */
#define MAX_ARCHIVE_DEPTH 4
#define MAX_COMPRESSION_DEPTH 8
#define MAX_LEADING_NULS (INT64_C(4) << 30)
/* Past the first EXPANSION_FREE_BYTES, an input may grow by this factor when unpacked. */
#define MAX_EXPANSION 1000
#define EXPANSION_FREE_BYTES (INT64_C(1) << 30)

struct input;

/*
 * Called for each stream of bytes, to read it with input_read(). @member is its name in the
 * archive, or NULL if the input is no archive. Returns 0 to go on, or -1 with an error set.
 */
typedef int input_visit_fn(struct input *input, const char *member, void *data);

/* Visits what @fd holds. An empty input has one empty stream. Leaves @fd open. */
int input_walk(int fd, input_visit_fn *visit, void *data, struct error *error);

/* Reads up to @length bytes. Returns fewer only at the end of the stream, and -1 on failure. */
ssize_t input_read(struct input *input, void *bytes, size_t length, struct error *error);

/* Has @watch called with each piece that input_read() returns from now on. */
typedef void input_watch_fn(const void *bytes, size_t length, void *data);
void input_watch(struct input *input, input_watch_fn *watch, void *data);

bool input_is_watched(const struct input *input);

/*
 * If the stream is simply a regular file, from @start to its end, returns the descriptor for
 * pread(). Otherwise -1.
 */
int input_plain_file(const struct input *input, int64_t *start, int64_t *size);

/* Counts @bytes that a parser itself unpacked towards MAX_EXPANSION, and fails past that. */
int input_count_unpacked(struct input *input, size_t bytes, struct error *error);

/* Once the stream has been read: whether it is cut or corrupt, and how. Otherwise NULL. */
const struct damage *input_damage(const struct input *input);

/* How many bytes have been taken from the file descriptor. */
int64_t input_position(const struct input *input);
