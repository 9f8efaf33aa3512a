/*
 * The binary captures of perf and trace-cmd. Only those tools can read them, and only from a file,
 * so as formats they are refusals that say what to run.
 */
#pragma once

#include "parsers/parser.h"

/* How much of a file it takes to recognise either. */
#define CAPTURE_MAGIC_BYTES 10

extern const struct format perf_data_format;
extern const struct format trace_dat_format;
