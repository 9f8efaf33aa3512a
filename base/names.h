/*
 * A pool that keeps each distinct string once, under a small number.
 *
 * All text from a trace enters the store through here, and is made printable on the way in (see
 * text_printable()). So a writer has only its own format's quoting to do.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

/* A string in the pool. Equal strings have equal numbers, and 0 is the empty string. */
typedef uint32_t name_t;

struct names {
	VEC(struct text) texts;
	struct arena arena;
	struct map by_hash;
};

void names_init(struct names *names);
void names_free(struct names *names);

/* Adds @text, whose text_hash() a parser has already worked out on its own thread. */
name_t names_add_hashed(struct names *names, struct text text, uint64_t hash);
name_t names_printf(struct names *names, const char *format, ...) PRINTF_LIKE(2, 3);

static inline name_t names_add(struct names *names, struct text text)
{
	return names_add_hashed(names, text, text_hash(text));
}

/* The string. It ends in NUL, and stays where it is until names_free(). */
static inline struct text names_text(const struct names *names, name_t name)
{
	return names->texts.at[name];
}

static inline const char *names_string(const struct names *names, name_t name)
{
	return names->texts.at[name].at;
}

/* Array indexes by name. Names are small numbers, so it needs no hashing. A zeroed one is empty. */
typedef VEC(uint32_t) name_map;

/* Where the value for @name is kept, until the next such call. It is NONE at first. */
static inline uint32_t *name_map_put(name_map *map, name_t name)
{
	while (map->count <= name)
		*vec_push(map) = NONE;
	return &map->at[name];
}
