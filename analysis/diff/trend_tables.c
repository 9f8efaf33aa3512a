#include "analysis/diff/trend_tables.h"

#include "analysis/diff/headline.h"
#include "base/units.h"

static const char *const figure_names[FIGURE_COUNT] = { "p50", "mean" };

static const struct column change_columns[] = {
	{ "kind", "Kind", COLUMN_TEXT },
	{ "name", "Name", COLUMN_TEXT },
	{ "change", "Change", COLUMN_TEXT },
	{ "first_run", "From run", COLUMN_TEXT },
	{ "run", NULL, COLUMN_ID },
	{ "runs", "Runs", COLUMN_COUNT },
	{ "figure", "In", COLUMN_TEXT },
	{ "before_ns", "Before", COLUMN_DURATION },
	{ "after_ns", "After", COLUMN_DURATION },
	{ "change_percent", "By", COLUMN_PERCENT },
	{ "cause", NULL, COLUMN_TEXT },
	{ "subject", NULL, COLUMN_TEXT },
	{ "rank", NULL, COLUMN_ID },
	{ "p_value", NULL, COLUMN_NUMBER },
};

static const struct column run_columns[] = {
	{ "run", "Number", COLUMN_ID },
	{ "path", "Run", COLUMN_TEXT },
	{ "pace_ns", "Pace", COLUMN_DURATION },
	{ "warnings", "Warnings", COLUMN_COUNT },
};

static const struct column point_columns[] = {
	{ "kind", NULL, COLUMN_TEXT },
	{ "name", NULL, COLUMN_TEXT },
	{ "run", NULL, COLUMN_ID },
	{ "value_ns", NULL, COLUMN_DURATION },
	{ "level_ns", NULL, COLUMN_DURATION },
};

static const struct table_kind table_kinds[TREND_TABLE_COUNT] = {
	[TREND_CHANGES] = { "changes", "Lasting changes", TABLE_COLUMNS(change_columns), 20 },
	[TREND_WORSE] = { "worse", "Over the threshold, against the best level",
			  TABLE_COLUMNS(change_columns), 20 },
	[TREND_RUNS] = { "runs", "Runs", TABLE_COLUMNS(run_columns) },
	[TREND_POINTS] = { "points", NULL, TABLE_COLUMNS(point_columns) },
};

static const char *direction_of(const struct trend_change *change)
{
	if (change->only_waited)
		return change_ratio(change) > 1 ? "waited longer" : "waited less";
	return change_ratio(change) > 1 ? "slower" : "faster";
}

static void add_change(struct table *table, struct names *names, const struct trend_change *change,
		       char *const *run_names)
{
	const struct trend_series *series = change->series;
	uint32_t run = change_point(change)->run;

	table_add(
		table, word_cell(names, item_kind_names[series->kind]), { .name = series->name },
		word_cell(names, direction_of(change)), word_cell(names, run_names[run]),
		{ .integer = run + 1 }, { .integer = (int64_t)change->after->count },
		word_cell(names, series->kind == ITEM_RUN ? "total" : figure_names[series->figure]),
		{ .integer = whole_ns(change->before->value) },
		{ .integer = whole_ns(change->after->value) },
		{ .real = percent_of_ratio(change_ratio(change)) },
		word_cell(names, change->has_cause ? cause_name(change->cause.cause) : ""),
		{ .name = change->cause.subject },
		{ .integer = change->has_cause ? change->cause.rank : UNKNOWN },
		{ .real = change->after->chance });
}

static void add_points(struct table *table, struct names *names, const struct trend_series *series)
{
	vec_for_each(level, &series->levels)
		for (size_t i = level->first; i < level->first + level->count; i++)
			table_add(table, word_cell(names, item_kind_names[series->kind]),
				  { .name = series->name },
				  { .integer = series->points.at[i].run + 1 },
				  { .integer = whole_ns(series->points.at[i].ns[series->figure]) },
				  { .integer = whole_ns(level->value) });
}

