/*
 * The order of each thread's calls, kept in the summary so that two runs can be compared.
 *
 * A step is a call's name, with "=RESULT" if it failed or "=never-returned". Polls that follow each
 * other count once.
 *
 * Programs loop, so the text is short: its words are steps, or "LENGTH<DISTANCE" for a copy of
 * LENGTH steps from DISTANCE steps back. "a b 5<2" stands for a b a b a b a.
 */
#pragma once

#include "store/view.h"

/* How much text a summary may hold. Threads that do not fit in their share are marked as cut. */
#define SEQUENCE_BUDGET_BYTES ((size_t)256 << 10)
/* How many steps one run may have in all. */
#define MAX_SEQUENCE_STEPS ((size_t)1 << 27)

typedef VEC(name_t) step_vec;

/* Adds the table `call_sequences`, if a source shows every call. */
analysis_fn sequences_summarise;

/* Lifts the budget, for a summary that will not be stored. */
void sequences_keep_whole(struct store *store);

/* Appends the steps in @text, up to @most in all. Returns false if it is malformed or has more. */
bool sequence_expand(step_vec *steps, struct names *names, const char *text, size_t most);
