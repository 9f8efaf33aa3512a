/* Says what an input is, when no parser found a trace in it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Sets @error to what the input that begins with @head seems to be. @refusal is a builder's, or "".
 */
void diagnose_no_trace(struct text head, const char *refusal, struct error *error);

/* Whether @head is from a tool's recording that gtline cannot report on. */
bool diagnose_is_recording(struct text head);

/* Whether @head is from a file that a tool writes beside its traces, such as its settings. */
bool diagnose_is_companion(struct text head);
