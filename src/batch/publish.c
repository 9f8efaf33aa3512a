#include "src/batch/publish.h"

#include <unistd.h>

#include "base/parallel.h"
#include "reports/index/index.h"
#include "src/batch/folder.h"
#include "src/batch/jobs.h"
#include "src/output.h"
#include "src/overwrite.h"
#include "src/saved.h"
#include "src/terminal.h"
#include "store/saved.h"

#define JSON_EXTENSION TEXT(".json")

struct gathering {
	const json_t *known;
	input_files files;
	size_t folder_length; /* of the front of each path, with the slash */
	struct found {
		json_t *row; /* or NULL */
		bool is_damaged;
	} * found;
};

static index_writer_fn *chosen_writer(const struct options *options)
{
	return index_writer_by_name(options->format ? options->format : "text");
}

int publish_check_format(const struct options *options)
{
	if (chosen_writer(options))
		return EXIT_DONE;
	return terminal_usage_error(
		"an index has no format \"%s\"; choose text, markdown, json or html",
		options->format);
}

int publish_check_folder(const char *folder, input_files *inputs)
{
	static const char *const names[] = { "index.json", "index.html" };
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < ARRAY_SIZE(names); i++) {
		char *path = xasprintf("%s/%s", folder, names[i]);

		status = overwrite_check(path, inputs,
					 OVERWRITE_NAME_IS_IMPLIED | OVERWRITE_READS_SUMMARIES);
		free(path);
	}
	return status;
}

static bool has_report(const char *path)
{
	char *report = xasprintf("%.*s.html", (int)(strlen(path) - JSON_EXTENSION.length), path);
	bool exists = !access(report, F_OK);

	free(report);
	return exists;
}

static int load(const char *path, struct summary_data *summary, struct error *error)
{
	if (saved_load(summary, path, error))
		return -1;
	if (!summary->head && folder_owns(path))
		return error_set(error, "is a damaged summary");
	if (saved_amount(json_object_get(summary->head, "batch"), "layout") > FOLDER_LAYOUT)
		return error_set(error, "is from a later gtline, which is needed to read it");
	return 0;
}

static bool describes_input(const struct summary_data *summary)
{
	const json_t *note = json_object_get(summary->head, "batch");

	return note ? !saved_is(note, "status", "archive")
		    : !!tables_find(&summary->tables, "sources");
}

static void gather_file(size_t index, void *data)
{
	struct gathering *gathering = data;
	const char *path = gathering->files.at[index].path;
	const char *summary_path = path + gathering->folder_length;
	struct found *found = &gathering->found[index];
	struct error error;
	struct summary_data summary;

	if (!text_ends_with(text_of(summary_path), JSON_EXTENSION) ||
	    !strcmp(basename(summary_path), "index.json") ||
	    json_object_get(gathering->known, summary_path))
		return;
	if (load(path, &summary, &error)) {
		terminal_say("%s: %s", path, error.message);
		saved_free(&summary);
		summary.head = json_pack("{s{so ss so}}", "batch", "path", index_text(summary_path),
					 "status", "failed", "message", index_text(error.message));
		found->is_damaged = true;
	}
	if (describes_input(&summary)) {
		found->row = index_row(&summary, summary_path, has_report(path));
		jobs_note_outline(found->row, summary.head, summary_path);
	}
	saved_free(&summary);
}

int publish_gather(json_t *rows, const char *folder, const char *subfolder, size_t threads)
{
	struct gathering gathering = { rows, .folder_length = strlen(folder) + 1 };
	char *root = xasprintf("%s/%s", folder, subfolder);
	int status = EXIT_DONE;
	struct error error;

	if (paths_expand(&gathering.files, root, &error))
		status = terminal_fail(&error);
	gathering.found = xcalloc(gathering.files.count, sizeof(*gathering.found));
	parallel_for(gathering.files.count, threads, gather_file, &gathering);
	vec_for_each(file, &gathering.files) {
		const struct found *found = &gathering.found[file - gathering.files.at];

		if (found->row)
			json_object_set_new_nocheck(rows, file->path + gathering.folder_length,
						    found->row);
		if (found->is_damaged)
			status = EXIT_FAILED;
	}
	free(gathering.found);
	paths_free(&gathering.files);
	free(root);
	return status;
}

static const char *gated_code(const json_t *row, const struct gate *gate)
{
	saved_for_each(finding, json_object_get(row, "findings"))
		if (gate_holds(gate, saved_string(finding, "code"),
			       saved_string(finding, "severity")))
			return saved_string(finding, "code");
	return NULL;
}

int publish_judge(json_t *rows, const struct gate *gate)
{
	json_t *row, *first = NULL;
	const char *summary_path;
	size_t count = 0;

	json_object_foreach(rows, summary_path, row) {
		if (!gated_code(row, gate))
			continue;
		if (!count++ || strcmp(saved_string(row, "path"), saved_string(first, "path")) < 0)
			first = row;
	}
	if (!count)
		return EXIT_DONE;
	terminal_say("--fail-on: found %s in %s; inputs with such findings: %zu",
		     gated_code(first, gate), saved_string(first, "path"), count);
	return EXIT_CONDITION;
}

/* A NULL @name stands for standard output. */
static int write_index(const json_t *index, const job_vec *jobs, index_writer_fn *write,
		       const char *folder, const char *name, struct error *error)
{
	char *path = name ? xasprintf("%s/%s", folder, name) : NULL;
	struct output output;
	int status = output_open(&output, path, error);

	if (!status) {
		write(&output.sink, index, jobs, terminal_width(output.sink.fd));
		status = output_commit(&output, error);
	}
	free(path);
	return status;
}

int publish_index(json_t *rows, const char *folder, const struct options *options)
{
	json_t *index = index_build(rows);
	struct jobs jobs = { 0 };
	struct error error;
	int status;

	terminal_clear_progress();
	status = jobs_gather(&jobs, index, folder);
	if (write_index(index, &jobs.views, write_index_json, folder, "index.json", &error) ||
	    write_index(index, &jobs.views, write_index_html, folder, "index.html", &error) ||
	    write_index(index, &jobs.views, chosen_writer(options), folder, NULL, &error))
		status = terminal_fail(&error);
	jobs_free(&jobs);
	json_decref(index);
	return status;
}
