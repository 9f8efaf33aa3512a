/* What gtline says when an allocation fails: how far it got, and what to do. */
#pragma once

#include "base/util.h"

/* Notes that @path has been read up to @position; or, with NULL, that all the inputs have. */
void out_of_memory_note_reading(const char *path, int64_t position);

/* Says so, and exits. Any thread may call it. */
void out_of_memory(void) __attribute__((noreturn));
