/*
 * The interface between the reader and the parsers.
 *
 * An input is cut into chunks, which are parsed on several threads at once and in any order. A
 * parser turns bytes into events for a builder. It infers nothing, and what it keeps is in the
 * chunk: memos that end with it, and `state` for the next. So the events do not depend on the
 * thread.
 */
#pragma once

#include "base/arena.h"
#include "timelines/builder.h"

/* How many bytes may be read past the end of a chunk. They hold newlines. */
#define CHUNK_PADDING 64
/* How much of an input recognise() is shown. A NUL follows it. */
#define HEAD_BYTES ((size_t)64 << 10)

struct parse_options {
	struct log_pattern *log_pattern; /* from --log-pattern, or NULL */
};

/* Neighbouring events for the same builder. */
struct event_run {
	const struct builder *builder;
	size_t count;
};

/* What one line parser remembers from line to line of a chunk. */
struct memo {
	const void *owner;
	void *state;
	struct memo *next;
};

struct chunk {
	char *bytes; /* a parser may rewrite them, if parsing them again gives the same events */
	size_t length;
	bool first;
	bool last;
	/*
	 * For what a parser must carry from one chunk to the next. Chunks are parsed on the guess
	 * that it is 0. If the chunk before left anything else here, or left bytes unparsed, this
	 * one is parsed again with that state, and with those bytes in front.
	 */
	uint64_t state;
	const struct parse_options *options;
	VEC(uint64_t) events;
	VEC(struct event_run) runs;
	struct arena arena; /* for whatever events point to that is not among the bytes */
	/* For line parsers. */
	uint32_t lines_passed; /* how many newlines of the chunk come before the current line */
	struct memo *memos;
};

/* Appends an event for @builder, and returns it for the caller to fill in. */
static inline void *chunk_emit(struct chunk *chunk, const struct builder *builder)
{
	size_t words = builder->event_size / sizeof(uint64_t);

	if (!chunk->runs.count || vec_last(&chunk->runs)->builder != builder)
		*vec_push(&chunk->runs) = (struct event_run){ builder, 0 };
	vec_last(&chunk->runs)->count++;
	vec_reserve(&chunk->events, words);
	chunk->events.count += words;
	return chunk->events.at + chunk->events.count - words;
}

/* A format that takes up a whole input. */
struct format {
	bool (*recognise)(struct text head);
	/* Why it cannot be read and what to do instead. Such a format needs no more members. */
	const char *refusal;
	/* The length of the longest part of @bytes that probably ends between records, or 0. */
	size_t (*cut)(struct text bytes);
	/* In place of cut(), for a file whose records must first be found and put in order. */
	const struct binary_reader *binary;
	/* Emits the chunk's events. Returns how many bytes it used: all of them if chunk->last. */
	size_t (*parse)(struct chunk *chunk);
};

/*
 * A format made of lines, which may be mixed with anything else. It is given each line that is not
 * blank, without the line's ending, colour codes and CI prefixes; a blank or a newline follows it.
 * Returns whether the line was its own. No line may belong to two formats, and since most lines
 * are another's, saying no must be quick.
 */
typedef bool line_parser_fn(struct chunk *chunk, struct text line);

/*
 * What other programs put around lines of any format, such as the stamps of a CI system. Lines come
 * in order, and are not blank.
 */
struct wrapper {
	/* Returns the state for the other members, in the chunk's arena. */
	void *(*begin)(struct chunk *chunk);
	/* What is left of @line for the line parsers, which may be nothing. */
	struct text (*unwrap)(void *state, struct text line);
	/* Takes the unwrapped lines that no parser did. */
	void (*take_other)(void *state, struct text line);
	void (*end)(void *state);
};

/* @size bytes that last until the end of the chunk, and are zero when @owner first asks. */
static inline void *chunk_memo(struct chunk *chunk, const void *owner, size_t size)
{
	struct memo *memo = chunk->memos;

	while (memo && memo->owner != owner)
		memo = memo->next;
	if (!memo) {
		memo = arena_object(&chunk->arena, sizeof(*memo));
		*memo = (struct memo){ owner, memset(arena_object(&chunk->arena, size), 0, size),
				       chunk->memos };
		chunk->memos = memo;
	}
	return memo->state;
}

/* The format of an input that begins with @head. Anything unknown is taken for lines of text. */
const struct format *format_recognise(struct text head);

extern line_parser_fn *const line_parsers[];
extern const size_t line_parser_count;
extern const struct wrapper *const line_wrapper;
