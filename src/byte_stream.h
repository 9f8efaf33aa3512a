/* Bytes that come in blocks: from a file, or from a decompressor or archive that reads a stream. */
#pragma once

#include "base/error.h"
#include "base/sink.h"

#define STREAM_BLOCK_BYTES ((size_t)128 << 10)

enum damage_kind {
	DAMAGE_NONE,
	DAMAGE_CUT,	/* the data ends early */
	DAMAGE_CORRUPT, /* the data is wrong, perhaps long before the place where that showed */
	DAMAGE_FATAL,	/* no fault of the data: the system failed, or a limit was passed */
};

struct damage {
	enum damage_kind kind;
	char message[200];
};

/* Each kind of stream has this as its first member. */
struct byte_stream {
	/* Returns the next block, which lasts until the next call; or an empty one at the end. */
	struct text (*next)(struct byte_stream *stream);
	struct text pending; /* the part of the latest block that is still to be taken */
	struct sink joined;  /* holds pending when a peek reached over the end of a block */
	int64_t total_bytes;
	bool ended;
	struct damage damage;
};

/* Notes what is wrong with the stream. The first damage stands, unless this is fatal. */
void byte_stream_fail(struct byte_stream *stream, enum damage_kind kind, const char *message);

/* What is pending: at least @length bytes, or all that the stream has left. */
struct text byte_stream_peek(struct byte_stream *stream, size_t length);

static inline void byte_stream_take(struct byte_stream *stream, size_t length)
{
	stream->pending = text_between(stream->pending.at + length, text_end(stream->pending));
}

/* Takes the NULs that come next, but stops soon after @most. Returns how many it took. */
int64_t byte_stream_take_nuls(struct byte_stream *stream, int64_t most);

void byte_stream_free(struct byte_stream *stream);
