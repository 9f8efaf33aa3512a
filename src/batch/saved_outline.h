/* A rank's outline as JSON, which a batch keeps in the rank's summary. */
#pragma once

#include <jansson.h>

#include "analysis/job/outline.h"

#define OUTLINE_KEY "outline"

json_t *outline_to_json(const struct outline *outline, const struct names *names);

/* Only what outline_read_facts() needs of @json, or NULL if that is no outline of this release. */
json_t *outline_head(const json_t *json);

/* Each returns false if @json is damaged. There is then nothing to free. */
bool outline_read_facts(const json_t *json, struct outline_facts *facts);
bool outline_read(const json_t *json, struct names *names, struct outline *outline);
