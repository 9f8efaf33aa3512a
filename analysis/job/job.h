/* A job's steps, collectives, ranks and verdict, from the outlines of its ranks. */
#pragma once

#include "analysis/job/outline.h"

/* Fills in the outline of the job's input number @input, with its names in @names, if it can. */
typedef bool outline_source_fn(size_t input, struct names *names, struct outline *outline,
			       void *data);

struct job {
	struct store store;
	struct view view; /* whose tables are the result */
};

/*
 * Makes @job of @count inputs. It holds whole outlines only of the ranks on its critical path, and
 * of those that a straggler is compared with, so @fetch is asked for these a second time. @match is
 * the pass that matches collectives. Returns false, with nothing to free, if it gets no outline.
 */
bool job_summarise(struct job *job, size_t count, outline_source_fn *fetch, void *data,
		   store_pass_fn *match);
void job_free(struct job *job);
