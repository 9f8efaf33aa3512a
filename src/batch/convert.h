/* Turns one input of a batch into a report and a summary, or finds that this was done before. */
#pragma once

#include <pthread.h>

#include "src/batch/plan.h"

/* What the threads of a batch share. */
struct batch {
	const char *folder;
	struct options options; /* with the viewer's URL, and the threads that one file may use */
	size_t file_count;
	uint64_t plan_hash;
	struct history history;
	struct legacy legacy;

	pthread_mutex_t lock; /* over the rest */
	json_t *rows;	      /* for the index, under the paths of their summaries in the folder */
	size_t files_done;
	size_t unchanged;
	size_t repeated_steps;
	bool failed;  /* an input could not be read */
	bool stopped; /* an output could not be written, so the rest need not be tried */
};

enum outcome {
	OUTCOME_OK,
	OUTCOME_EMPTY,
	OUTCOME_FAILED,
};

/* One input: a file, or a member of an archive. */
struct conversion {
	struct batch *batch;
	const char *name;
	struct place place;
	time_t modified;
	const char *stamp; /* by which a rerun knows it for unchanged; or NULL */
	unsigned int threads;
	bool only_if_trace; /* leave it out of the index if it is empty */
};

/* Sets *@stem to where it was stored, or to an empty one if it was left out. */
enum outcome convert_stream(const struct conversion *conversion, struct input *input,
			    struct stem *stem);

/* Lists an input that could not be opened, with the reason. Unless @lasting, in this run only. */
struct stem convert_failure(const struct conversion *conversion, const char *message, bool lasting);

/* Notes that all of an archive was converted. Takes over @members, an array of their stems. */
void convert_finish_archive(const struct conversion *archive, json_t *members);

/* Lists a file as an earlier batch left it, if its stamp is the same; or removes its marker. */
bool convert_reuse(const struct conversion *conversion);

bool batch_is_stopped(struct batch *batch);

/* Counts @files more as done, and shows how far the batch is. */
void batch_progress(struct batch *batch, size_t files, size_t repeated_steps);
