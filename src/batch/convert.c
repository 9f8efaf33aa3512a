#include "src/batch/convert.h"

#include <inttypes.h>

#include "base/units.h"
#include "reports/index/dates.h"
#include "reports/index/index.h"
#include "reports/json.h"
#include "src/analyse.h"
#include "src/batch/jobs.h"
#include "src/saved.h"
#include "src/terminal.h"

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

/* From the batch's folder. The caller frees it. */
static char *summary_path(const char *stem)
{
	return xasprintf(REPORTS_FOLDER "/%s.json", stem);
}

static json_t *row_of(const struct batch *batch, const char *stem,
		      const struct summary_data *summary, bool is_stored)
{
	char *path = summary_path(stem);
	json_t *row = index_row(summary, is_stored ? path : NULL, true);

	/* A shard has only some of a job's ranks, and would blame the slowest of those. */
	if (batch->options.shard_count == 1)
		jobs_note_outline(row, summary->head, path);
	free(path);
	return row;
}

/* Takes over @row. */
static void list(struct batch *batch, const char *stem, json_t *row)
{
	char *path = summary_path(stem);

	pthread_mutex_lock(&batch->lock);
	if (saved_is(row, "status", "failed")) {
		terminal_say("%s: %s", saved_string(row, "path"), saved_string(row, "message"));
		batch->failed = true;
	}
	json_object_set_new(batch->rows, path, row);
	pthread_mutex_unlock(&batch->lock);
	free(path);
}

static json_t *new_note(const struct conversion *conversion, const char *status,
			const char *message)
{
	return json_pack("{si so ss so* ss* so}", "layout", FOLDER_LAYOUT, "path",
			 index_text(conversion->name), "status", status, "message",
			 message ? index_text(message) : NULL, "stamp", conversion->stamp, "places",
			 place_to_json(&conversion->place));
}

/* The summary of an input with no trace. Takes over @note. */
static struct summary_data summary_of_note(json_t *note)
{
	return (struct summary_data){ json_pack("{so}", "batch", note) };
}

static bool save(struct batch *batch, const char *stem, struct text open_summary,
		 const json_t *note)
{
	struct error error;

	if (!folder_store(batch->folder, stem, open_summary, note, &error))
		return true;
	stop(batch, &error);
	return false;
}

static struct stem marker_stem(const struct conversion *conversion, const char *status)
{
	char *identity = xasprintf("%s %s", conversion->place.stem.text, status);
	struct stem stem = stem_of(conversion->name, text_of(identity));

	free(identity);
	return stem;
}

struct stem convert_failure(const struct conversion *conversion, const char *message, bool lasting)
{
	json_t *note = new_note(conversion, "failed", message);
	struct summary_data summary = summary_of_note(note);
	struct stem stem = marker_stem(conversion, "failed");

	if (!lasting || save(conversion->batch, stem.text, TEXT(""), note))
		list(conversion->batch, stem.text,
		     row_of(conversion->batch, stem.text, &summary, lasting));
	json_decref(summary.head);
	return stem;
}

void convert_finish_archive(const struct conversion *archive, json_t *members)
{
	json_t *note = new_note(archive, "archive", NULL);

	json_object_set_new(note, "members", members);
	save(archive->batch, marker_stem(archive, "archive").text, TEXT(""), note);
	json_decref(note);
}

/* Whether an input that was just read is the run that @latest describes, perhaps grown. */
static bool is_same_run(const struct conversion *conversion, const json_t *latest,
			const struct digest *digest, const json_t *head)
{
	if (!latest || json_object_get(latest, "places"))
		return digest->begins_with_earlier;
	return conversion->place.is_as_in_legacy_run ||
	       legacy_has_run(&conversion->batch->legacy, saved_string(latest, "stem"), head,
			      conversion->modified);
}

static struct date time_of(const struct conversion *conversion, const struct digest *digest)
{
	struct date date = date_in_log(digest->head);

	if (!*date.text)
		date = date_in_path(conversion->name, NULL);
	return *date.text ? date : date_of_time(conversion->modified);
}

/* Says in the note in a summary's @head which run it is, and returns that run's stem. */
static struct stem identify(const struct conversion *conversion, const json_t *latest,
			    const struct digest *digest, const json_t *head)
{
	struct batch *batch = conversion->batch;
	json_t *note = json_object_get(head, "batch");
	bool is_same = is_same_run(conversion, latest, digest, head) &&
		       history_claim(&batch->history, saved_string(latest, "stem"));
	struct stem stem;

	note_set_checksum(note, digest->whole);
	json_object_set_new(note, "run", json_integer(note_run_number(latest) + !is_same));
	json_object_set_new(note, "time", json_string(time_of(conversion, digest).text));
	json_object_set_new(note, "added_with", json_sprintf("%016" PRIx64, batch->plan_hash));
	if (!is_same)
		return history_new_stem(&batch->history, conversion->name, &conversion->place,
					digest->whole);
	/* To touch or copy a log does not make its run a later one. */
	if (digest->whole.bytes == digest->earlier.bytes) {
		json_object_set(note, "time", json_object_get(latest, "time"));
		json_object_set(note, "added_with", json_object_get(latest, "added_with"));
	}
	snprintf(stem.text, sizeof(stem.text), "%s", saved_string(latest, "stem"));
	return stem;
}

