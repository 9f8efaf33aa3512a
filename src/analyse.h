/*
 * From a loaded model to a finished one, and from that to a file. Every subcommand goes this way.
 */
#pragma once

#include "src/options.h"

/* Applies the options' selection to @model and summarises it. */
int analyse(struct model *model, const struct options *options, struct error *error);

/*
 * Writes the analysed @model to @path (NULL for standard output), whole or not at all.
 * A writer that draws spans first has the model thinned out as the options ask.
 */
int analyse_write(struct model *model, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error);
