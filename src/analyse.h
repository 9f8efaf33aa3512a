/* From a loaded store to a view, and from that to a file. Every subcommand goes this way. */
#pragma once

#include "src/options.h"

/* Seals @store, and summarises the @view that the options select. The caller frees both. */
int analyse(struct view *view, struct store *store, const struct options *options,
	    struct error *error);

/* The same, without the summary. */
int analyse_select(struct view *view, struct store *store, const struct options *options,
		   struct error *error);

/*
 * Writes @view to @path (NULL for standard output), whole or not at all. A writer that draws spans
 * first has the view thinned out as the options ask.
 */
int analyse_write(struct view *view, const struct writer *writer, const char *path,
		  const struct options *options, struct error *error);
