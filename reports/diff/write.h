/* The formats of a diff or a trend. They have the names and extensions of those in writer.h. */
#pragma once

#include <jansson.h>

#include "base/sink.h"
#include "store/table.h"

/* Raised only when a key changes its meaning; added keys leave it alone. */
#define DIFF_SCHEMA 1

struct change_report {
	const char *command;
	const char *headline; /* a line for each paragraph */
	name_t blamed;	      /* a name in the headline that may need shortening, or 0 */
	double threshold_percent;
	json_t *counts; /* an object, whose members the JSON has before the tables */
	json_t *inputs; /* for the page: an array of {title, name, warnings}; or NULL */
	const struct names *names;
	const struct table *tables;
	size_t table_count;
};

/* Text is laid out in @width columns. */
typedef void change_writer_fn(struct sink *out, const struct change_report *report, size_t width);

/* The writer with this name, or NULL. */
change_writer_fn *change_writer_by_name(const char *name);
