/* The lines of the Level Zero loader, and those that Unified Runtime writes to the same stream. */
#pragma once

#include "parsers/parser.h"
#include "timelines/loader/events.h"

line_parser_fn loader_parse_line;

/* Appends an event with no prefix, and returns it for the caller to fill in the rest. */
static inline struct loader_event *loader_emit(struct chunk *chunk, enum loader_event_kind kind,
					       struct text name, struct text detail)
{
	struct loader_event *event = chunk_emit(chunk, &loader_builder);

	*event = (struct loader_event){ NO_PREFIX, name, detail, .kind = kind };
	return event;
}
