#include "analysis/diff/pace.h"

#include "analysis/diff/evidence.h"
#include "base/units.h"

/* Of two ratios, what both show: the one nearer to 1, or 1 if they disagree. */
static double agreed_ratio(double a, double b)
{
	return fmax(fmin(a, b), fmin(fmax(a, b), 1));
}

double ratio_for_same_work(double ratio, const struct profile *before, const struct profile *after)
{
	double work = before->work_count && after->work_count
			      ? after->work_count / before->work_count
			      : 1;

	/* Many more launches that take the device no longer are the same work, done worse. */
	if (before->work_ns && after->work_ns)
		work = agreed_ratio(work, after->work_ns / before->work_ns);
	return agreed_ratio(ratio, ratio / work);
}

bool pace_measures_run(const struct profile *profile, const struct item *item)
{
	const struct item *run = item->kind == ITEM_CYCLE ? profile_first(profile, ITEM_RUN) : NULL;

	/* A log with no path may count milliseconds, and have too few calls to show that. */
	if (!profile->path.count && item->total_ns % NS_PER_MS == 0 &&
	    item->total_ns < LEAST_COARSE_TICKS * NS_PER_MS)
		return false;
	return item->total_ns > 0 && item->count && (!run || item->total_ns > run->total_ns / 2) &&
	       !profile_is_coarse_for(profile, item->total_ns);
}

static void name_change(struct pace_change *pace)
{
	pace->is_shown = pace->shift.chance < FALSE_ALARM_RATE;
	pace->change = !pace->is_shown	       ? "no change shown"
		       : pace->shift.ratio > 1 ? "slower"
					       : "faster";
}

/* The median shows a change in every step, and the mean one that only some steps have. */
static struct pace_change compare_steps(struct pair pair, double limit)
{
	struct pace_change pace = { pair, mean_shift(pair) };
	bool is_longer = pace.shift.ratio > 1;
	struct shift typical;
	double of_medians;

	pace.shift.chance =
		chance_of_longer_mean(is_longer ? pair.before : pair.after,
				      is_longer ? pair.after : pair.before, TYPICAL_MARGIN);
	name_change(&pace);
	pace.is_over_threshold =
		pace.is_shown && pace.shift.ratio > limit &&
		chance_of_longer_mean(pair.before, pair.after, limit) < THRESHOLD_DOUBT;
	if (!can_be_ranked(pair, FALSE_ALARM_RATE)) {
		if (!pace.is_shown && fabs(log(pace.shift.ratio)) > log(TYPICAL_MARGIN))
			pace.change = "too few to tell";
		return pace;
	}
	typical = typical_shift(pair, FALSE_ALARM_RATE);
	of_medians = (double)typical.after_ns / (double)typical.before_ns;
	/* The headline has the two medians, and its percentage should be theirs. */
	if (isfinite(of_medians) && log(of_medians) / log(typical.ratio) > 0.5 &&
	    typical.ratio != 1)
		typical.ratio = of_medians;
	pace.is_over_threshold |=
		typical.ratio > limit &&
		chance_of_longer(pair.before, pair.after, limit) < THRESHOLD_DOUBT;
	if (pace.is_shown && (typical.ratio == 1 ||
			      (is_longer && pace.shift.ratio > typical.ratio * TYPICAL_MARGIN)))
		return pace;
	pace.shift = typical;
	name_change(&pace);
	if (!pace.is_shown) {
		pace.shift.ratio = of_medians;
		pace.shift.effect_ns = NAN;
	}
	return pace;
}

/* The total time of the items of one kind in a run. */
struct time_sum {
	double total_ns;
	double variance;	 /* of that. An item too rare to have a histogram may have any */
	double worst_outlier_ns; /* the furthest that one duration lies above its mean */
};

static struct time_sum time_sum_of(const struct profile *own, const struct profile *other,
				   enum item_kind kind)
{
	struct time_sum sum = { 0 };

