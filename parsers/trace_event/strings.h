/* The text that a JSON string or value stands for. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

/*
 * Writes the contents of a string to @out, which has room for as many bytes, with escapes decoded
 * and no-break spaces made plain. Returns the end. A backslash that begins no escape stays, and
 * sets @is_irregular.
 */
char *json_decode_to(char *out, struct text contents, bool *is_irregular);

/* Decodes @contents into @arena. If that fails they stay as they are, and the result is false. */
bool json_decode(struct arena *arena, struct text *contents);

/* A value without its spacing, which differs between copies of one trace. */
struct text json_compact(struct arena *arena, struct text value);
