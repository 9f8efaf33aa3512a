/* The texts that explain the command. */
#pragma once

#include <stdio.h>

void help_usage(FILE *out);
void help_full(FILE *out);
/* How to get a trace, for someone whose input held none. */
void help_capturing(FILE *out);
