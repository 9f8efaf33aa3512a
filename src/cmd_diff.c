/* gtline diff BEFORE AFTER: what changed between two runs, each a trace or a saved summary. */
#include <unistd.h>

#include "reports/diff/read.h"
#include "reports/diff/write.h"
#include "reports/json.h"
#include "reports/saved.h"
#include "src/analyse.h"
#include "src/commands.h"
#include "src/load.h"
#include "src/output.h"
#include "src/overwrite.h"
#include "src/saved.h"
#include "src/terminal.h"

/* In a file or a CI log, whole names matter more than short lines. */
#define LOG_WIDTH 200

struct side {
	const char *path;
	input_files files;
	json_t *summary;
	bool was_saved;
};

/* NULL if a comparison has no such format. @path may be NULL, for standard output. */
static diff_writer_fn *writer_for(const struct options *options, const char *path)
{
	const struct writer *by_path =
		path_is_stream(path) ? writer_by_name("text") : writer_by_path(path);

	if (options->format)
		return diff_writer_by_name(options->format);
	return by_path ? diff_writer_by_name(by_path->name) : NULL;
}

static int check_output(const struct options *options, const char *path)
{
	if (!writer_for(options, path))
		return terminal_usage_error(
			"diff writes text, markdown, json or html; give one as "
			"--format, or end the output in .txt, .md, .json or .html");
	return EXIT_DONE;
}

static int check_usage(const struct options *options)
{
	if (options->operand_count != 2)
		return terminal_usage_error(
			"diff takes two traces or summaries: gtline diff BEFORE AFTER");
	if (path_is_standard(options->operands[0]) && path_is_standard(options->operands[1]))
		return terminal_usage_error("only one of the two can be standard input");
	vec_for_each(path, &options->outputs)
		if (check_output(options, *path))
			return EXIT_USAGE;
	return check_output(options, NULL);
}

static int list_side(struct side *side, const struct options *options)
{
	int status = EXIT_DONE;
	struct error error;

	if (paths_expand(&side->files, side->path, &error)) {
		terminal_say("%s", error.message);
		return EXIT_FAILED;
	}
	if (!options->outputs.count)
		return overwrite_check(NULL, &side->files, OVERWRITE_READS_SUMMARIES);
	vec_for_each(path, &options->outputs)
		if (!status)
			status = overwrite_check(*path, &side->files, OVERWRITE_READS_SUMMARIES);
	return status;
}

static int take_saved(struct side *side, struct text bytes, struct error *error)
{
	side->was_saved = true;
	side->summary = saved_parse(bytes, error);
	if (json_is_array(json_object_get(side->summary, "sources")))
		return 0;
	if (side->summary)
		error_set(error, "is not the summary of a trace");
	return error_set(error, "%s: %s", side->path, error->message);
}

static int take_trace(struct side *side, struct store *store, const struct options *options,
		      struct error *error)
{
	struct options unmatched = *options;
	struct view view;
	int status;

	/* --match is applied to the figures, which works on a summary too. */
	unmatched.selection.match = NULL;
	sequences_keep_whole(store);
	status = analyse(&view, store, &unmatched, error);
	if (status)
		error_set(error, "%s: %s", side->path, error->message);
	else
		side->summary = summary_to_json(&view);
	view_free(&view);
	return status;
}

static int load_side(struct side *side, const struct options *options, struct error *error)
{
	struct sink saved = sink_to(SINK_MEMORY);
	struct read_options read = options->read;
	enum read_result result;
	struct store store;
	int status = -1;

	store_init(&store);
	read.diverts = side->files.count == 1 ? saved_recognise : NULL;
	read.diverted = &saved;
	result = load_files(&store, &side->files, &read, error);
	if (result == READ_TRACE)
		status = take_trace(side, &store, options, error);
	else if (result == READ_NO_TRACE && saved.bytes.count)
		status = take_saved(side, sink_contents(&saved), error);
	store_free(&store);
	sink_free(&saved);
	return status;
}

