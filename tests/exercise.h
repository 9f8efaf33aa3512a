/* Puts any bytes through all of gtline. The fuzzer and the damage test share this. */
#pragma once

#include "src/reader.h"

/*
 * Reads @bytes in chunks of @chunk_bytes and, if they hold a trace, writes it in every format.
 * Aborts if the store is unsound, a figure is impossible, or a failure has no message.
 */
enum read_result exercise(struct text bytes, size_t chunk_bytes, bool raw);

/* What is wrong with a summarised @view or its store, or NULL. */
const char *view_flaw(const struct view *view);
