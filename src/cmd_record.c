/* gtline record -- COMMAND...: captures the GPU's tracepoints with perf, and reports on them. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/commands.h"
#include "src/paths.h"
#include "src/terminal.h"
#include "src/tool.h"
#include "src/tracefs.h"

#define DEFAULT_CAPTURE "perf.data"

/* Each -o that names a kind of report goes to @report. One other may name the capture. */
static int sort_outputs(const struct options *options, struct options *report, const char **capture)
{
	vec_for_each(path, &options->outputs) {
		if (path_is_standard(*path) || writer_by_path(*path))
			*vec_push(&report->outputs) = *path;
		else if (*capture)
			return terminal_usage_error("both %s and %s would be the capture; end a "
						    "report's name in .html, .json or the like",
						    *capture, *path);
		else
			*capture = *path;
	}
	return EXIT_DONE;
}

/* Returns perf's status, or -1 if it could not be started. */
static int run_perf(const struct options *options, const char *events, const char *capture,
		    struct error *error)
{
	/* The monotonic clock is the one that OA recordings and Mesa use. */
	const char *start[] = { "perf", "record", "-a", "-k",	 "CLOCK_MONOTONIC",
				"-e",	events,	  "-o", capture, "--" };
	const char **argv = xcalloc(ARRAY_SIZE(start) + options->operand_count + 1, sizeof(*argv));
	/* Ctrl-C is for perf and the command. What they have by then is still reported on. */
	sighandler_t handler = signal(SIGINT, SIG_IGN);
	int status = -1;
	pid_t pid;

	memcpy(argv, start, sizeof(start));
	memcpy(argv + ARRAY_SIZE(start), options->operands, options->operand_count * sizeof(*argv));
	pid = tool_start(argv, TOOL_INHERIT, TOOL_INHERIT, error);
	if (pid >= 0)
		status = tool_wait(pid);
	signal(SIGINT, handler);
	free(argv);
	return status;
}

/* A capture left by an earlier run must not pass for this one's. */
static bool was_written(const char *path, const struct stat *before)
{
	struct stat now;

	return !stat(path, &now) && now.st_size &&
	       (now.st_ino != before->st_ino || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

static int record_events(const struct options *options, const struct tracefs_events *events,
			 const char *capture, struct error *error)
{
	struct stat before = { 0 };
	int status;

	if (events->lacks_low_level && !options->quiet)
		terminal_say("this kernel lacks CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS, "
			     "so i915's busy times will be estimates");
	stat(capture, &before);
	status = run_perf(options, events->list.bytes.at, capture, error);
	if (status < 0)
		return error_set(error, "recording %s", error->message);
	if (!was_written(capture, &before))
		return error_set(error, "perf record %s and captured nothing%s",
				 tool_ending(status).text,
				 geteuid() ? "; it needs root, or CAP_PERFMON, or "
					     "kernel.perf_event_paranoid set to -1"
					   : "");
	/* perf passes on the status of the command, whose trace is of interest all the same. */
	if (status)
		terminal_say("%s or perf %s", options->operands[0], tool_ending(status).text);
	if (!options->quiet)
		terminal_say("recorded %zu tracepoints to %s", events->count, capture);
	return 0;
}

static int record_and_report(const struct options *options, struct options report,
			     const char *capture)
{
	char *path = tool_path(capture);
	struct tracefs_events events;
	struct error error;
	int status = EXIT_FAILED;

	if (tracefs_find_events(&events, &error) || record_events(options, &events, path, &error)) {
		terminal_say("%s", error.message);
	} else {
		report.operands = &path;
		report.operand_count = 1;
		status = cmd_report(&report);
	}
	sink_free(&events.list);
	free(path);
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
	status = sort_outputs(options, &report, &capture);
	if (status == EXIT_DONE)
		status = record_and_report(options, report, capture ? capture : DEFAULT_CAPTURE);
	vec_free(&report.outputs);
	return status;
}