	vec_for_each(item, &own->items) {
		const struct item *counterpart;

		if (item->kind != kind || item->total_ns == UNKNOWN)
			continue;
		counterpart = profile_find(other, item);
		sum.total_ns += (double)item->total_ns;
		if (item->independent_count > 0) {
			sum.variance += variance_of(item) * pow((double)item->count, 2) /
					item->independent_count;
			sum.worst_outlier_ns =
				fmax(sum.worst_outlier_ns,
				     (double)vec_last(&item->histogram.buckets)->key -
					     item_mean_ns(item));
		} else if (counterpart && counterpart->total_ns != UNKNOWN) {
			sum.variance +=
				pow((double)item->total_ns - (double)counterpart->total_ns, 2) / 2;
		}
	}
	return sum;
}

/* The variance of the difference between the lengths of two runs, if only their work varies. */
static double variance_of_runs(struct pair pair, const struct profile *before,
			       const struct profile *after)
{
	enum item_kind parts = profile_first(after, ITEM_COMMAND)   ? ITEM_COMMAND
			       : profile_first(after, ITEM_PROCESS) ? ITEM_PROCESS
								    : ITEM_CALL;
	struct time_sum old = time_sum_of(before, after, parts),
			new = time_sum_of(after, before, parts);
	/* Work that runs side by side shares its variation, but one outlier holds up all. */
	double side_by_side = fmax(old.total_ns / (double)pair.before->total_ns, 1);
	double variance = fmax((old.variance + new.variance) / pow(side_by_side, 2),
			       pow(old.worst_outlier_ns, 2) + pow(new.worst_outlier_ns, 2));

	/* Work that took as long as before explains nothing, however much it might have varied. */
	return fmin(variance, pow(new.total_ns - old.total_ns, 2)) +
	       pow((double)pair.before->total_ns * LEAST_DEVIATION, 2);
}

/*
 * Each run has one length. What chance does to it is judged by the spread of the work inside it, so
 * a few outliers are no slowdown, while time in which nothing ran counts in full.
 */
static struct pace_change compare_runs(struct pair pair, const struct profile *before,
				       const struct profile *after, double limit)
{
	struct pace_change pace = { pair, mean_shift(pair) };
	double before_ns = (double)pair.before->total_ns, whole = pace.shift.ratio;
	double ratio = ratio_for_same_work(whole, before, after);
	double variance = variance_of_runs(pair, before, after);

	pace.shift.figure = "total";
	pace.shift.chance =
		upper_tail(before_ns * (fabs(ratio - 1) - (TYPICAL_MARGIN - 1)), variance);
	name_change(&pace);
	if (pace.is_shown) {
		pace.shift.ratio = ratio;
		pace.shift.effect_ns = (double)pair.after->total_ns * (1 - 1 / ratio);
	} else if (fabs(log(whole / ratio)) > log(TYPICAL_MARGIN)) {
		pace.change = "not the same work";
	} else if (fabs(log(whole)) > log(TYPICAL_MARGIN)) {
		pace.change = "may be chance";
	}
	pace.is_over_threshold = pace.is_shown && upper_tail(before_ns * (ratio - limit),
							     variance) < THRESHOLD_DOUBT;
	return pace;
}

/* A slowdown leads over a gain, and that over no change. Among equals, the first leads. */
static int precedence(const struct pace_change *pace)
{
	return pace->is_over_threshold + (pace->is_shown ? 1 + (pace->shift.ratio > 1) : 0);
}

struct pace_change compare_pace(struct table *table, struct names *names,
				const struct profile *before, const struct profile *after,
				double threshold_percent)
{
	double limit = 1 + threshold_percent / 100;
	struct pace_change lead = { 0 };
	bool is_marked = false;

	/* Where the program marks its frames or steps, the rest of the run is start-up. */
	for (enum item_kind kind = ITEM_FRAME; kind <= ITEM_RUN && !is_marked; kind++) {
		vec_for_each(item, &after->items) {
			struct pair pair = { item->kind == kind ? profile_find(before, item) : NULL,
					     item };
			struct pace_change pace;

			if (!pair.before || !pace_measures_run(before, pair.before) ||
			    !pace_measures_run(after, item))
				continue;
			pace = kind == ITEM_RUN ? compare_runs(pair, before, after, limit)
						: compare_steps(pair, limit);
			shift_add(table, names, pair, pace.change, pace.shift);
			is_marked |= kind < ITEM_CYCLE && pair.before->count > 1 && item->count > 1;
			if (!lead.pair.after || precedence(&pace) > precedence(&lead))
				lead = pace;
		}
	}
	return lead;
}
