/* The same thing in two runs, though its name holds an address, an id or a launch shape. */
#pragma once

#include "analysis/diff/profile.h"

/* @name with "0x*" for each address. */
name_t without_addresses(struct names *names, const char *name);

/* @name with "N" for each number that is a word of its own, as a thread's id is. */
name_t without_numbers(struct names *names, const char *name);

/* Whether @number is a word of @name. A process that has no name is called by its pid. */
bool has_number(const char *name, int64_t number);

/* Adds the kernels of @profile to @kernels, which is for kernel_of(). */
void list_kernels(struct map *kernels, const struct names *names, const struct profile *profile);

/* The kernel of which @command is one launch shape, or 0. */
name_t kernel_of(const struct map *kernels, const struct names *names, name_t command);

/* Keeps the engines by device if both runs name the same devices, and otherwise by their names. */
void match_engines(struct profile *before, struct profile *after);

/*
 * Leaves in each kernel only the launch shapes that the other run lacks, and only if each run has
 * some. Those commands become `is_reshaped`.
 */
void match_shapes(struct profile *before, struct profile *after, const struct names *names);
