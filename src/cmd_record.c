/* gtline record -- COMMAND...: captures the GPU's tracepoints with perf, and reports on them. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/commands.h"
#include "src/output.h"
#include "src/overwrite.h"
#include "src/record/perf.h"
#include "src/record/poller.h"
#include "src/record/probe.h"
#include "src/record/tracefs.h"
#include "src/terminal.h"
#include "src/tool.h"

#define DEFAULT_CAPTURE "perf.data"
#define DEBUGFS "/sys/kernel/debug"
/* Whoever gives such a name expects a report, and may not notice getting binary data. */
#define NAMES_OF_DOCUMENTS                                                                       \
	"*.@(?(x)htm?(l)|?(nd)json?(l)|[ct]sv|txt|text|log|md|markdown|pdf|svg|png|xml|xls?(x)|" \
	"y?(a)ml|db|sqlite?(3))?(.gz|.xz|.zst)"

struct recording {
	const struct options *options;
	char *capture;
	struct tracefs_events events;
	struct probe probe;
	struct poller poller;
	struct error error;
};

/* Each -o that names a kind of report goes to @report. One other may name the capture. */
static int sort_outputs(const struct options *options, struct options *report, const char **capture)
{
	vec_for_each(path, &options->outputs) {
		if (path_is_standard(*path) || writer_by_path(*path) ||
		    output_descriptor(*path) >= 0)
			*vec_push(&report->outputs) = *path;
		else if (!fnmatch(NAMES_OF_DOCUMENTS, *path, FNM_EXTMATCH | FNM_CASEFOLD))
			return terminal_usage_error(
				"cannot tell a format from the name %s; end a report's name in "
				".html, .json or the like, and the capture's in .data",
				*path);
		else if (*capture)
			return terminal_usage_error("both %s and %s would be the capture; end a "
						    "report's name in .html, .json or the like",
						    *capture, *path);
		else
			*capture = *path;
	}
	return EXIT_DONE;
}

/* One variable is enough to keep gtline off the real debugfs, which holds tracefs as "tracing". */
static char *debugfs_folder(void)
{
	const char *chosen = getenv("GTLINE_DEBUGFS"), *tracefs = getenv("GTLINE_TRACEFS");

	return !chosen && tracefs ? xasprintf("%s/..", tracefs) : xstrdup(chosen ?: DEBUGFS);
}

static void add_probe(struct recording *recording)
{
	struct error error;

	if (probe_add(&recording->probe, recording->events.root, &error)) {
		terminal_say("cannot add the submit probe (%s), so a request that waits for "
			     "another engine may pass for a running one",
			     error.message);
		return;
	}
	tracefs_add_event(&recording->events, PROBE_EVENT);
	if (!recording->options->quiet)
		terminal_say("%s the kprobe " PROBE_EVENT ", which shows when requests start",
			     recording->probe.list_path ? "adding, for this recording," : "using");
}

static void start_polling(struct recording *recording, const char *debugfs)
{
	struct error error;

	if (poller_start(&recording->poller, debugfs, &error))
		terminal_say("cannot poll i915 (%s), so requests that nothing waits for will have "
			     "only bounds for their ends, and busy times may be ranges",
			     error.message);
	else if (!recording->options->quiet)
		terminal_say("having i915 retire finished requests every %d us, which shows when "
			     "they end; --passive records without changing anything",
			     POLL_PERIOD_US);
}

/* Makes up for the tracepoints that a stock i915 lacks. */
static void instrument(struct recording *recording)
{
	const struct options *options = recording->options;
	char *debugfs = debugfs_folder();

	/* Distributions load i915 for the GPUs that xe drives, too. */
	if (recording->events.lacks_low_level &&
	    !(recording->events.has_xe && poller_sees_only_other_drivers(debugfs))) {
		if (!options->quiet)
			terminal_say("this kernel lacks CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS%s",
				     options->passive ? ", so with --passive i915's busy times may "
							"be ranges"
						      : "");
		if (!options->passive) {
			add_probe(recording);
			start_polling(recording, debugfs);
		}
	}
	free(debugfs);
}

static void undo_instrumenting(struct recording *recording)
{
	bool polled = recording->poller.fds.count;
	struct error error;

	if (poller_stop(&recording->poller, &error))
		terminal_say("polling stopped early (%s), so later requests have only bounds for "
			     "their ends",
			     error.message);
	else if (polled && !recording->options->quiet)
		terminal_say("polling took %.1f%% of one CPU", recording->poller.cpu_percent);
	if (probe_remove(&recording->probe, &error))
		terminal_say("%s", error.message);
}

static bool has_contents(const char *path)
{
	struct stat status;

	return !stat(path, &status) && status.st_size;
}

static int run_perf(struct recording *recording)
{
	struct error *error = &recording->error;
	int status;

	instrument(recording);
	status = perf_record(recording->options, tracefs_event_list(&recording->events),
			     recording->capture, error);
	undo_instrumenting(recording);
	if (status < 0)
		return error_set(error, "recording %s", error->message);
	if (!has_contents(recording->capture))
		return error_set(error, "perf record %s and captured nothing%s",
				 tool_ending(status).text,
				 geteuid() ? "; it needs root, or CAP_PERFMON, or "
					     "kernel.perf_event_paranoid set to -1"
					   : "");
	/* perf passes on the status of the command, whose trace is of interest all the same. */
	if (status)
		terminal_say("%s or perf %s", recording->options->operands[0],
			     tool_ending(status).text);
	if (!recording->options->quiet)
		terminal_say("recorded %zu tracepoints to %s", recording->events.count,
			     recording->capture);
	return 0;
}

static int record(struct recording *recording)
{
	char *old_path = NULL;
	sigset_t signals;
	int status;

	if (tracefs_find_events(&recording->events, &recording->error) ||
	    output_probe(recording->capture, &recording->error))
		return -1;
	perf_hold_signals(&signals);
	status = overwrite_keep_old(recording->capture, &old_path, &recording->error)
			 ?: run_perf(recording);
	if (status && old_path && !has_contents(recording->capture))
		rename(old_path, recording->capture);
	else if (!status && old_path && !recording->options->quiet)
		terminal_say("kept the earlier %s as %s", recording->capture, old_path);
	perf_release_signals(&signals);
	free(old_path);
	return status;
}

static int record_and_report(const struct options *options, struct options report,
			     const char *capture)
{
	struct recording recording = { options, tool_path(capture) };
	int status = EXIT_FAILED;

	if (record(&recording)) {
		terminal_say("%s", recording.error.message);
	} else {
		report.operands = &recording.capture;
		report.operand_count = 1;
		status = cmd_report(&report);
	}
	sink_free(&recording.events.list);
	free(recording.capture);
	return status;
}

int cmd_record(const struct options *options)
{
	struct options report = *options;
	const char *capture = NULL;
	int status;

	if (!options->operand_count)
		return terminal_usage_error("give a command to record, such as: "
					    "gtline record -- sleep 5");
	memset(&report.outputs, 0, sizeof(report.outputs));
	status = sort_outputs(options, &report, &capture) ?: cmd_report_check(&report);
	if (status == EXIT_DONE)
		status = record_and_report(options, report, capture ? capture : DEFAULT_CAPTURE);
	vec_free(&report.outputs);
	return status;
}
