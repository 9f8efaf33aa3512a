#include "src/operands.h"

#include "analysis/diff/read.h"
#include "reports/json.h"
#include "src/analyse.h"
#include "src/load.h"
#include "src/output.h"
#include "src/overwrite.h"
#include "src/saved.h"
#include "src/terminal.h"

size_t operands_output_count(const struct operands *runs)
{
	return max_size(runs->options->outputs.count, 1);
}

const char *operands_output(const struct operands *runs, size_t index)
{
	return runs->options->outputs.count ? runs->options->outputs.at[index] : NULL;
}

const char *operands_format(const struct operands *runs, const char *path)
{
	const struct writer *writer = output_writer(path, runs->options->format);

	return writer ? writer->name : "";
}

static int check_usage(const struct operands *runs, const char *command)
{
	size_t standard_count = 0;

	for (size_t i = 0; i < runs->options->operand_count; i++)
		standard_count += path_is_standard(runs->options->operands[i]);
	if (standard_count > 1)
		return terminal_usage_error("only one of the runs can be standard input");
	for (size_t i = 0; i < operands_output_count(runs); i++)
		if (!change_writer_by_name(operands_format(runs, operands_output(runs, i))))
			return terminal_usage_error(
				"%s writes text, markdown, json or html; give one as "
				"--format, or end the output in .txt, .md, .json or .html",
				command);
	return EXIT_DONE;
}

/* The length of the folders, with their slashes, that all the absolute paths begin with. */
static size_t shared_folders_length(char *const *paths, size_t count)
{
	const char *first = NULL;
	size_t shared = 0;

	for (size_t i = 0; i < count; i++) {
		size_t length = 0;

		if (*paths[i] != '/')
			continue;
		if (!first) {
			first = paths[i];
			shared = strlen(first);
		}
		for (size_t at = 0; at < shared && paths[i][at] == first[at]; at++)
			if (first[at] == '/' && paths[i][at + 1])
				length = at + 1;
		shared = length;
	}
	return shared;
}

/* Paths that share no folder are named by their last part, as a report names its inputs. */
static char *name_of_run(const char *path, size_t shared)
{
	if (path_is_standard(path))
		return xstrdup("standard input");
	if (*path == '/')
		path += shared > 1 ? shared : shared_folders_length((char *const *)&path, 1);
	return text_printable(text_of(path));
}

int operands_open(struct operands *runs, const struct options *options, const char *command)
{
	size_t count = options->operand_count;
	size_t shared = shared_folders_length(options->operands, count);
	struct error error;
	int status;

	*runs = (struct operands){ options, xcalloc(count, sizeof(*runs->files)),
				   xcalloc(count, sizeof(*runs->names)) };
	status = check_usage(runs, command);
	for (size_t i = 0; !status && i < count; i++) {
		runs->names[i] = name_of_run(options->operands[i], shared);
		if (paths_expand(&runs->files[i], options->operands[i], &error))
			return terminal_fail(&error);
		for (size_t output = 0; !status && output < operands_output_count(runs); output++)
			status = overwrite_check(operands_output(runs, output), &runs->files[i],
						 OVERWRITE_READS_SUMMARIES);
	}
	return status;
}

void operands_free(struct operands *runs)
{
	for (size_t i = 0; i < runs->options->operand_count; i++) {
		paths_free(&runs->files[i]);
		free(runs->names[i]);
	}
	free(runs->files);
	free(runs->names);
}

/* A summary has lost the spans that these options choose among. */
static bool selects_spans(const struct options *options)
{
	const struct selection *selection = &options->selection;

	return options->seal.raw || selection->ranks.count || selection->ignored_engines.count ||
	       selection->processes.count || selection->from_ns != UNKNOWN ||
	       selection->to_ns != UNKNOWN;
}

/* Frees @bytes. */
static int take_saved(struct profile *profile, struct names *names, struct sink *bytes,
		      struct error *error)
{
	struct summary_data summary;
	int status = saved_parse(&summary, bytes, error);

	sink_free(bytes);
	if (tables_find(&summary.tables, "sources"))
		profile_read(profile, names, &summary);
	else if (!status)
		status = error_set(error, "is not the summary of a trace");
	saved_free(&summary);
	return status;
}

static int take_trace(struct profile *profile, struct names *names, struct store *store,
		      const struct options *options, struct error *error)
{
	struct options unmatched = *options;
	struct view view;
	int status;

	/* --match is applied to the figures, which works on a summary too. */
	unmatched.selection.match = NULL;
	if (options->command == COMMAND_DIFF)
		sequences_keep_whole(store);
	status = analyse(&view, store, &unmatched, error);
	if (!status) {
		struct summary_data summary = summary_data_of(&view);

		/* Only the summary is read from here on, and a profile needs the room. */
		vec_free(&store->spans);
		vec_free(&store->works);
		vec_free(&store->arguments);
		profile_read(profile, names, &summary);
		json_decref(summary.head);
	}
	view_free(&view);
	return status;
}

static bool is_folder(const input_files *files)
{
	return !files->count || files->at->in_folder;
}

int operands_read(const struct operands *runs, size_t index, struct profile *profile,
		  struct names *names)
{
	const struct options *options = runs->options;
	const char *path = options->operands[index];
	struct sink saved = sink_to(SINK_MEMORY);
	struct read_options read = options->read;
	enum read_result result;
	int status = EXIT_FAILED;
	struct error error;
	struct store store;
	bool is_saved;

	store_init(&store);
	read.diverts = runs->files[index].count == 1 ? saved_recognise : NULL;
	read.diverted = &saved;
	result = load_files(&store, &runs->files[index], &read, &error);
	is_saved = result == READ_NO_TRACE && saved.bytes.count;
	if (result == READ_NO_TRACE && !is_saved && is_folder(&runs->files[index]))
		terminal_say("%s: no file in this folder holds a GPU trace; a run is traces, or "
			     "one summary",
			     path);
	else if (result != READ_TRACE && !is_saved)
		status = terminal_fail(&error);
	else if (is_saved && selects_spans(options))
		status = terminal_usage_error(
			"%s is a summary, to which --raw, --from, --to, --process, --rank and "
			"--ignore-ring cannot apply; give them when saving the summaries",
			path);
	else if (is_saved ? take_saved(profile, names, &saved, &error)
			  : take_trace(profile, names, &store, options, &error))
		terminal_say("%s: %s", path, error.message);
	else
		status = EXIT_DONE;
	store_free(&store);
	sink_free(&saved);
	return status;
}

int operands_write(const struct operands *runs, const struct change_report *report,
		   const char *path)
{
	struct output output;
	struct error error;

	if (!output_open(&output, path, &error)) {
		change_writer_by_name(operands_format(runs, path))(&output.sink, report,
								   output_width(&output));
		if (!output_commit(&output, &error))
			return EXIT_DONE;
	}
	return terminal_fail(&error);
}

void operands_say_warnings(const struct operands *runs, size_t index, const struct profile *profile,
			   const struct names *names)
{
	vec_for_each(warning, &profile->warnings)
		if (!runs->options->quiet)
			terminal_say("%s: warning: %s", runs->options->operands[index],
				     names_string(names, *warning));
}
