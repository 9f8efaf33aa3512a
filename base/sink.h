/*
 * Buffered output to a file descriptor or to memory.
 *
 * Writing cannot fail: the first error is kept, later bytes are dropped, and sink_flush() tells.
 */
#pragma once

#include "base/text.h"
#include "base/vec.h"

#define SINK_MEMORY (-1)

struct sink {
	VEC(char) bytes; /* not yet written; for SINK_MEMORY, all there is */
	int fd;
	int failure; /* an errno value */
	/* May rewrite the bytes before they are written; or NULL. */
	void (*filter)(struct sink *sink);
};

static inline struct sink sink_to(int fd)
{
	return (struct sink){ .fd = fd };
}

/* Writes out what is buffered. Returns 0, or the errno value of the first failure. */
int sink_flush(struct sink *sink);
void sink_free(struct sink *sink);
void sink_make_room(struct sink *sink, size_t length);

/* Room for @length bytes. Fill some of it, then pass the end of that to sink_commit(). */
static inline char *sink_reserve(struct sink *sink, size_t length)
{
	if (length >= sink->bytes.capacity - sink->bytes.count)
		sink_make_room(sink, length);
	return sink->bytes.at + sink->bytes.count;
}

static inline void sink_commit(struct sink *sink, const char *end)
{
	sink->bytes.count = (size_t)(end - sink->bytes.at);
}

static inline void sink_text(struct sink *sink, struct text text)
{
	sink_commit(sink, mempcpy(sink_reserve(sink, text.length), text.at, text.length));
}

static inline void sink_string(struct sink *sink, const char *string)
{
	sink_text(sink, text_of(string));
}

static inline void sink_char(struct sink *sink, char c)
{
	sink_text(sink, (struct text){ &c, 1 });
}

/* What a memory sink holds, valid until the next write. */
static inline struct text sink_contents(const struct sink *sink)
{
	return (struct text){ sink->bytes.at ? sink->bytes.at : "", sink->bytes.count };
}

/* Ends a memory sink with a NUL, and returns its string. Either free() that, or sink_free(). */
static inline char *sink_terminate(struct sink *sink)
{
	sink_char(sink, '\0');
	return sink->bytes.at;
}

void sink_unsigned(struct sink *sink, uint64_t value);
void sink_signed(struct sink *sink, int64_t value);
/* In lower case, without the "0x". */
void sink_hex(struct sink *sink, uint64_t value);
void sink_printf(struct sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
