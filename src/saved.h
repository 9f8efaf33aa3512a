/* Opens summaries that gtline wrote earlier. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* Whether a file that begins with @head may be a summary. */
bool saved_recognise(struct text head);

/* The JSON in @bytes, or NULL if it is damaged or of a later schema. */
json_t *saved_parse(struct text bytes, struct error *error);

/* Sets *@summary from the file at @path; to NULL if that is something else, or on failure. */
int saved_load(const char *path, json_t **summary, struct error *error);

/* Only what a batch added under @key to the summary at @path, which is far quicker; or NULL. */
json_t *saved_load_member(const char *path, const char *key);
