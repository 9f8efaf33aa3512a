/* Jobs of many ranks: what `batch` keeps of each rank, and how `index` puts them together. */
#pragma once

#include "analysis/job/job.h"
#include "reports/index/jobs.h"

struct jobs {
	VEC(struct job *) all;
	job_vec views;
};

/* If @view shows one rank, adds its outline to its summary: to @head, and to what is @written. */
void jobs_add_outline(const struct view *view, json_t *head, struct sink *written);

/* Notes in @row, for jobs_gather(), if a summary's @head has an outline. */
void jobs_note_outline(json_t *row, const json_t *head, const char *summary_path);

/*
 * Adds to @jobs and to @index each job among its inputs, from their summaries in @folder. Says what
 * could not be read, and returns an enum exit_status.
 */
int jobs_gather(struct jobs *jobs, json_t *index, const char *folder);
void jobs_free(struct jobs *jobs);
