/* Says what an input is, when no parser found a trace in it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Sets @error to what an input beginning with @head seems to be. @refusal: a builder's, or "". */
void diagnose_no_trace(struct text head, const char *refusal, struct error *error);

/* Whether @head is from a tool's recording that gtline cannot report on. */
bool diagnose_is_recording(struct text head);

/* Whether @head is from a file that a tool writes beside its traces, such as its settings. */
bool diagnose_is_companion(struct text head);