static bool write_report(struct batch *batch, const char *stem, struct view *view)
{
	char *path = folder_path(batch->folder, stem, ".html");
	struct error error;
	int status = analyse_write(view, writer_by_name("html"), path, &batch->options, &error);

	if (status)
		stop(batch, &error);
	free(path);
	return !status;
}

static enum outcome read_input(const struct conversion *conversion, struct input *input,
			       struct store *store, struct view *view, struct error *error)
{
	const struct options *options = &conversion->batch->options;
	struct read_options read = options->read;
	enum read_result result;

	read.threads = conversion->threads;
	result = reader_read(store, input, conversion->name, &read, error);
	if (result == READ_NO_TRACE) {
		/* Only the cause is kept: the rest may quote a file never meant to be shared. */
		*strchrnul(error->message, ';') = '\0';
		return OUTCOME_EMPTY;
	}
	return result == READ_TRACE && !analyse(view, store, options, error) ? OUTCOME_OK
									     : OUTCOME_FAILED;
}

enum outcome convert_stream(const struct conversion *conversion, struct input *input,
			    struct stem *stem)
{
	struct batch *batch = conversion->batch;
	const json_t *latest = history_latest_run(&batch->history, &conversion->place);
	struct sink written = sink_to(SINK_MEMORY);
	struct view view = { 0 };
	struct summary_data summary = { 0 };
	enum outcome outcome;
	struct digest digest;
	struct store store;
	struct error error;

	*stem = (struct stem){ "" };
	store_init(&store);
	digest_start(&digest, input, note_checksum(latest));
	outcome = read_input(conversion, input, &store, &view, &error);
	input_watch(input, NULL, NULL);

	/* The summary is taken before drawing drops spans, and stored last, to mark the end. */
	if (outcome == OUTCOME_OK) {
		sink_open_summary(&written, &view);
		summary = summary_data_of(&view);
		json_object_set_new(summary.head, "batch", new_note(conversion, "ok", NULL));
		jobs_add_outline(&view, summary.head, &written);
	} else if (outcome == OUTCOME_FAILED) {
		*stem = convert_failure(conversion, error.message, true);
	} else if (!conversion->only_if_trace) {
		summary = summary_of_note(new_note(conversion, "empty", error.message));
	}
	if (summary.head) {
		json_t *row;

		*stem = identify(conversion, latest, &digest, summary.head);
		row = row_of(batch, stem->text, &summary, true);
		if ((outcome != OUTCOME_OK || write_report(batch, stem->text, &view)) &&
		    save(batch, stem->text, sink_contents(&written),
			 json_object_get(summary.head, "batch")))
			list(batch, stem->text, row);
		else
			json_decref(row);
	}
	json_decref(summary.head);
	sink_free(&written);
	view_free(&view);
	store_free(&store);
	return outcome;
}

/* Adds the row of @stem to @found, if its summary and its report are there. */
static bool gather(json_t *found, const struct batch *batch, const char *stem)
{
	struct summary_data summary = folder_load(batch->folder, stem);
	const json_t *note = json_object_get(summary.head, "batch");
	bool is_whole = note && (!saved_is(note, "status", "ok") ||
				 folder_has(batch->folder, stem, ".html"));

	if (is_whole)
		json_object_set_new(found, stem, row_of(batch, stem, &summary, true));
	saved_free(&summary);
	return is_whole;
}

static bool gather_unchanged(json_t *found, const struct conversion *conversion,
			     const json_t *marker)
{
	struct batch *batch = conversion->batch;
	const json_t *note = marker ?: history_latest_run(&batch->history, &conversion->place);

	/* What made a file fail, such as a server that was down, may have passed. */
	if (!conversion->stamp || !saved_is(note, "stamp", conversion->stamp) ||
	    saved_is(note, "status", "failed"))
		return false;
	if (!marker)
		return gather(found, batch, saved_string(note, "stem")) &&
		       history_claim(&batch->history, saved_string(note, "stem"));
	saved_for_each(member, json_object_get(marker, "members"))
		if (!gather(found, batch, json_string_value(member) ?: ""))
			return false;
	return true;
}

/* The runs of an archive stay. Its members that could not be read are markers too. */
static void remove_marker(const struct batch *batch, const json_t *marker)
{
	saved_for_each(member, json_object_get(marker, "members")) {
		const char *stem = json_string_value(member);

		if (stem &&
		    saved_is(json_object_get(batch->history.notes, stem), "status", "failed"))
			folder_remove(batch->folder, stem);
	}
	folder_remove(batch->folder, saved_string(marker, "stem"));
}

bool convert_reuse(const struct conversion *conversion)
{
	struct batch *batch = conversion->batch;
	const json_t *marker = history_marker(&batch->history, &conversion->place);
	json_t *found = json_object();
	bool unchanged = gather_unchanged(found, conversion, marker);

	if (unchanged) {
		const char *stem;
		json_t *row;

		json_object_foreach(found, stem, row)
			list(batch, stem, json_incref(row));
		pthread_mutex_lock(&batch->lock);
		batch->unchanged += json_object_size(found);
		pthread_mutex_unlock(&batch->lock);
	} else if (marker) {
		remove_marker(batch, marker);
	}
	json_decref(found);
	return unchanged;
}
