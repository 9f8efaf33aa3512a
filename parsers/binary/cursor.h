/* Reads little-endian numbers and strings from a range of a file or memory, never past its end. */
#pragma once

#include "base/sink.h"

/* The most that can be taken at once, and so the most that a size in a file can allocate. */
#define MOST_TAKEN_BYTES ((size_t)16 << 20)

/* A whole input. One that cannot seek is only asked for rising offsets. */
struct byte_source {
	/* Returns fewer than @length bytes only at the end, or if reading fails. */
	size_t (*read)(struct byte_source *source, uint64_t offset, void *bytes, size_t length);
	uint64_t size; /* if it cannot seek, INT64_MAX */
	/* Counts @bytes decompressed from the source. Returns false once past the limit. */
	bool (*may_unpack)(struct byte_source *source, size_t bytes);
};

struct cursor {
	struct byte_source *source; /* NULL if all is pending */
	struct text pending;
	uint64_t next; /* the offset of the byte after @pending */
	uint64_t end;
	struct sink buffer;
	bool failed; /* something was taken that is not there; all later takes fail too */
};

struct cursor cursor_in_file(struct byte_source *source, uint64_t offset, uint64_t size);
struct cursor cursor_in_memory(struct text bytes);
void cursor_free(struct cursor *cursor);

/* For cursor_peek(). */
const char *cursor_refill(struct cursor *cursor, uint64_t length);

/* The next @length bytes, which last until the next call; or NULL. */
static inline const char *cursor_peek(struct cursor *cursor, uint64_t length)
{
	return length <= cursor->pending.length ? cursor->pending.at
						: cursor_refill(cursor, length);
}

static inline uint64_t cursor_offset(const struct cursor *cursor)
{
	return cursor->next - cursor->pending.length;
}

/* Moves past @length bytes that cursor_peek() has just given. */
static inline void cursor_pass(struct cursor *cursor, size_t length)
{
	cursor->pending.at += length;
	cursor->pending.length -= length;
}

void cursor_skip(struct cursor *cursor, uint64_t length);

/* These return an empty text or 0 if they fail. A text lasts until the next call. */
struct text cursor_take(struct cursor *cursor, uint64_t length);
struct text cursor_string(struct cursor *cursor);
uint64_t cursor_number(struct cursor *cursor, size_t size);

/* The number in the @size bytes at @at, which are at most 8. */
static inline uint64_t load_le(const char *at, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, at, size);
	return le64toh(word);
}

/* @text up to its first NUL. */
static inline struct text text_until_nul(struct text text)
{
	return (struct text){ text.at, strnlen(text.at, text.length) };
}
