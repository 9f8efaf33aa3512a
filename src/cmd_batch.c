/* gtline batch -o DIR PATH...: a report and a summary for each input, and an index of them. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/units.h"
#include "reports/html.h"
#include "src/batch/archive.h"
#include "src/batch/publish.h"
#include "src/commands.h"
#include "src/load.h"
#include "src/output.h"
#include "src/terminal.h"

/* More threads on one file gain nothing: each has to unpack all of an archive. */
#define MOST_THREADS_PER_FILE 8

struct batch_command {
	struct batch batch;
	struct plan plan;
	char *viewer_name;
	struct error error;
};

struct opening {
	const struct conversion *conversion;
	bool is_archive;
};

static int visit_file(struct input *input, const char *member, void *data)
{
	struct opening *opening = data;
	struct stem stem;

	opening->is_archive = member;
	if (member)
		return -1;
	convert_stream(opening->conversion, input, &stem);
	return 0;
}

static void convert_file(const struct conversion *conversion, char *path)
{
	struct input_file file = { .path = path };
	struct opening opening = { conversion, false };
	struct error error;

	if (convert_reuse(conversion) || !load_walk(&file, visit_file, &opening, &error))
		return;
	if (!opening.is_archive)
		convert_failure(conversion, error.message, true);
	else if (conversion->stamp)
		archive_convert(conversion, &file);
	else
		convert_failure(conversion, "is an archive in a pipe; save it as a file first",
				false);
}

/* A hash of all that a report depends on. The ctime catches a copy that keeps the mtime. */
static char *stamp_of(const struct batch_command *command, const struct planned_file *file)
{
	const struct stat *status = &file->status;
	char *facts = xasprintf("%s %s %s %" PRIx64 " %jd %jd.%ld %jd.%ld",
				file->place.keys[PLACE_REAL_PATH].text,
				file->place.keys[PLACE_FROM_FOLDER].text, command->viewer_name,
				command->batch.options.fingerprint, (intmax_t)status->st_size,
				(intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
				(intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
	char *stamp = xasprintf(PACKAGE_VERSION " %016" PRIx64, text_hash(text_of(facts)));

	free(facts);
	return stamp;
}

static void run_file(size_t index, void *data)
{
	struct batch_command *command = data;
	struct batch *batch = &command->batch;
	const struct planned_file *file = &command->plan.files.at[index];
	struct conversion conversion = { batch, file->name, file->place, file->status.st_mtime,
					 .threads = batch->options.read.threads };
	char *stamp = NULL;

	if (batch_is_stopped(batch))
		return;
	if (file->failure) {
		/* A mistyped path must not stay in every later index. */
		convert_failure(&conversion, strerror(file->failure), false);
	} else {
		if (S_ISREG(file->status.st_mode))
			conversion.stamp = stamp = stamp_of(command, file);
		convert_file(&conversion, file->path);
	}
	free(stamp);
	batch_progress(batch, 1, 0);
}

/* Named for its contents, so that the reports of each release keep the viewer that reads them. */
static int write_viewer(struct batch_command *command)
{
	struct sink script = sink_to(SINK_MEMORY);
	struct output output;
	int status = 0;
	char *path;

	write_viewer_script(&script);
	command->viewer_name =
		xasprintf("viewer-%016" PRIx64 ".js", text_hash(sink_contents(&script)));
	path = folder_path(command->batch.folder, command->viewer_name, "");
	if (!folder_has(command->batch.folder, command->viewer_name, "") &&
	    !(status = output_open(&output, path, &command->error))) {
		sink_text(&output.sink, sink_contents(&script));
		status = output_commit(&output, &command->error);
	}
	free(path);
	sink_free(&script);
	return status;
}

/* A folder that is there already is left untouched if its index may not be replaced. */
static int check_folder(const struct batch_command *command)
{
	input_files inputs = { 0 };
	int status;

	if (access(command->batch.folder, F_OK))
		return EXIT_DONE;
	vec_for_each(file, &command->plan.files)
		*vec_push(&inputs) = (struct input_file){ .path = file->path };
	status = publish_check_folder(command->batch.folder, &inputs);
	vec_free(&inputs);
	return status;
}

static void say_what_was_left(const struct batch *batch)
{
	if (batch->unchanged)
		terminal_say("unchanged since the last run, and skipped: %s",
			     units_count((int64_t)batch->unchanged).text);
	if (batch->repeated_steps)
		terminal_say("step files left out, as they repeat their job's file: %s",
			     units_count((int64_t)batch->repeated_steps).text);
}

static int run_batch(struct batch_command *command, const struct options *options)
{
	struct batch *batch = &command->batch;
	size_t threads = options->read.threads;
	int status;

	if (plan_make(&command->plan, options, &command->error))
		return terminal_fail(&command->error);
	status = check_folder(command);
	if (status)
		return status;
	if (folder_create(batch->folder, &command->error) || write_viewer(command))
		return terminal_fail(&command->error);

	history_init(&batch->history, folder_load_notes(batch->folder));
	legacy_init(&batch->legacy, batch->folder, options->fingerprint);
	plan_locate(&command->plan, &batch->history, &batch->legacy);
	batch->plan_hash = command->plan.hash;
	batch->file_count = command->plan.files.count;
	batch->repeated_steps = command->plan.repeated_steps;
	batch->options.report.viewer_url = command->viewer_name;
	batch->options.read.threads =
		clamp_i64(threads / max_size(batch->file_count, 1), 1, MOST_THREADS_PER_FILE);
	parallel_for(batch->file_count, threads, run_file, command);
	if (batch->stopped)
		return EXIT_FAILED;
	if (!options->quiet)
		say_what_was_left(batch);
	status = publish_judge(batch->rows, &options->gate);

	/* If each shard parsed what all the others have written, adding shards would add work. */
	if (options->shard_count == 1)
		batch->failed |=
			publish_gather(batch->rows, batch->folder, REPORTS_FOLDER, threads);
	return publish_index(batch->rows, batch->folder, options) || batch->failed ? EXIT_FAILED
										   : status;
}

int cmd_batch(const struct options *options)
{
	struct batch_command command = { .batch = { .options = *options,
						    .lock = PTHREAD_MUTEX_INITIALIZER } };
	int status;

	if (options->outputs.count != 1 || path_is_standard(options->outputs.at[0]) ||
	    !options->operand_count)
		return terminal_usage_error(
			"batch takes a folder and inputs: gtline batch -o DIR PATH...");
	for (size_t i = 0; i < options->operand_count; i++)
		if (path_is_standard(options->operands[i]))
			return terminal_usage_error("batch takes files, not standard input");
	if (publish_check_format(options))
		return EXIT_USAGE;
	command.batch.folder = options->outputs.at[0];
	command.batch.rows = json_object();
	status = run_batch(&command, options);
	json_decref(command.batch.rows);
	history_free(&command.batch.history);
	legacy_free(&command.batch.legacy);
	plan_free(&command.plan);
	free(command.viewer_name);
	return status;
}
