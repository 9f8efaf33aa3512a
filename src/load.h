/* Reads files into a store. */
#pragma once

#include "src/paths.h"
#include "src/reader.h"

/* Opens @file and visits its streams, as input_walk() does. An error does not name the file. */
int load_walk(const struct input_file *file, input_visit_fn *visit, void *data,
	      struct error *error);

/*
 * Reads all of @files into @store. A file that was named must hold a trace. Others, in folders and
 * archives, are skipped with a finding, as long as something holds one. So are the steps of an
 * Actions download that repeat their job's file. The parts of one recording may be in any order.
 */
enum read_result load_files(struct store *store, const input_files *files,
			    const struct read_options *options, struct error *error);
