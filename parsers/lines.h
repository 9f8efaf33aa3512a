/* Text inputs: splits them into clean lines, and offers each line to the line parsers. */
#pragma once

#include "parsers/parser.h"

extern const struct format lines_format;
