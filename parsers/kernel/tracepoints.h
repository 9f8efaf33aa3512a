/* Kernel tracepoints as text, from `perf script`, `trace-cmd report` or tracefs. */
#pragma once

#include "parsers/parser.h"

line_parser_fn tracepoint_parse_line;
