/* gtline [FILE...]: one report from all the inputs. */
#include <unistd.h>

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
	return EXIT_DONE;
}

/* Whether the reader of standard error has just been shown the findings, in the summary. */
static bool findings_were_shown(const struct invocation *report)
{
	struct stat out, err;

	vec_for_each(target, &report->targets)
		if (!target->path && target->writer->write == write_text)
			return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
			       is_same_file(&out, &err);
	return false;
}

static int write_targets(struct invocation *report, bool drawing)
{
	vec_for_each(target, &report->targets)
		if (target->writer->draws_spans == drawing &&
		    analyse_write(&report->view, target->writer, target->path, report->options,
				  &report->error))
			return -1;
	return 0;
}

static int run(struct invocation *report)
{
	int status = invocation_load(report, check_format);

	if (status)
		return status;
	if (analyse(&report->view, &report->store, report->options, &report->error))
		return invocation_fail(report);
	terminal_clear_progress();
	/* Summaries go first, since drawing may drop spans. */
	if (write_targets(report, false) || write_targets(report, true))
		return invocation_fail(report);
	return invocation_conclude(report, findings_were_shown(report));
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
