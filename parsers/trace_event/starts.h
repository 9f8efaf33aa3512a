/*
 * Most records start as an earlier one of their chunk did: with the same phase, track and name. So
 * what the scan made of the members that two records share is kept, and a third goes on from there.
 */
#pragma once

#include "parsers/trace_event/draft.h"

#define KNOWN_START_BITS 6
#define HASHED_BYTES CHUNK_PADDING
#define LONGEST_START 512

struct known_start {
	uint64_t hash;	  /* of its first HASHED_BYTES */
	struct text text; /* from the brace to a comma; empty until two records have shared one */
	struct draft draft;
	struct trace_record record;
};

struct known_starts {
	struct known_start by_hash[1 << KNOWN_START_BITS];
};

struct start_lookup {
	const struct known_start *from; /* what is known of the record up to @resume */
	const char *resume;		/* its brace, or a comma */
	struct known_start *slot;	/* that is to learn the members of @shared */
	struct text shared;
};

/* How many bytes are the same from @a on as from @b on, which both lie before @end. */
static inline size_t shared_length(const char *a, const char *b, const char *end)
{
	size_t most = min_size(LONGEST_START, min_size(end - a, end - b)), length = 0;

	while (length < most && a[length] == b[length])
		length++;
	return length;
}

/* For scanning all of the record that opens at @brace. */
static inline struct start_lookup start_unknown(const char *brace)
{
	static const struct known_start blank = { .record = { .name.text.at = "",
							      .pid.at = "",
							      .tid.at = "",
							      .arguments = &no_arguments } };

	return (struct start_lookup){ &blank, brace, NULL, { brace, 0 } };
}

static inline struct start_lookup start_look_up(const struct scan *scan, const char *brace)
{
	struct start_lookup start = start_unknown(brace);
	uint64_t hash = quick_hash(brace, HASHED_BYTES);
	struct known_start *slot = &scan->starts->by_hash[hash >> (64 - KNOWN_START_BITS)];

	if (starts_as_earlier(text_between(brace, scan->end), slot->text))
		return (struct start_lookup){ slot, brace + slot->text.length - 1, NULL,
					      start.shared };
	if (slot->hash != hash || !slot->text.at) {
		slot->hash = hash;
		slot->text = start.shared;
		return start;
	}
	start.slot = slot;
	start.shared.length = shared_length(brace, slot->text.at, scan->end);
	return start;
}

/* Notes what @draft holds once the scan has reached @comma, if the earlier record has that too. */
static inline void start_learn(struct start_lookup start, const char *comma,
			       const struct draft *draft)
{
	if (start.slot && comma < text_end(start.shared))
		*start.slot = (struct known_start){ start.slot->hash,
						    text_between(start.shared.at, comma + 1),
						    *draft, *draft->record };
}
