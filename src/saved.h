/* Opens summaries that gtline wrote earlier. */
#pragma once

#include "base/error.h"
#include "base/sink.h"
#include "store/summary_data.h"

/* Whether a file that begins with @head may be a summary. */
bool saved_recognise(struct text head);

/*
 * Each of these two fills in @summary, for saved_free(). It is left empty, with no head, if the
 * summary is damaged or of a later schema, which are failures; or if the file is something else.
 */
int saved_parse(struct summary_data *summary, struct sink *bytes, struct error *error);
int saved_load(struct summary_data *summary, const char *path, struct error *error);
void saved_free(struct summary_data *summary);

/* Only what a batch added under @key to the summary at @path, which is far quicker; or NULL. */
json_t *saved_load_member(const char *path, const char *key);
