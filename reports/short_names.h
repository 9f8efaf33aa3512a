/* Shortens C++ names by their meaning, so that those shown together stay distinct. */
#pragma once

#include "base/names.h"

/* A name of this length is read at a glance, and is shortened only for lack of room. */
#define READABLE_NAME_LENGTH 60
/* In a sentence it has to leave room for the rest. */
#define NAME_LENGTH_IN_PROSE 40

struct short_names;

/*
 * Shortens each of @count @originals that is longer than @room, if it is a C++ name. It may stay
 * longer than that: no word is cut, and different names are never made equal.
 */
struct short_names *short_names_new(const struct names *names, const name_t *originals,
				    size_t count, size_t room);
void short_names_free(struct short_names *short_names);

/* The short form of @original, which was among those given. */
const char *short_name_of(const struct short_names *short_names, name_t original);
