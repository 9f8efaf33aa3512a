/*
 * Turns the text of a call's arguments into typed ones. Programs repeat their calls, so each
 * distinct text is read once and its calls share the list. A parser, which sees one chunk, could
 * not do that.
 */
#pragma once

#include "timelines/loader/events.h"

/* What the calls with one text for their arguments share. A handle of 0 is none. */
struct arguments {
	uint64_t subject; /* the first */
	uint64_t object;  /* the one that the call's row in the API table names */
	uint64_t signal;  /* the event or fence that its work signals */
	uint64_t size;
	name_t kernel;	  /* the name of the one that it makes, or that it failed to launch */
	name_t wait_list; /* the events that it waits for, as text */
	uint32_t list;	  /* all of them, in the store */
};

/* A named place among a call's arguments. Each remembers the next, which spares looking that up. */
struct parameter {
	struct text spelling;		  /* as in the log, with the equals sign */
	name_t name;			  /* "desc.flags" for a struct's member */
	uint32_t keys[ARGUMENT_TEXT + 1]; /* by type; NONE until needed */
	uint32_t next;			  /* the one that last followed it, or NONE */
	uint8_t use;			  /* enum parameter_use */
};

/* Zeroed, it is empty. */
struct argument_cache {
	VEC(struct arguments) lists;
	struct map list_by_text;
	VEC(struct parameter) parameters;
	/* Keyed by the parameter before and a spelling, or by NONE and a call's name. */
	struct map parameter_by_name;
};

/* The place in cache.lists of the arguments that @event gives for @call, whose API row is @api. */
uint32_t arguments_read(struct argument_cache *cache, struct store *store,
			const struct loader_event *event, name_t call, uint8_t api);

void argument_cache_free(struct argument_cache *cache);
