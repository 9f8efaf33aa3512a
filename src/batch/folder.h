/*
 * The folder that a batch writes. Users keep these, so every later release must read this layout:
 *
 *   index.html, index.json    made from the summaries, and never read back
 *   reports/STEM.html         a run's report
 *   reports/STEM.json         its summary, with a note under "batch"; or that note alone
 *   reports/viewer-HASH.js    the code that the reports share
 *
 * docs/batch.md describes the note.
 */
#pragma once

#include "base/error.h"
#include "store/summary_data.h"

/* Raised only when an older release would misread the folder. */
#define FOLDER_LAYOUT 1
#define REPORTS_FOLDER "reports"

/* A file name without an extension. It is safe in a path, a URL and a shell, on any system. */
struct stem {
	char text[80];
};

/* The stem for what is called @name, and is told from all else by @identity. */
struct stem stem_of(const char *name, struct text identity);

/* Whether @path is a file that a batch wrote, in whatever folder. */
bool folder_owns(const char *path);

/* Makes @folder and what it needs, with any parents. */
int folder_create(const char *folder, struct error *error);

/* The path of a file among the reports. The caller frees it. */
char *folder_path(const char *folder, const char *stem, const char *extension);
bool folder_has(const char *folder, const char *stem, const char *extension);

/* Writes STEM.json from @note and what sink_open_summary() wrote, which may be nothing. */
int folder_store(const char *folder, const char *stem, struct text open_summary, const json_t *note,
		 struct error *error);

/* Reads STEM.json, for saved_free(). It has no head if it is missing or damaged. */
struct summary_data folder_load(const char *folder, const char *stem);

/* An object from each stem to its note. What cannot be read is left out. */
json_t *folder_load_notes(const char *folder);

/* Removes STEM.json. */
void folder_remove(const char *folder, const char *stem);
