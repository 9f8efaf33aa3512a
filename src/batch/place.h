/* Where an input lies, in terms that outlast a change of the working folder, and a move. */
#pragma once

#include <sys/stat.h>

#include "src/batch/folder.h"

/* In the order in which they are trusted. */
enum place_key {
	PLACE_INODE,	   /* holds when the file is renamed, as logs are when they are rotated */
	PLACE_REAL_PATH,   /* holds when the batch's folder moves */
	PLACE_FROM_FOLDER, /* the path from the batch's folder: holds when both are copied */
	PLACE_KEY_COUNT
};

struct place {
	/* Hashes, since a folder is passed around and must not tell the paths of a machine. */
	struct {
		char text[17];
	} keys[PLACE_KEY_COUNT];
	/* Made from the path from the working folder. 0.1.0 kept the place's one run under it. */
	struct stem stem;
	bool is_as_in_legacy_run; /* the file has not changed since 0.1.0 stored that run */
};

/* Both paths are resolved. @status is NULL for a pipe. */
struct place place_of_file(const char *real_path, const char *real_folder,
			   const struct stat *status, struct stem stem);

/* Of the member at @path in @archive, after @repeats others with that path. */
struct place place_of_member(const struct place *archive, const char *archive_name,
			     const char *path, uint32_t repeats);

/* The keys, as a note has them. */
json_t *place_to_json(const struct place *place);
