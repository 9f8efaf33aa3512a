#include "src/batch/convert.h"

#include "base/units.h"
#include "reports/index/index.h"
#include "reports/json.h"
#include "reports/saved.h"
#include "src/analyse.h"
#include "src/terminal.h"

static const char *const outcome_names[] = { "ok", "empty", "failed" };

bool batch_is_stopped(struct batch *batch)
{
	bool stopped;

	pthread_mutex_lock(&batch->lock);
	stopped = batch->stopped;
	pthread_mutex_unlock(&batch->lock);
	return stopped;
}

static void stop(struct batch *batch, const struct error *error)
{
	pthread_mutex_lock(&batch->lock);
	if (!batch->stopped)
		terminal_say("%s", error->message);
	batch->stopped = true;
	pthread_mutex_unlock(&batch->lock);
}

void batch_progress(struct batch *batch, size_t files, size_t repeated_steps)
{
	pthread_mutex_lock(&batch->lock);
	batch->files_done += files;
	batch->repeated_steps += repeated_steps;
	if (!batch->options.quiet)
		terminal_progress("gtline: %s of %s files done, %s inputs listed",
				  units_count((int64_t)batch->files_done).text,
				  units_count((int64_t)batch->file_count).text,
				  units_count((int64_t)json_object_size(batch->rows)).text);
	pthread_mutex_unlock(&batch->lock);
}

static void list(struct batch *batch, const char *stem, const json_t *summary, bool is_stored)
{
	char *place = xasprintf(REPORTS_FOLDER "/%s.json", stem);
	json_t *row = index_row(summary, is_stored ? place : NULL, true);

	pthread_mutex_lock(&batch->lock);
	if (saved_is(row, "status", "failed")) {
		terminal_say("%s: %s", saved_string(row, "path"), saved_string(row, "message"));
		batch->failed = true;
	}
	json_object_set_new(batch->rows, place, row);
	pthread_mutex_unlock(&batch->lock);
	free(place);
}

/* Adds the note to @summary, or to an empty one if that is NULL, and returns the summary. */
static json_t *noted(json_t *summary, const struct conversion *conversion, const char *status,
		     const char *message)
{
	if (!summary)
		summary = json_pack("{si}", "schema", SUMMARY_SCHEMA);
	json_object_set_new(summary, "batch",
			    json_pack("{si so ss so* ss*}", "layout", FOLDER_LAYOUT, "path",
				      index_text(conversion->name), "status", status, "message",
				      message ? index_text(message) : NULL, "stamp",
				      conversion->stamp));
	return summary;
}

static bool save(const struct conversion *conversion, const json_t *summary)
{
	struct error error;

	if (!folder_store(conversion->batch->folder, conversion->stem, summary, &error))
		return true;
	stop(conversion->batch, &error);
	return false;
}

static void record(const struct conversion *conversion, json_t *summary, enum outcome outcome,
		   const char *message)
{
	summary = noted(summary, conversion, outcome_names[outcome], message);
	if (save(conversion, summary))
		list(conversion->batch, conversion->stem, summary, true);
	json_decref(summary);
}

/* The summary is taken first, as drawing may drop spans; and stored last, as it marks the end. */
static void write_outputs(const struct conversion *conversion, struct view *view)
{
	struct batch *batch = conversion->batch;
	char *path = folder_path(batch->folder, conversion->stem, ".html");
	json_t *summary = summary_to_json(view);
	struct error error;

	if (analyse_write(view, writer_by_name("html"), path, &batch->options, &error)) {
		stop(batch, &error);
		json_decref(summary);
	} else {
		record(conversion, summary, OUTCOME_OK, NULL);
	}
	free(path);
}

enum outcome convert_stream(const struct conversion *conversion, struct input *input)
{
	const struct options *options = &conversion->batch->options;
	struct read_options read = options->read;
	enum outcome outcome = OUTCOME_FAILED;
	enum read_result result;
	struct view view = { 0 };
	struct store store;
	struct error error;

	read.threads = conversion->threads;
	store_init(&store);
	result = reader_read(&store, input, conversion->name, &read, &error);
	if (result == READ_NO_TRACE) {
		/* Only the cause is kept: the rest may quote a file that was never meant to be
		 * shared. */
		*strchrnul(error.message, ';') = '\0';
		outcome = OUTCOME_EMPTY;
	} else if (result == READ_TRACE && !analyse(&view, &store, options, &error)) {
		outcome = OUTCOME_OK;
	}

	if (outcome == OUTCOME_OK)
		write_outputs(conversion, &view);
	else if (outcome == OUTCOME_FAILED || !conversion->only_if_trace)
		record(conversion, NULL, outcome, error.message);
	view_free(&view);
	store_free(&store);
	return outcome;
}

void convert_failure(const struct conversion *conversion, const char *message, bool lasting)
{
	json_t *summary = noted(NULL, conversion, outcome_names[OUTCOME_FAILED], message);

	if (!lasting || save(conversion, summary))
		list(conversion->batch, conversion->stem, summary, lasting);
	json_decref(summary);
}

void convert_finish_archive(const struct conversion *archive, json_t *members)
{
	json_t *summary = noted(NULL, archive, "archive", NULL);

	json_object_set_new(json_object_get(summary, "batch"), "members", members);
	save(archive, summary);
	json_decref(summary);
}

/* Adds @summary to @found under its stem, if it and its report are there. Releases it. */
static bool gather(json_t *found, const char *folder, const char *stem, json_t *summary)
{
	const json_t *note = json_object_get(summary, "batch");
	bool whole = note && (!saved_is(note, "status", "ok") || folder_has(folder, stem, ".html"));

	if (whole)
		json_object_set(found, stem, summary);
	json_decref(summary);
	return whole;
}

static bool gather_file(json_t *found, const struct conversion *conversion, json_t *summary)
{
	const char *folder = conversion->batch->folder;
	const json_t *note = json_object_get(summary, "batch");

	/* What made a file fail, such as a server that was down, may have passed. */
	if (!conversion->stamp || !saved_is(note, "stamp", conversion->stamp) ||
	    saved_is(note, "status", "failed"))
		return false;
	if (!saved_is(note, "status", "archive"))
		return gather(found, folder, conversion->stem, json_incref(summary));
	saved_for_each(member, json_object_get(note, "members")) {
		const char *stem = json_string_value(member);

		if (!stem || !gather(found, folder, stem, folder_load(folder, stem)))
			return false;
	}
	return true;
}

bool convert_reuse(const struct conversion *conversion)
{
	struct batch *batch = conversion->batch;
	json_t *old = folder_load(batch->folder, conversion->stem), *found = json_object();
	bool unchanged = gather_file(found, conversion, old);

	if (unchanged) {
		const char *stem;
		json_t *summary;

		json_object_foreach(found, stem, summary)
			list(batch, stem, summary, true);
		pthread_mutex_lock(&batch->lock);
		batch->unchanged += json_object_size(found);
		pthread_mutex_unlock(&batch->lock);
	} else if (old) {
		folder_remove(batch->folder, conversion->stem, old);
	}
	json_decref(found);
	json_decref(old);
	return unchanged;
}
