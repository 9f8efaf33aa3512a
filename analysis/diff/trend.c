#include "analysis/diff/trend.h"

#include "analysis/diff/evidence.h"
#include "analysis/diff/identity.h"
#include "analysis/diff/pace.h"

/* How often chance alone may pass for a change: of the pace, and of all the names together. */
#define TREND_FALSE_ALARM_RATE 0.001

void trend_init(struct trend *trend, double threshold_percent)
{
	*trend = (struct trend){ .threshold_percent = threshold_percent };
	names_init(&trend->names);
}

void trend_free(struct trend *trend)
{
	vec_for_each(run, &trend->runs)
		profile_free(run);
	vec_for_each(series, &trend->series) {
		vec_free(&series->points);
		vec_free(&series->levels);
	}
	vec_free(&trend->runs);
	vec_free(&trend->series);
	vec_free(&trend->changes);
	vec_free(&trend->worse);
	map_free(&trend->by_name);
	map_free(&trend->kernels);
	names_free(&trend->names);
}

/* Where commands have names, an engine's or a process's durations only repeat theirs. */
static bool is_followed(const struct profile *run, const struct item *item)
{
	if (item_is_pace(item))
		return pace_measures_run(run, item);
	return item_mean_ns(item) > 0 && !profile_is_coarse_for(run, item->total_ns) &&
	       (item->kind <= ITEM_CALL || (!run->work_ns && item->kind != ITEM_DEVICE_ENGINE));
}

void trend_add(struct trend *trend, struct profile *run)
{
	list_kernels(&trend->kernels, &trend->names, run);
	vec_for_each(item, &run->items) {
		struct trend_series *series;
		uint32_t *index;

		if (!is_followed(run, item))
			continue;
		index = map_put(&trend->by_name, map_key(item->kind, item->name));
		if (*index == NONE) {
			*index = trend->series.count;
			*vec_push(&trend->series) =
				(struct trend_series){ item->kind, .name = item->name };
		}
		series = &trend->series.at[*index];
		series->role = item->role;
		*vec_push(&series->points) = (struct trend_point){
			trend->runs.count,
			item->count,
			{ item->p50_ns > 0 ? (double)item->p50_ns : NAN, item_mean_ns(item) },
		};
	}
	profile_free_details(run);
	*vec_push(&trend->runs) = *run;
}

/* A median is a whole number of ticks, and a change of one tick says little. */
static double rounding_of(const double *values, size_t count)
{
	double least = INFINITY;

	for (size_t i = 1; i < count; i++)
		if (values[i] != values[i - 1])
			least = fmin(least, fabs(log(values[i] / values[i - 1])));
	return isinf(least) ? 0 : least / 2;
}

/* Empty if some run lacks the figure. */
static level_vec levels_in(const struct trend_series *series, enum figure figure, double rate)
{
	VEC(double) values = { 0 };
	level_vec levels = { 0 };

	vec_for_each(point, &series->points)
		if (!isnan(point->ns[figure]))
			*vec_push(&values) = point->ns[figure];
	if (values.count == series->points.count)
		levels = levels_of(
			values.at, values.count,
			fmax(figure == FIGURE_P50 ? rounding_of(values.at, values.count) : 0,
			     LEAST_DEVIATION),
			rate);
	vec_free(&values);
	return levels;
}

/* The mean shows what only some ranks or steps have, but the median is the steadier. */
static void find_levels(struct trend_series *series, double rate)
{
	level_vec of_means = levels_in(series, FIGURE_MEAN, rate / FIGURE_COUNT);

	if (series->kind != ITEM_KERNEL && series->kind != ITEM_RUN)
		series->levels = levels_in(series, FIGURE_P50, rate / FIGURE_COUNT);
	if (of_means.count > series->levels.count) {
		vec_free(&series->levels);
		series->levels = of_means;
		series->figure = FIGURE_MEAN;
	} else {
		vec_free(&of_means);
	}
}

/* The best of the paces that most runs have. */
static const struct trend_series *find_pace(const struct trend *trend)
{
	const struct trend_series *best = NULL;

	vec_for_each(series, &trend->series)
		if (series->kind <= ITEM_RUN && 2 * series->points.count > trend->runs.count &&
		    (!best || series->kind < best->kind))
			best = series;
	return best;
}

/* By name: the kernels with a launch shape that some of their runs lack. */
static bool *find_reshaped(const struct trend *trend)
{
	bool *is_reshaped = xcalloc(trend->names.texts.count, sizeof(*is_reshaped));

	vec_for_each(series, &trend->series) {
		name_t kernel = series->kind == ITEM_COMMAND
					? kernel_of(&trend->kernels, &trend->names, series->name)
					: 0;
		uint32_t index = map_get(&trend->by_name, map_key(ITEM_KERNEL, kernel));

		if (kernel != series->name && index != NONE &&
		    series->points.count < trend->series.at[index].points.count)
			is_reshaped[kernel] = true;
	}
	return is_reshaped;
}

