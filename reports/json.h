/* The summary as JSON. */
#pragma once

#include <jansson.h>

#include "base/sink.h"
#include "store/summary_data.h"
#include "store/view.h"

/* Raised only when a key changes its meaning; added keys leave it alone. */
#define SUMMARY_SCHEMA 1

/* The summary of a summarised view, whose tables it shares. The caller releases its head. */
struct summary_data summary_data_of(const struct view *view);

/* Writes @json with jansson's @flags. Real numbers get 15 significant digits. */
void sink_json(struct sink *out, const json_t *json, size_t flags);

/* Writes a name from a pool as a string. Those hold no control characters, and are valid UTF-8. */
void sink_json_name(struct sink *out, struct text text);

/* Copies @json with each "<" escaped, so that it cannot end the script element that holds it. */
void sink_json_in_script(struct sink *out, struct text json);

/* Writes @row as an object without its closing brace. @flags is 0 or JSON_COMPACT. */
void sink_json_open_row(struct sink *out, const struct names *names, const struct table_kind *kind,
			const union cell *row, size_t flags);

/* Writes an array of objects, one to a line, or one object if the table's kind says so. */
void sink_json_table(struct sink *out, const struct names *names, const struct table *table);

/* Writes the summary without its closing brace, so that more keys can follow. */
void sink_open_summary(struct sink *out, const struct view *view);
