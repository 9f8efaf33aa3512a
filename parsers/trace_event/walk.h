/* A pass over one chunk of a stream that holds trace-event JSON, and perhaps text around it. */
#pragma once

#include "parsers/trace_event/record.h"

enum place {
	PLACE_ARRAY,	/* between records */
	PLACE_DAMAGE,	/* in the remains of a record */
	PLACE_TEXT,	/* before or after a trace */
	PLACE_ENVELOPE, /* among the other members of a trace, whose objects are no events */
	PLACE_SYSTEM,	/* in the string of systemTraceEvents */
};

struct walk {
	struct chunk *chunk;
	struct scan scan;
	const char *at;	     /* all before this has been dealt with */
	const char *counted; /* the newlines before this are in chunk->lines_passed */
	enum place place;
	unsigned int depth; /* of the braces that are open in an envelope, its own included */
	bool stalled;	    /* the next step needs bytes that are not here */
	uint64_t lines_state;
	struct text lines; /* not yet handed to their parsers */
};

void walk_emit(struct walk *walk, const struct trace_record *record);

static inline void walk_note(struct walk *walk, enum record_kind kind)
{
	walk_emit(walk, &(struct trace_record){ .kind = kind });
}

/*
 * Hands the parsers of lines a copy of the text at @place: @length bytes, with room for
 * CHUNK_PADDING more.
 */
void walk_parse_lines(struct walk *walk, const char *place, char *bytes, size_t length);

/* One step in PLACE_ENVELOPE, and one in PLACE_SYSTEM. */
void envelope_step(struct walk *walk);
void envelope_step_system(struct walk *walk);
