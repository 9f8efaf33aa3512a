/* gtline [FILE...]: one report from all the inputs. */
#include <stdio.h>
#include <unistd.h>

#include "base/units.h"
#include "src/analyse.h"
#include "src/commands.h"
#include "src/help.h"
#include "src/load.h"
#include "src/overwrite.h"
#include "src/terminal.h"

struct target {
	const char *path; /* NULL for standard output */
	const struct writer *writer;
};

struct report {
	const struct options *options;
	input_files files;
	VEC(struct target) targets;
	struct store store;
	struct view view;
	struct error error;
};

static int add_target(struct report *report, const char *path)
{
	const char *format = report->options->format;
	struct target target = { path_is_standard(path) ? NULL : path };

	if (format || path_is_stream(path))
		target.writer = writer_by_name(format ? format : "text");
	else
		target.writer = writer_by_path(path);
	if (!target.writer && format)
		return error_set(&report->error,
				 "there is no format \"%s\"; choose text, markdown, "
				 "json, csv, html, chrome or classic",
				 format);
	if (!target.writer)
		return error_set(&report->error,
				 "cannot tell a format from the name %s; end it in "
				 ".html, .csv, .json, .trace.json, .md or .txt, or give --format",
				 path);
	*vec_push(&report->targets) = target;
	return 0;
}

static int plan_targets(struct report *report)
{
	if (!report->options->outputs.count && add_target(report, NULL))
		return -1;
	vec_for_each(path, &report->options->outputs)
		if (add_target(report, *path))
			return -1;
	return 0;
}

static int check_targets(struct report *report)
{
	int status = EXIT_DONE;

	if (plan_targets(report))
		return terminal_usage_error("%s", report->error.message);
	vec_for_each(target, &report->targets)
		status = status ? status : overwrite_check(target->path, &report->files, 0);
	return status;
}

static int list_files(struct report *report)
{
	const struct options *options = report->options;

	if (!options->operand_count)
		return paths_expand(&report->files, "-", &report->error);
	return paths_expand_all(&report->files, options->operands, options->operand_count,
				&report->error);
}

static void show_progress(int64_t position)
{
	terminal_progress("gtline: read %s", units_bytes((double)position).text);
}

/* Whether the reader of standard error has just been shown the findings, in the summary. */
static bool findings_were_shown(const struct report *report)
{
	struct stat out, err;

	vec_for_each(target, &report->targets)
		if (!target->path && target->writer->write == write_text)
			return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
			       is_same_file(&out, &err);
	return false;
}

/* A line for each kind: its first statement, and the count of all. */
static void say_findings(const struct view *view)
{
	for (size_t i = 0; i < view->findings.count;) {
		struct finding_run run = findings_run_at(&view->findings, i);

		terminal_say("%s: %s (%s): %s", severity_names[run.info->severity], run.info->code,
			     units_count(run.count).text, view_string(view, run.first->statement));
		i += run.length;
	}
}

static int write_targets(struct report *report, bool drawing)
{
	vec_for_each(target, &report->targets)
		if (target->writer->draws_spans == drawing &&
		    analyse_write(&report->view, target->writer, target->path, report->options,
				  &report->error))
			return -1;
	return 0;
}

static int judge(const struct view *view, const struct gate *gate)
{
	vec_for_each(finding, &view->findings) {
		const struct finding_info *info = &finding_table[finding->kind];

		if (gate_holds(gate, info->code, severity_names[info->severity])) {
			terminal_say("--fail-on: found %s (%s)", info->code,
				     severity_names[info->severity]);
			return EXIT_CONDITION;
		}
	}
	return EXIT_DONE;
}

static int fail(const struct report *report)
{
	terminal_say("%s", report->error.message);
	return EXIT_FAILED;
}

static int run(struct report *report)
{
	const struct options *options = report->options;
	struct read_options read = options->read;
	enum read_result result;
	int status;

	if (list_files(report))
		return fail(report);
	status = check_targets(report);
	if (status)
		return status;
	read.progress = options->quiet ? NULL : show_progress;
	result = load_files(&report->store, &report->files, &read, &report->error);
	if (result != READ_TRACE) {
		fail(report);
		if (result == READ_NO_TRACE)
			help_capturing(stderr);
		return EXIT_FAILED;
	}
	if (analyse(&report->view, &report->store, options, &report->error))
		return fail(report);
	terminal_clear_progress();
	/* Summaries go first, since drawing may drop spans. */
	if (write_targets(report, false) || write_targets(report, true))
		return fail(report);
	if (!options->quiet && !findings_were_shown(report))
		say_findings(&report->view);
	return judge(&report->view, &options->gate);
}

int cmd_report(const struct options *options)
{
	struct report report = { .options = options };
	int status;

	if (!options->operand_count && isatty(STDIN_FILENO)) {
		help_usage(stderr);
		return terminal_usage_error("give a file, or pipe a trace in");
	}
	store_init(&report.store);
	status = run(&report);
	view_free(&report.view);
	store_free(&report.store);
	paths_free(&report.files);
	vec_free(&report.targets);
	return status;
}
