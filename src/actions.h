/*
 * A GitHub Actions download holds each job's log twice: whole as N_JOB.txt, and in pieces as
 * JOB/N_STEP.txt. This decides which of the two is read, for every command.
 */
#pragma once

#include "base/map.h"
#include "src/paths.h"

/* For each of @files, whether it is a step that its job's file repeats. The caller frees it. */
bool *actions_find_repeats(const input_files *files);

enum member_state {
	MEMBER_WAITING, /* it may be a step of a job whose file is still to be read */
	MEMBER_TAKEN,
	MEMBER_GAVE_TRACE,
	MEMBER_GAVE_NONE,
	MEMBER_REPEAT,
};

struct download_member {
	char *path;
	enum member_state state;
	bool stands_in; /* it is a step, and is read because its job's file gave no trace */
};

/*
 * The members of an archive, which can only be read in order. So steps wait for a later walk, when
 * it is known what their job's file gave. A pipe has only one walk; there, steps count in place of
 * their job's file if they come first.
 */
struct download {
	bool can_walk_again;
	bool was_walked;
	bool took_any; /* in this walk */
	VEC(struct download_member) members;
	struct map jobs;	 /* their positions, by the folder of their steps */
	struct map read_folders; /* those with a step that gave a trace */
};

/* Whether the member at @position is to be read now. If so, follow with download_note(). */
bool download_take(struct download *download, size_t position, const char *path);
void download_note(struct download *download, size_t position, bool gave_trace);

/* Ends a walk. Returns whether members are left for another. */
bool download_end_walk(struct download *download);
void download_free(struct download *download);