static bool is_worth_judging(const struct trend *trend, const struct trend_series *series,
			     const bool *is_reshaped)
{
	bool is_marked = trend->pace && trend->pace->kind < ITEM_CYCLE;

	if (series->points.count < TREND_LEAST_RUNS)
		return false;
	if (series->kind == ITEM_KERNEL)
		return is_reshaped[series->name];
	return series->kind > ITEM_RUN || !is_marked || series->kind == trend->pace->kind;
}

/* Run number @run, counted in the units of @pace, which may be NULL. */
static struct paced_run paced(const struct trend *trend, const struct trend_series *pace,
			      uint32_t run)
{
	size_t at = pace ? vec_lower_bound(&pace->points, run, run) : 0;

	if (!pace || at == pace->points.count || pace->points.at[at].run != run)
		return (struct paced_run){ &trend->runs.at[run], ITEM_RUN, 1 };
	return (struct paced_run){ &trend->runs.at[run], pace->kind, pace->points.at[at].count };
}

/* The point of @level that lies nearest to its value, and so stands for it. */
static const struct trend_point *typical_point(const struct trend_series *series,
					       const struct level *level)
{
	const struct trend_point *first = &series->points.at[level->first], *best = first;

	for (const struct trend_point *point = first; point < first + level->count; point++)
		if (fabs(point->ns[series->figure] - level->value) <
		    fabs(best->ns[series->figure] - level->value))
			best = point;
	return best;
}

/* Looks at a typical run of either level. Returns false if the runs only did other work. */
static bool explain(struct trend *trend, struct trend_change *change)
{
	const struct trend_series *series = change->series;
	const struct trend_series *pace = series->kind <= ITEM_RUN ? series : trend->pace;
	const struct trend_point *old = typical_point(series, change->before);
	const struct trend_point *new = typical_point(series, change->after);
	struct paced_run before = paced(trend, pace, old->run),
			 after = paced(trend, pace, new->run);
	double ratio = change_ratio(change), per_step = (double)new->count / (double)after.count;
	double own_ratio = ratio;
	cause_changes causes;

	if (series->kind == ITEM_RUN)
		own_ratio = ratio_for_same_work(ratio, before.profile, after.profile);
	if (series->kind == ITEM_KERNEL)
		own_ratio = ratio * per_step * (double)before.count / (double)old->count;
	if (log(own_ratio) / log(ratio) < 0.5)
		return false;
	if (series != pace && !role_waits(series->role))
		return true;
	causes = divide_change(&trend->names, before, after, ratio > 1);
	change->has_cause = series == pace && causes.count;
	if (change->has_cause)
		change->cause = causes.at[0];
	change->only_waited = only_waited(&causes, series->role,
					  (change->after->value - change->before->value) *
						  per_step / after.profile->rank_count);
	vec_free(&causes);
	return true;
}

static void add_changes(struct trend *trend, const struct trend_series *series)
{
	struct trend_change worst = { series, series->levels.at, vec_last(&series->levels) };

	for (const struct level *level = series->levels.at; level < worst.after; level++) {
		struct trend_change change = { series, level, level + 1 };

		if (explain(trend, &change))
			*vec_push(&trend->changes) = change;
		if (level->value < worst.before->value)
			worst.before = level;
	}
	if (vec_last(&series->points)->run == trend->runs.count - 1 &&
	    change_ratio(&worst) > 1 + trend->threshold_percent / 100 && explain(trend, &worst) &&
	    !worst.only_waited)
		*vec_push(&trend->worse) = worst;
}

static int64_t weight_of(const struct trend_change *change)
{
	if (change->series->kind <= ITEM_RUN)
		return INT64_MAX - change->series->kind;
	if (change->only_waited)
		return -1;
	return whole_ns(fabs(change->after->value - change->before->value) *
			(double)change_point(change)->count);
}

static void sort_changes(trend_changes *changes)
{
	vec_for_each(change, changes)
		change->sort_key = -weight_of(change);
	vec_sort_by(changes, sort_key);
}

void trend_find(struct trend *trend, const struct match *match)
{
	bool *matches = match ? match_names(match, &trend->names) : NULL;
	bool *is_reshaped = find_reshaped(trend);
	VEC(struct trend_series *) judged = { 0 };
	double paces = 0;

	trend->pace = find_pace(trend);
	vec_for_each(series, &trend->series) {
		if ((matches && !matches[series->name]) ||
		    !is_worth_judging(trend, series, is_reshaped))
			continue;
		*vec_push(&judged) = series;
		paces += series->kind <= ITEM_RUN;
	}
	trend->tested = judged.count;
	vec_for_each(series, &judged) {
		find_levels(*series,
			    TREND_FALSE_ALARM_RATE / ((*series)->kind <= ITEM_RUN
							      ? paces
							      : (double)judged.count - paces));
		if ((*series)->levels.count > 1)
			add_changes(trend, *series);
	}
	sort_changes(&trend->changes);
	sort_changes(&trend->worse);
	vec_free(&judged);
	free(is_reshaped);
	free(matches);
}
