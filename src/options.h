/* The command line. */
#pragma once

#include "reports/writer.h"
#include "src/gate.h"
#include "src/reader.h"
#include "store/seal.h"
#include "store/select.h"

enum command {
	COMMAND_REPORT,
	COMMAND_BATCH,
	COMMAND_INDEX,
	COMMAND_DIFF,
	COMMAND_TREND,
	COMMAND_QUERY,
	COMMAND_RECORD,
};

struct options {
	enum command command;
	char **operands;
	size_t operand_count;
	VEC(const char *) outputs;
	const char *format; /* or NULL */
	bool quiet;
	bool passive; /* record: add no probe, and do not poll */
	bool help;
	bool version;
	struct read_options read;
	struct seal_options seal;
	struct selection selection;
	struct report_options report;
	unsigned int hidden_phases; /* a bit for each enum phase */
	size_t max_works;	    /* 0 for no limit */
	const char *match;	    /* or NULL */
	struct gate gate;
	double threshold_percent; /* or NAN */
	uint64_t fingerprint;	  /* of the options given that change what a report holds */
	unsigned int shard;	  /* from 1 to shard_count */
	unsigned int shard_count;
	const char *log_pattern; /* or NULL */
};

/* Fills in @options from the arguments after the subcommand's name, which is argv[0]. */
int options_parse(struct options *options, enum command command, int argc, char **argv,
		  struct error *error);
void options_free(struct options *options);

/* The first argument that is neither an option nor an option's value, or NULL. */
const char *options_first_operand(int argc, char **argv);
