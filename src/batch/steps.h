/*
 * A GitHub Actions download holds each job's log twice: whole as N_JOB.txt, and in pieces as
 * JOB/N_STEP.txt. This tells the pieces from the wholes, by their paths.
 */
#pragma once

#include "base/map.h"

/* The job files among some paths. A zeroed one has none. */
struct jobs {
	struct map by_folder;
};

/* Notes that @path has the number @index, if it is named like a job's file. */
void jobs_add(struct jobs *jobs, const char *path, uint32_t index);
void jobs_free(struct jobs *jobs);

/* Whether @path is named like a step's file. So is a job's file that lies in a folder. */
bool is_named_like_step(const char *path);

/* The number of the job file that @path is a step of, or NONE. */
uint32_t job_of_step(const struct jobs *jobs, const char *path);
