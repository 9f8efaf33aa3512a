/* What diff and trend share: each operand is one run, as a trace or as a saved summary. */
#pragma once

#include "analysis/diff/profile.h"
#include "reports/diff/write.h"
#include "src/options.h"
#include "src/paths.h"

struct operands {
	const struct options *options;
	input_files *files; /* by operand */
	char **names;	    /* by operand, for reports that are sent around: never absolute paths */
};

/* These return an enum exit_status, having said what went wrong. */

/* Lists the operands' files and checks the outputs. operands_free() is due even if it fails. */
int operands_open(struct operands *runs, const struct options *options, const char *command);
void operands_free(struct operands *runs);

/* Reads operand @index. Nothing but its @profile stays in memory. */
int operands_read(const struct operands *runs, size_t index, struct profile *profile,
		  struct names *names);

/* Writes @report to @path, or to standard output if that is NULL. */
int operands_write(const struct operands *runs, const struct change_report *report,
		   const char *path);

/* How many outputs there are, and the path of each. */
size_t operands_output_count(const struct operands *runs);
const char *operands_output(const struct operands *runs, size_t index);

/* The name of the format in which @path is written, or "". */
const char *operands_format(const struct operands *runs, const char *path);

/* Damage in every run is no change, and so in no table, but it bears on all of them. */
void operands_say_warnings(const struct operands *runs, size_t index, const struct profile *profile,
			   const struct names *names);
