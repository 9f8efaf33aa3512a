/* What a comparison found, in sentences. */
#pragma once

#include "analysis/diff/compare.h"
#include "base/sink.h"

/* A line for each paragraph. The caller frees it. */
char *diff_headline(const struct diff *diff);

/* Writes the @name of a pace, to begin a sentence. */
void put_pace_name(struct sink *out, const struct names *names, name_t name);

/* Writes a sentence on @change, which is counted for each @unit. */
void put_first_cause(struct sink *out, const struct names *names, const struct cause_change *change,
		     enum item_kind unit);
