/* --match: which of a store's names a regular expression finds something in. */
#pragma once

#include "base/error.h"
#include "base/names.h"

struct match;

/* Compiles a PCRE2 @pattern. The result may be used by several threads at once. */
int match_compile(struct match **match, const char *pattern, struct error *error);
void match_free(struct match *match);

/* Whether each name in @names matches. The caller frees the array. */
bool *match_names(const struct match *match, const struct names *names);