static void add_runs(struct table *table, struct trend *trend, char *const *run_names)
{
	const struct trend_series *pace = trend->pace;

	for (size_t run = 0, at = 0; run < trend->runs.count; run++) {
		bool has_pace = pace && at < pace->points.count && pace->points.at[at].run == run;

		table_add(table, { .integer = (int64_t)run + 1 },
			  word_cell(&trend->names, run_names[run]),
			  { .integer = has_pace ? whole_ns(pace->points.at[at++].ns[pace->figure])
						: UNKNOWN },
			  { .integer = (int64_t)trend->runs.at[run].warnings.count });
	}
}

void trend_tabulate(struct trend *trend, char *const *run_names,
		    struct table tables[TREND_TABLE_COUNT])
{
	for (size_t i = 0; i < TREND_TABLE_COUNT; i++)
		tables[i] = (struct table){ .kind = &table_kinds[i] };
	vec_for_each(change, &trend->changes)
		add_change(&tables[TREND_CHANGES], &trend->names, change, run_names);
	vec_for_each(change, &trend->worse)
		add_change(&tables[TREND_WORSE], &trend->names, change, run_names);
	add_runs(&tables[TREND_RUNS], trend, run_names);
	vec_for_each(series, &trend->series)
		if (series == trend->pace || series->levels.count > 1)
			add_points(&tables[TREND_POINTS], &trend->names, series);
}

/* From one run to the next within a level, as a standard deviation. */
static double variation_percent(const struct trend_series *series)
{
	double squares = 0;

	vec_for_each(level, &series->levels)
		for (size_t i = level->first; i < level->first + level->count; i++)
			squares +=
				pow(log(series->points.at[i].ns[series->figure] / level->value), 2);
	return 100 * sqrt(squares / (double)(series->points.count - series->levels.count));
}

static void put_pace(struct sink *out, const struct trend *trend, char *const *run_names)
{
	const struct trend_change *latest = NULL;
	const struct trend_series *pace;

	vec_for_each(change, &trend->changes)
		if (change->series->kind <= ITEM_RUN &&
		    (!latest || change->series == latest->series))
			latest = change;
	pace = latest ? latest->series : trend->pace;
	if (!pace || !pace->levels.count)
		return;
	put_pace_name(out, &trend->names, pace->name);
	if (latest)
		sink_printf(out, ": %s before %s, %s from then on: %.1f%% %s.",
			    units_duration(whole_ns(latest->before->value)).text,
			    run_names[change_point(latest)->run],
			    units_duration(whole_ns(latest->after->value)).text,
			    100 * fabs(change_ratio(latest) - 1), direction_of(latest));
	else
		sink_printf(out, ": %s, with no lasting change.",
			    units_duration(whole_ns(vec_last(&pace->levels)->value)).text);
	if (latest && latest->has_cause)
		put_first_cause(out, &trend->names, &latest->cause, pace->kind);
	sink_printf(out, " Runs vary by %.1f%%.\n", variation_percent(pace));
}

char *trend_headline(const struct trend *trend, char *const *run_names)
{
	struct sink line = sink_to(SINK_MEMORY);

	put_pace(&line, trend, run_names);
	sink_printf(&line, "Trend of %s runs: %s lasting change%s in %s duration%s.",
		    units_count((int64_t)trend->runs.count).text,
		    trend->changes.count ? units_count((int64_t)trend->changes.count).text : "no",
		    trend->changes.count > 1 ? "s" : "", units_count((int64_t)trend->tested).text,
		    trend->tested == 1 ? "" : "s");
	if (!isnan(trend->threshold_percent))
		sink_printf(&line, " Over the threshold of %g%% in the newest run: %s.",
			    trend->threshold_percent,
			    units_count((int64_t)trend->worse.count).text);
	return sink_terminate(&line);
}
