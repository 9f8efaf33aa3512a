#include "src/invocation.h"

#include <stdio.h>
#include <unistd.h>

#include "base/units.h"
#include "src/help.h"
#include "src/load.h"
#include "src/out_of_memory.h"
#include "src/output.h"
#include "src/overwrite.h"
#include "src/terminal.h"

void invocation_init(struct invocation *invocation, const struct options *options,
		     size_t first_file)
{
	*invocation = (struct invocation){ options, first_file };
	store_init(&invocation->store);
}

void invocation_free(struct invocation *invocation)
{
	view_free(&invocation->view);
	store_free(&invocation->store);
	paths_free(&invocation->files);
	vec_free(&invocation->targets);
}

static void add_target(struct invocation *invocation, const char *path)
{
	*vec_push(&invocation->targets) = (struct target){
		path_is_standard(path) ? NULL : path,
		output_writer(path, invocation->options->format),
	};
}

int invocation_check_targets(struct invocation *invocation, target_check_fn *check)
{
	int status = EXIT_DONE;

	if (!invocation->options->outputs.count)
		add_target(invocation, NULL);
	vec_for_each(path, &invocation->options->outputs)
		add_target(invocation, *path);
	vec_for_each(target, &invocation->targets)
		status = status ? status : check(target, invocation->options);
	vec_for_each(target, &invocation->targets)
		status = status ? status : overwrite_check(target->path, &invocation->files, 0);
	return status;
}

static int list_files(struct invocation *invocation)
{
	size_t count = invocation->options->operand_count - invocation->first_file;
	char **paths = invocation->options->operands + invocation->first_file;

	if (!count && isatty(STDIN_FILENO)) {
		help_usage(stderr);
		return terminal_usage_error("give a file, or pipe a trace in");
	}
	if (count ? paths_expand_all(&invocation->files, paths, count, HARD_LINKS_ARE_ONE_FILE,
				     &invocation->error)
		  : paths_expand(&invocation->files, "-", &invocation->error))
		return terminal_fail(&invocation->error);
	return EXIT_DONE;
}

static void show_progress(const char *path, int64_t position)
{
	out_of_memory_note_reading(path, position);
	terminal_progress("gtline: read %s", units_bytes((double)position).text);
}

int invocation_load(struct invocation *invocation, target_check_fn *check)
{
	struct read_options read = invocation->options->read;
	int status = list_files(invocation) ?: invocation_check_targets(invocation, check);
	enum read_result result;

	if (status)
		return status;
	read.offsets = &invocation->options->seal.offsets;
	if (!invocation->options->quiet)
		read.progress = show_progress;
	result = load_files(&invocation->store, &invocation->files, &read, &invocation->error);
	out_of_memory_note_reading(NULL, 0);
	if (result == READ_TRACE)
		return EXIT_DONE;
	terminal_fail(&invocation->error);
	if (result == READ_NO_TRACE)
		help_capturing(stderr);
	return EXIT_FAILED;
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

int invocation_conclude(const struct invocation *invocation, bool shown)
{
	if (!invocation->options->quiet && !shown)
		say_findings(&invocation->view);
	return judge(&invocation->view, &invocation->options->gate);
}
