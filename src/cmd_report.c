/* gtline [FILE...]: one report from all the inputs. */
#include <unistd.h>

#include "reports/one_table.h"
#include "src/analyse.h"
#include "src/commands.h"
#include "src/invocation.h"
#include "src/output.h"
#include "src/terminal.h"

static int check_format(const struct target *target, const struct options *options)
{
	if (!target->writer && options->format)
		return terminal_usage_error("there is no format \"%s\"; choose text, markdown, "
					    "json, csv, html, chrome, sqlite or classic",
					    options->format);
	if (!target->writer)
		return terminal_usage_error(
			"cannot tell a format from the name %s; end it in "
			".html, .csv, .json, .trace.json, .sqlite, .md or .txt, or give --format",
			target->path);
	if (target->writer->content == CONTENT_BINARY && isatty(output_descriptor(target->path)))
		return terminal_usage_error("%s is not for a terminal; give -o run%s",
					    target->writer->name, target->writer->extension);
	if (options->report.table && !one_table_writer(target->writer))
		return terminal_usage_error("--table writes text, markdown, csv or json, not %s",
					    target->writer->name);
	return EXIT_DONE;
}

static int check_table(const struct report_options *options)
{
	char *keys;

	if (options->table && options->all)
		return terminal_usage_error("give --all or --table, not both");
	if (!options->table || one_table_exists(options->table))
		return EXIT_DONE;
	keys = one_table_keys();
	terminal_usage_error("there is no table \"%s\"; choose from %s", options->table, keys);
	free(keys);
	return EXIT_USAGE;
}

/*
 * Whether whoever reads standard error has the findings from @target already. Nothing tells where
 * a pipe leads, and a summary for people that goes into one mostly ends on the same screen or log.
 */
static bool shows_findings(const struct target *target, const char *table)
{
	writer_fn *write = target->writer->write;
	bool is_for_people = write == write_text || write == write_markdown;
	int descriptor = output_descriptor(target->path);
	struct stat out, err;

	if (table ? strcmp(table, "findings") != 0 : !is_for_people && write != write_json)
		return false;
	if (descriptor < 0 || fstat(descriptor, &out) || fstat(STDERR_FILENO, &err))
		return false;
	return is_same_file(&out, &err) ||
	       (is_for_people &&
		(S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode) || isatty(descriptor)));
}

static bool findings_were_shown(const struct invocation *report)
{
	vec_for_each(target, &report->targets)
		if (shows_findings(target, report->options->report.table))
			return true;
	return false;
}

static int write_targets(struct invocation *report, bool drawing)
{
	vec_for_each(target, &report->targets) {
		const struct writer *writer = report->options->report.table
						      ? one_table_writer(target->writer)
						      : target->writer;

		if (writer->draws_spans == drawing &&
		    analyse_write(&report->view, writer, target->path, report->options,
				  &report->error))
			return -1;
	}
	return 0;
}

static int run(struct invocation *report)
{
	int status = check_table(&report->options->report) ?: invocation_load(report, check_format);

	if (status)
		return status;
	if (analyse(&report->view, &report->store, report->options, &report->error))
		return terminal_fail(&report->error);
	terminal_clear_progress();
	/* Summaries go first, since drawing may drop spans. */
	if (write_targets(report, false) || write_targets(report, true))
		return terminal_fail(&report->error);
	return invocation_conclude(report, findings_were_shown(report));
}

int cmd_report_check(const struct options *options)
{
	struct invocation report;
	int status;

	invocation_init(&report, options, 0);
	status = check_table(&options->report) ?: invocation_check_targets(&report, check_format);
	invocation_free(&report);
	return status;
}

int cmd_report(const struct options *options)
{
	struct invocation report;
	int status;

	invocation_init(&report, options, 0);
	status = run(&report);
	invocation_free(&report);
	return status;
}
