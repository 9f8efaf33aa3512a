/*
 * Keeps a CI runner from obeying text that came from a trace. GitHub's takes a line for a command
 * if it begins with "::" after any blanks, or holds "##["; others have "##vso[" and "##teamcity[".
 *
 * The last character of each is spelled \uNNNN. In JSON, and so in the pages' data, that means the
 * same as before.
 */
#pragma once

#include "base/sink.h"
#include "reports/writer.h"

/* How far the text so far has gone towards a command. */
enum ci_guard {
	GUARD_LINE_START,
	GUARD_PLAIN,
	GUARD_COLON,
	GUARD_HASH,
	GUARD_HASHES,
};

/* Rewrites what @sink has buffered, which follows text that left @guard as it is. */
void ci_guard_apply(enum ci_guard *guard, struct sink *sink);

/* Whether an output of @content is to be guarded; @is_logged if it is standard output or error. */
bool ci_guard_is_needed(enum content content, bool is_logged);
