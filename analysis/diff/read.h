/* A run's profile from its summary. A view and its saved JSON give the same one. */
#pragma once

#include <jansson.h>

#include "analysis/diff/profile.h"

void profile_read_view(struct profile *profile, struct names *names, const struct view *view);
void profile_read_saved(struct profile *profile, struct names *names, const json_t *summary);
