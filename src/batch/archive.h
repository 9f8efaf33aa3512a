/* Converts each member of a zip or tar archive as an input of its own. */
#pragma once

#include "src/batch/convert.h"
#include "src/paths.h"

/* @archive describes @file as a whole. The file is read more than once, so it cannot be a pipe. */
void archive_convert(const struct conversion *archive, const struct input_file *file);
