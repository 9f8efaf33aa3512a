/*
 * A GitHub Actions download holds each job's log twice: whole as N_JOB.txt, and in pieces as
 * JOB/N_STEP.txt. This tells the pieces from the wholes, by their paths.
 */
#pragma once

#include "base/map.h"

/* The job files among some paths. A zeroed one has none. */
struct jobs {
	struct map by_folder;
	struct map read_folders; /* those with a step that has been read */
};

/* Notes that @path has the number @index, if it is named like a job's file. */
void jobs_add(struct jobs *jobs, const char *path, uint32_t index);
void jobs_free(struct jobs *jobs);

/* Whether @path is named like a step's file. So is a job's file that lies in a folder. */
bool is_named_like_step(const char *path);

/* The number of the job file that @path is a step of, or NONE. */
uint32_t job_of_step(const struct jobs *jobs, const char *path);

/* Whether the job's file at @job_path is large enough to hold the step's. Both are on disk. */
bool job_can_hold(const char *job_path, const char *step_path);

/* For a stream, in which a job's file may come too late: notes that @path gave a trace. */
void jobs_note_read(struct jobs *jobs, const char *path);
/* Whether @path is the file of a job of which a step was noted so. */
bool job_was_read_in_steps(const struct jobs *jobs, const char *path);
