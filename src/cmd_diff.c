/* gtline diff BEFORE AFTER: what changed between two runs, each a trace or a saved summary. */
#include "analysis/diff/headline.h"
#include "src/commands.h"
#include "src/operands.h"
#include "src/terminal.h"

static size_t over_threshold(const struct diff *diff)
{
	return diff->over_threshold + diff->pace.is_over_threshold;
}

static json_t *described(const char *title, const char *name, const struct profile *profile,
			 const struct names *names)
{
	json_t *warnings = json_array();

	vec_for_each(warning, &profile->warnings)
		json_array_append_new(warnings, json_string(names_string(names, *warning)));
	return json_pack("{ss ss so}", "title", title, "name", name, "warnings", warnings);
}

static int write_outputs(const struct operands *runs, const struct diff *diff)
{
	char *headline = diff_headline(diff);
	struct change_report report = {
		"diff",
		headline,
		diff->causes.count ? diff->causes.at->subject : 0,
		diff->threshold_percent,
		json_pack("{sI sI sI sI sI}", "over_threshold", (json_int_t)over_threshold(diff),
			  "tested", (json_int_t)diff->tested, "slower", (json_int_t)diff->slower,
			  "faster", (json_int_t)diff->faster, "threads_alike",
			  (json_int_t)diff->threads_alike),
		json_pack("[oo]", described("Before", runs->names[0], &diff->before, &diff->names),
			  described("After", runs->names[1], &diff->after, &diff->names)),
		&diff->names,
		diff->tables,
		DIFF_TABLE_COUNT,
	};
	int status = EXIT_DONE;

	for (size_t i = 0; !status && i < operands_output_count(runs); i++)
		status = operands_write(runs, &report, operands_output(runs, i));
	json_decref(report.counts);
	json_decref(report.inputs);
	free(headline);
	return status;
}

static int judge(const struct diff *diff)
{
	const struct pace_change *pace = &diff->pace;

	if (!isnan(diff->threshold_percent) && !diff->tested && !pace->pair.after)
		terminal_say("--threshold: nothing has enough durations in both runs to be judged");
	if (pace->pair.after && pace->is_over_threshold)
		terminal_say("--threshold: the %s is %.1f%% longer, which is more than %g%%",
			     names_string(&diff->names, pace->pair.after->name),
			     100 * (pace->shift.ratio - 1), diff->threshold_percent);
	else if (diff->over_threshold)
		terminal_say("--threshold: slower by more than %g%%: %zu", diff->threshold_percent,
			     diff->over_threshold);
	return over_threshold(diff) ? EXIT_CONDITION : EXIT_DONE;
}

int cmd_diff(const struct options *options)
{
	struct operands runs;
	struct diff diff;
	int status;

	if (options->operand_count != 2)
		return terminal_usage_error(
			"diff takes two traces or summaries: gtline diff BEFORE AFTER");
	diff_init(&diff, options->threshold_percent);
	status = operands_open(&runs, options, "diff");
	status = status ?: operands_read(&runs, 0, &diff.before, &diff.names);
	status = status ?: operands_read(&runs, 1, &diff.after, &diff.names);
	if (!status) {
		diff_compare(&diff, options->selection.match);
		status = write_outputs(&runs, &diff);
		operands_say_warnings(&runs, 0, &diff.before, &diff.names);
		operands_say_warnings(&runs, 1, &diff.after, &diff.names);
	}
	status = status ?: judge(&diff);
	operands_free(&runs);
	diff_free(&diff);
	return status;
}
