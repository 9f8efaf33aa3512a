/* The lines of the Level Zero loader, and those that Unified Runtime writes to the same stream. */
#pragma once

#include "parsers/parser.h"
#include "timelines/loader/events.h"

line_parser_fn loader_parse_line;

/* Quicker than text_find() in a short line, if the first byte of @sign is a rare one. */
static inline const char *find_sign(struct text text, struct text sign)
{
	for (const char *at; (at = memchr(text.at, *sign.at, text.length));) {
		text = text_between(at, text_end(text));
		if ((sign.length == 1 || at[1] == sign.at[1]) && text_starts_with(text, sign))
			return at;
		text = text_between(at + 1, text_end(text));
	}
	return NULL;
}

/* Appends an event with no prefix, and returns it for the caller to fill in the rest. */
static inline struct loader_event *loader_emit(struct chunk *chunk, enum loader_event_kind kind,
					       struct text name, struct text detail)
{
	struct loader_event *event = chunk_emit(chunk, &loader_builder);

	*event = (struct loader_event){
		NO_PREFIX,   name, detail, .arguments = TEXT(""), .line = chunk->lines_passed + 1,
		.kind = kind
	};
	return event;
}
