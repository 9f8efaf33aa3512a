/* A run's profile from its summary. */
#pragma once

#include "analysis/diff/profile.h"
#include "store/summary_data.h"

void profile_read(struct profile *profile, struct names *names, const struct summary_data *summary);
