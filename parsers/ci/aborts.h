/* The last words of a program that ends itself: a failed assertion, an uncaught exception. */
#pragma once

#include "parsers/parser.h"

line_parser_fn aborts_parse_line;
