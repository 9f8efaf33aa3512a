/*
 * What earlier batches left in the folder, and which of it an input is.
 *
 * A run is one log. An input is a run that the folder has if it lies at that run's place and
 * begins with that run's bytes; otherwise it is a new run, and the old one stays. Only a place's
 * latest run is compared, as a flaky test without timestamps may give the bytes of an earlier
 * night again.
 *
 * A marker is the note of an archive, or of an input that could not be read. It is no run, and
 * lasts only until its place is read again.
 */
#pragma once

#include <pthread.h>

#include "src/batch/digest.h"
#include "src/batch/place.h"

struct history {
	json_t *notes;	 /* by stem; each with its stem under "stem" */
	json_t *runs;	 /* the note of the latest run at each place key */
	json_t *markers; /* by place key */
	json_t *names;	 /* the note that first had each path */

	pthread_mutex_t lock; /* over the rest */
	json_t *claimed;      /* the stems that this batch's inputs have turned out to be */
};

/* Takes over @notes, an object from stems to the notes of their summaries. */
void history_init(struct history *history, json_t *notes);
void history_free(struct history *history);

/* Each returns a note, or NULL. */
const json_t *history_latest_run(const struct history *history, const struct place *place);
const json_t *history_marker(const struct history *history, const struct place *place);

/* Whether an input at another place than @place has been listed as @name. */
bool history_name_is_taken(const struct history *history, const char *name,
			   const struct place *place);

/* Whether no other input of this batch has turned out to be the run under @stem. */
bool history_claim(struct history *history, const char *stem);

/* Claims a stem that nothing has yet. The same inputs get the same ones, in any shard. */
struct stem history_new_stem(struct history *history, const char *name, const struct place *place,
			     struct checksum checksum);

/* The checksum in @note, which may be NULL; its bytes are negative if there is none. */
struct checksum note_checksum(const json_t *note);
void note_set_checksum(json_t *note, struct checksum checksum);

/* Which run at its place @note is, counting from 1; 0 for NULL. */
int64_t note_run_number(const json_t *note);
