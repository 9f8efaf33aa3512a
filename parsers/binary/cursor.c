#include "parsers/binary/cursor.h"

#define READ_AHEAD_BYTES ((size_t)128 << 10)
#define LONGEST_STRING 4096

struct cursor cursor_in_file(struct byte_source *source, uint64_t offset, uint64_t size)
{
	offset = offset < source->size ? offset : source->size;
	return (struct cursor){ source, TEXT(""), offset,
				size < source->size - offset ? offset + size : source->size,
				sink_to(SINK_MEMORY) };
}

struct cursor cursor_in_memory(struct text bytes)
{
	return (struct cursor){ NULL, bytes, bytes.length, bytes.length, sink_to(SINK_MEMORY) };
}

void cursor_free(struct cursor *cursor)
{
	sink_free(&cursor->buffer);
}

const char *cursor_refill(struct cursor *cursor, uint64_t length)
{
	size_t kept = cursor->pending.length, wanted, count;
	char *start;

	if (length > MOST_TAKEN_BYTES || length - kept > cursor->end - cursor->next)
		return NULL;
	wanted = max_size(length - kept, READ_AHEAD_BYTES);
	wanted = cursor->end - cursor->next < wanted ? cursor->end - cursor->next : wanted;
	if (kept)
		memmove(cursor->buffer.bytes.at, cursor->pending.at, kept);
	cursor->buffer.bytes.count = kept;
	start = sink_reserve(&cursor->buffer, wanted);
	count = cursor->source->read(cursor->source, cursor->next, start, wanted);
	cursor->pending = text_between(start - kept, start + count);
	cursor->next += count;
	if (count < wanted)
		cursor->end = cursor->next;
	return length <= cursor->pending.length ? cursor->pending.at : NULL;
}

static void fail(struct cursor *cursor)
{
	cursor->failed = true;
	cursor->pending = TEXT("");
	cursor->next = cursor->end;
}

void cursor_skip(struct cursor *cursor, uint64_t length)
{
	struct text *pending = &cursor->pending;

	if (length <= pending->length) {
		cursor_pass(cursor, length);
	} else if (length - pending->length <= cursor->end - cursor->next) {
		cursor->next += length - pending->length;
		*pending = TEXT("");
	} else {
		fail(cursor);
	}
}

struct text cursor_take(struct cursor *cursor, uint64_t length)
{
	const char *at = cursor_peek(cursor, length);

	if (!at) {
		fail(cursor);
		return TEXT("");
	}
	cursor_pass(cursor, length);
	return (struct text){ at, length };
}

struct text cursor_string(struct cursor *cursor)
{
	const char *at;

	for (size_t size = 1; size <= LONGEST_STRING && (at = cursor_peek(cursor, size)); size++)
		if (!at[size - 1])
			return text_until_nul(cursor_take(cursor, size));
	fail(cursor);
	return TEXT("");
}

uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	struct text bytes = cursor_take(cursor, size);

	return load_le(bytes.at, bytes.length);
}
