/*
 * Knows a log again that 0.1.0 converted, so that it is not counted a second time. That release
 * kept no checksum. Where the evidence falls short the log is a new run, since that loses nothing.
 */
#pragma once

#include "src/batch/history.h"

struct legacy {
	const char *folder;
	uint64_t fingerprint; /* of the options */
	json_t *viewers;      /* the file names of those in the folder */
};

void legacy_init(struct legacy *legacy, const char *folder, uint64_t fingerprint);
void legacy_free(struct legacy *legacy);

/* If 0.1.0 converted the file as it is now, from whatever working folder, says so in @place. */
void legacy_locate(const struct legacy *legacy, const struct history *history, struct place *place,
		   const char *real_path, const struct stat *file);

/* Whether a log, with this @head of its summary, is a copy of the run under @stem, or grew. */
bool legacy_has_run(const struct legacy *legacy, const char *stem, const json_t *head,
		    time_t modified);