/* A summary has lost the spans that these options choose among. */
static int check_selection(const struct options *options, const struct side sides[2])
{
	const struct selection *selection = &options->selection;

	if (!options->seal.raw && !selection->ranks.count && !selection->ignored_engines.count &&
	    !selection->processes.count && selection->from_ns == UNKNOWN &&
	    selection->to_ns == UNKNOWN)
		return EXIT_DONE;
	for (size_t i = 0; i < 2; i++)
		if (sides[i].was_saved)
			return terminal_usage_error(
				"%s is a summary, to which --raw, --from, --to, --process, --rank "
				"and "
				"--ignore-ring cannot apply; give them when saving both summaries",
				sides[i].path);
	return EXIT_DONE;
}

static void keep_matches(struct diff *diff, const struct match *match)
{
	bool *matches = match_names(match, &diff->names);

	profile_keep_named(&diff->before, matches);
	profile_keep_named(&diff->after, matches);
	free(matches);
}

/* Damage on both sides is no change, and so in no table, but it bears on all of them. */
static void say_warnings(const struct side *side)
{
	const char *said = "";

	saved_for_each(finding, json_object_get(side->summary, "findings")) {
		if (!saved_is(finding, "severity", "warning") || saved_is(finding, "code", said))
			continue;
		said = saved_string(finding, "code");
		terminal_say("%s: warning: %s: %s", side->path, said,
			     saved_string(finding, "message"));
	}
}

static int write_diff(const struct diff *diff, const struct options *options, const char *path)
{
	struct output output;
	struct error error;

	if (!output_open(&output, path, &error)) {
		writer_for(options, path)(&output.sink, diff,
					  isatty(output.sink.fd) ? terminal_width(output.sink.fd)
								 : LOG_WIDTH);
		if (!output_commit(&output, &error))
			return EXIT_DONE;
	}
	terminal_say("%s", error.message);
	return EXIT_FAILED;
}

static int judge(const struct diff *diff)
{
	if (!isnan(diff->threshold_percent) && !diff->tested)
		terminal_say("--threshold: nothing has enough durations in both runs to be judged");
	if (!diff->over_threshold)
		return EXIT_DONE;
	terminal_say("--threshold: slower by more than %g%%: %zu", diff->threshold_percent,
		     diff->over_threshold);
	return EXIT_CONDITION;
}

static int compare(const struct options *options, const struct side sides[2])
{
	int status = EXIT_DONE;
	struct diff diff;

	diff_init(&diff, options->threshold_percent);
	diff_read(&diff, sides[0].summary, sides[1].summary);
	if (options->selection.match)
		keep_matches(&diff, options->selection.match);
	diff_compare(&diff);
	if (!options->outputs.count)
		status = write_diff(&diff, options, NULL);
	vec_for_each(path, &options->outputs)
		status = status ? status : write_diff(&diff, options, *path);
	for (size_t i = 0; i < 2 && !options->quiet; i++)
		say_warnings(&sides[i]);
	status = status ? status : judge(&diff);
	diff_free(&diff);
	return status;
}

int cmd_diff(const struct options *options)
{
	struct side sides[2] = { 0 };
	int status = check_usage(options);
	struct error error;

	for (size_t i = 0; !status && i < 2; i++) {
		sides[i].path = options->operands[i];
		status = list_side(&sides[i], options);
	}
	for (size_t i = 0; !status && i < 2; i++) {
		if (load_side(&sides[i], options, &error)) {
			terminal_say("%s", error.message);
			status = EXIT_FAILED;
		}
	}
	status = status ? status : check_selection(options, sides);
	status = status ? status : compare(options, sides);
	for (size_t i = 0; i < 2; i++) {
		json_decref(sides[i].summary);
		paths_free(&sides[i].files);
	}
	return status;
}
