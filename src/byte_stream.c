#include "src/byte_stream.h"

#include <stdio.h>

void byte_stream_fail(struct byte_stream *stream, enum damage_kind kind, const char *message)
{
	if (stream->damage.kind && (kind != DAMAGE_FATAL || stream->damage.kind == DAMAGE_FATAL))
		return;
	stream->damage.kind = kind;
	snprintf(stream->damage.message, sizeof(stream->damage.message), "%s", message);
}

static struct text next_block(struct byte_stream *stream)
{
	struct text block = stream->next(stream);

	stream->total_bytes += (int64_t)block.length;
	stream->ended = !block.length || stream->damage.kind == DAMAGE_FATAL;
	return block.length ? block : TEXT("");
}

struct text byte_stream_peek(struct byte_stream *stream, size_t length)
{
	if (!stream->pending.length)
		stream->pending = stream->ended ? TEXT("") : next_block(stream);
	while (stream->pending.length < length && !stream->ended) {
		struct sink joined = sink_to(SINK_MEMORY);

		sink_text(&joined, stream->pending);
		sink_text(&joined, next_block(stream));
		sink_free(&stream->joined);
		stream->joined = joined;
		stream->pending = sink_contents(&joined);
	}
	return stream->pending;
}

int64_t byte_stream_take_nuls(struct byte_stream *stream, int64_t most)
{
	int64_t taken = 0;
	size_t count;

	do {
		struct text bytes = byte_stream_peek(stream, 1);

		for (count = 0; count + 8 <= bytes.length && !load_le64(bytes.at + count);)
			count += 8;
		while (count < bytes.length && !bytes.at[count])
			count++;
		byte_stream_take(stream, count);
		taken += (int64_t)count;
	} while (count && taken <= most);
	return taken;
}

void byte_stream_free(struct byte_stream *stream)
{
	sink_free(&stream->joined);
}
