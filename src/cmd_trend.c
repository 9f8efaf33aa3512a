/* gtline trend RUN...: where each lasting change began, over many runs, oldest first. */
#include "analysis/diff/trend_tables.h"
#include "src/commands.h"
#include "src/operands.h"
#include "src/terminal.h"

/* Of the latest change of pace, which the headline tells. */
static name_t blamed_subject(const struct trend *trend)
{
	name_t subject = 0;

	vec_for_each(change, &trend->changes)
		if (change->series == trend->changes.at->series)
			subject = change->cause.subject;
	return subject;
}

/* A script gets its own paths back. */
static int write_output(const struct operands *runs, struct trend *trend, const char *path)
{
	char *const *run_names = strcmp(operands_format(runs, path), "json") != 0
					 ? runs->names
					 : runs->options->operands;
	char *headline = trend_headline(trend, runs->names);
	struct table tables[TREND_TABLE_COUNT];
	struct change_report report = {
		"trend",
		headline,
		blamed_subject(trend),
		trend->threshold_percent,
		json_pack("{sI sI}", "over_threshold", (json_int_t)trend->worse.count, "tested",
			  (json_int_t)trend->tested),
		NULL,
		&trend->names,
		tables,
		TREND_TABLE_COUNT,
	};
	int status;

	trend_tabulate(trend, run_names, tables);
	status = operands_write(runs, &report, path);
	for (size_t i = 0; i < TREND_TABLE_COUNT; i++)
		vec_free(&tables[i].cells);
	json_decref(report.counts);
	free(headline);
	return status;
}

static int judge(const struct trend *trend)
{
	if (!isnan(trend->threshold_percent) && !trend->tested)
		terminal_say("--threshold: nothing has durations in enough runs to be judged");
	if (!trend->worse.count)
		return EXIT_DONE;
	terminal_say("--threshold: slower by more than %g%% in the newest run: %zu",
		     trend->threshold_percent, trend->worse.count);
	return EXIT_CONDITION;
}

int cmd_trend(const struct options *options)
{
	size_t count = options->operand_count;
	struct trend trend;
	struct operands runs;
	int status;

	if (count < TREND_LEAST_RUNS)
		return terminal_usage_error(
			"trend takes %d or more runs, oldest first, as in \"gtline trend "
			"nightly/*.json\"; a folder is one run, and diff compares two",
			TREND_LEAST_RUNS);
	trend_init(&trend, options->threshold_percent);
	status = operands_open(&runs, options, "trend");
	for (size_t i = 0; !status && i < count; i++) {
		struct profile profile = { 0 };

		status = operands_read(&runs, i, &profile, &trend.names);
		trend_add(&trend, &profile);
	}
	if (!status) {
		trend_find(&trend, options->selection.match);
		for (size_t i = 0; !status && i < operands_output_count(&runs); i++)
			status = write_output(&runs, &trend, operands_output(&runs, i));
		operands_say_warnings(&runs, count - 1, vec_last(&trend.runs), &trend.names);
	}
	status = status ?: judge(&trend);
	operands_free(&runs);
	trend_free(&trend);
	return status;
}
