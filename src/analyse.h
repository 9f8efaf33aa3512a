/*
 * From a loaded store to a finished one, and from that to a file. Every subcommand goes this way.
 */
#pragma once

#include "src/options.h"

/* Applies the options' selection to @store and summarises it. */
int analyse(struct store *store, const struct options *options, struct error *error);

/*
 * Writes the analysed @store to @path (NULL for standard output), whole or not at all.
 * A writer that draws spans first has the store thinned out as the options ask.
 */
int analyse_write(struct store *store, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error);
