#include "analysis/diff/compare.h"

#include "analysis/diff/divergence.h"
#include "analysis/diff/evidence.h"

/*
 * How often chance alone may pass for a slowdown, over all the names together. Each test gets an
 * equal part (Bonferroni), so a run with many kernels raises no more false alarms.
 */
#define FALSE_ALARM_RATE 0.01
/* A slowdown that is real must also be beyond the threshold, with this much doubt at most. */
#define THRESHOLD_DOUBT 0.05
/* No number of samples shows a smaller change: whole runs differ by that much, as do buckets. */
#define TYPICAL_MARGIN 1.02
#define TAIL_MARGIN 1.25
#define COUNT_MARGIN 1.1
/* Clocks whose steps differ by this factor agree only on durations of so many steps. */
#define UNLIKE_CLOCKS 10
#define LEAST_COARSE_STEPS 50
/* What is worth mentioning though unproven, if no threshold says. */
#define NOTABLE_PERCENT 10

static const char *const kind_names[ITEM_KIND_COUNT] = {
	"command", "call", "engine", "process", "error", "leak", "finding", "test",
};

static const struct column duration_columns[] = {
	{ "kind", "Kind", COLUMN_TEXT },
	{ "name", "Name", COLUMN_TEXT },
	{ "change", "Change", COLUMN_TEXT },
	{ "figure", "In", COLUMN_TEXT },
	{ "before_ns", "Before", COLUMN_DURATION },
	{ "after_ns", "After", COLUMN_DURATION },
	{ "change_percent", "By", COLUMN_PERCENT },
	{ "effect_ns", "Effect", COLUMN_DURATION },
	{ "p_value", NULL, COLUMN_NUMBER },
};

static const struct column count_columns[] = {
	{ "kind", "Kind", COLUMN_TEXT },	  { "name", "Name", COLUMN_TEXT },
	{ "change", "Change", COLUMN_TEXT },	  { "before_count", "Before", COLUMN_COUNT },
	{ "after_count", "After", COLUMN_COUNT }, { "effect_ns", "Effect", COLUMN_DURATION },
};

static const struct column compared_columns[] = {
	{ "kind", "Kind", COLUMN_TEXT },
	{ "name", "Name", COLUMN_TEXT },
	{ "before_count", "Count before", COLUMN_COUNT },
	{ "after_count", "after", COLUMN_COUNT },
	{ "before_total_ns", "Total before", COLUMN_DURATION },
	{ "after_total_ns", "after", COLUMN_DURATION },
	{ "before_p50_ns", "p50 before", COLUMN_DURATION },
	{ "after_p50_ns", "after", COLUMN_DURATION },
	{ "verdict", "Verdict", COLUMN_TEXT },
};

static const struct table_kind table_kinds[DIFF_TABLE_COUNT] = {
	[DIFF_PROBLEMS] = { "problems", "Tests, errors, leaks and findings",
			    TABLE_COLUMNS(count_columns), 20 },
	[DIFF_DURATIONS] = { "durations", "Slower or faster", TABLE_COLUMNS(duration_columns), 20 },
	[DIFF_COUNTS] = { "counts", "More or fewer", TABLE_COLUMNS(count_columns), 20 },
	[DIFF_UNDECIDED] = { "undecided", "Too few samples to tell from chance",
			     TABLE_COLUMNS(duration_columns), 5 },
	[DIFF_COMPARED] = { "compared", "All that both runs have",
			    TABLE_COLUMNS(compared_columns) },
};

struct comparison {
	struct diff *diff;
	double duration_level; /* the chance below which a difference counts */
	double count_level;
	bool commands_differ; /* in which ran, or how often */
};

struct pair {
	const struct item *before;
	const struct item *after;
};

/* A difference in one figure. */
struct shift {
	const char *figure;
	int64_t before_ns;
	int64_t after_ns;
	double ratio;
	double effect_ns;
	double chance;
};

void diff_init(struct diff *diff, double threshold_percent)
{
	*diff = (struct diff){ .threshold_percent = threshold_percent };
	names_init(&diff->names);
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		diff->tables[i].kind = i == DIFF_DIVERGENCES ? &divergences_table : &table_kinds[i];
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		vec_free(&diff->tables[i].cells);
	profile_free(&diff->before);
	profile_free(&diff->after);
	names_free(&diff->names);
}

static name_t word(struct diff *diff, const char *string)
{
	return names_add(&diff->names, text_of(string));
}

static int64_t whole_ns(double ns)
{
	return isnan(ns) ? UNKNOWN : llround(fmax(fmin(ns, 9e18), -9e18));
}

static double mean_ns(const struct item *item)
{
	if (item->total_ns == UNKNOWN || !item->count)
		return NAN;
	return (double)item->total_ns / (double)item->count;
}

/* @before or @after is NULL for what only the other run has. */
static void compare_counts(struct comparison *comparison, const struct item *before,
			   const struct item *after)
{
	struct diff *diff = comparison->diff;
	const struct item *item = before ? before : after;
	int64_t old = before ? before->count : 0, new = after ? after->count : 0;
	bool is_problem = item->kind >= ITEM_ERROR;
	bool supported = chance_of_more(min_i64(old, new), max_i64(old, new), COUNT_MARGIN) <
			 comparison->count_level;
	const char *change = new > old ? "more" : "fewer";

	if (!before || !after)
		change = before ? "vanished" : "new";
	else if (is_problem ? old == new || item->kind == ITEM_FINDING : !supported)
		return;
	comparison->commands_differ |= supported && item->kind == ITEM_COMMAND;
	table_add(&diff->tables[is_problem ? DIFF_PROBLEMS : DIFF_COUNTS],
		  { .name = word(diff, kind_names[item->kind]) }, { .name = item->name },
		  { .name = word(diff, change) }, { .integer = old }, { .integer = new },
		  { .integer = whole_ns((double)(new - old) * mean_ns(item)) });
}

static void add_shift(struct diff *diff, enum diff_table table, const struct item *item,
		      const char *change, struct shift shift)
{
	table_add(&diff->tables[table], { .name = word(diff, kind_names[item->kind]) },
		  { .name = item->name }, { .name = word(diff, change) },
		  { .name = word(diff, shift.figure) }, { .integer = shift.before_ns },
		  { .integer = shift.after_ns }, { .real = round(1e4 * (shift.ratio - 1)) / 100 },
		  { .integer = whole_ns(shift.effect_ns) }, { .real = shift.chance });
}

/* Mentions a large difference in the means, for a pair that cannot be tested. */
static void add_undecided(struct diff *diff, struct pair pair)
{
	double before_ns = mean_ns(pair.before), after_ns = mean_ns(pair.after);
	double notable = isnan(diff->threshold_percent) ? NOTABLE_PERCENT : diff->threshold_percent;

	if (before_ns > 0 && fabs(after_ns / before_ns - 1) > notable / 100)
		add_shift(diff, DIFF_UNDECIDED, pair.after, "",
			  (struct shift){ "mean", whole_ns(before_ns), whole_ns(after_ns),
					  after_ns / before_ns,
					  (after_ns - before_ns) * (double)pair.after->count,
					  NAN });
}

static struct shift typical_shift(struct pair pair, double level)
{
	struct shift shift = { "p50", pair.before->p50_ns, pair.after->p50_ns, 1 };

	shift.chance = fmin(chance_of_longer(pair.before, pair.after, TYPICAL_MARGIN),
			    chance_of_longer(pair.after, pair.before, TYPICAL_MARGIN));
	if (shift.chance < level)
		shift.ratio = typical_ratio(pair.before, pair.after);
	shift.effect_ns = mean_ns(pair.after) * (double)pair.after->count * (1 - 1 / shift.ratio);
	return shift;
}

/* A change in the slowest few, beyond the @typical ratio by which all have changed. */
static struct shift tail_shift(struct pair pair, double typical, double level)
{
	struct shift shift = { "p99", pair.before->p99_ns, pair.after->p99_ns, 1, .chance = 1 };
	double ratio = (double)max_i64(shift.after_ns, 1) / (double)max_i64(shift.before_ns, 1);
	double rise = TAIL_MARGIN * fmax(typical, 1), fall = TAIL_MARGIN / fmin(typical, 1);

	if (fmin(pair.before->independent_count, pair.after->independent_count) <
	    LEAST_TAIL_SAMPLES)
		return shift;
	if (ratio > rise)
		shift.chance = chance_of_longer_tail(pair.before, pair.after, rise);
	else if (1 / ratio > fall)
		shift.chance = chance_of_longer_tail(pair.after, pair.before, fall);
	if (shift.chance < level)
		shift.ratio = ratio;
	shift.effect_ns = ((double)shift.after_ns - (double)shift.before_ns * typical) *
			  (double)pair.after->count / 100;
	return shift;
}

static bool is_over_threshold(struct pair pair, double typical, double tail,
			      double threshold_percent)
{
	double limit = 1 + threshold_percent / 100;

	return (typical > limit &&
		chance_of_longer(pair.before, pair.after, limit) < THRESHOLD_DOUBT) ||
	       (tail > limit &&
		chance_of_longer_tail(pair.before, pair.after, limit) < THRESHOLD_DOUBT);
}

/* Returns the verdict. */
static const char *test_durations(struct diff *diff, struct pair pair, double level)
{
	struct shift typical = typical_shift(pair, level);
	const struct shift shifts[] = { typical, tail_shift(pair, typical.ratio, level) };
	double worst = fmax(shifts[0].ratio, shifts[1].ratio);

	diff->tested++;
	if (shifts[0].ratio == 1 && shifts[1].ratio == 1)
		return "no change shown";
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++)
		if (shifts[i].ratio != 1)
			add_shift(diff, DIFF_DURATIONS, pair.after,
				  shifts[i].ratio > 1 ? "slower" : "faster", shifts[i]);
	diff->slower += worst > 1;
	diff->faster += worst <= 1;
	diff->over_threshold +=
		is_over_threshold(pair, shifts[0].ratio, shifts[1].ratio, diff->threshold_percent);
	return worst > 1 ? "slower" : "faster";
}

static bool has_samples(struct pair pair)
{
	return pair.before->independent_count > 0 && pair.after->independent_count > 0;
}

/* The loader's default clock counts milliseconds, so that most calls seem to take 0 or 1. */
static bool is_below_clock(const struct profile *run, const struct profile *other, struct pair pair)
{
	double steps =
		run->shortest_ns > UNLIKE_CLOCKS * other->shortest_ns ? LEAST_COARSE_STEPS : 1;

	return run->has_zeros && pair.before->p50_ns != UNKNOWN && pair.after->p50_ns != UNKNOWN &&
	       (double)max_i64(pair.before->p50_ns, pair.after->p50_ns) <
		       (steps - 0.5) * run->shortest_ns;
}

static void compare_durations(const struct comparison *comparison, struct pair pair)
{
	struct diff *diff = comparison->diff;
	const char *verdict = "too few samples";

	if (pair.before->total_ns == UNKNOWN || pair.after->total_ns == UNKNOWN)
		verdict = "not timed";
	else if (is_below_clock(&diff->before, &diff->after, pair) ||
		 is_below_clock(&diff->after, &diff->before, pair))
		verdict = "too short for the clock";
	else if (pair.after->kind >= ITEM_ENGINE && comparison->commands_differ)
		verdict = "ran other commands"; /* Dropping short ones would look like slowing down.
						 */
	else if (has_samples(pair) &&
		 least_chance_of_longer(pair.before, pair.after) < comparison->duration_level)
		verdict = test_durations(diff, pair, comparison->duration_level);
	else
		add_undecided(diff, pair);
	table_add(&diff->tables[DIFF_COMPARED],
		  { .name = word(diff, kind_names[pair.after->kind]) },
		  { .name = pair.after->name }, { .integer = pair.before->count },
		  { .integer = pair.after->count }, { .integer = pair.before->total_ns },
		  { .integer = pair.after->total_ns }, { .integer = pair.before->p50_ns },
		  { .integer = pair.after->p50_ns }, { .name = word(diff, verdict) });
}

static void sort_by_effect(struct table *table)
{
	struct table sorted = { .kind = table->kind };
	size_t column = table_column(table, "effect_ns");
	keyed_vec order = { 0 };

	for (size_t row = 0; row < table_row_count(table); row++) {
		int64_t effect_ns = table_row(table, row)[column].integer;

		keyed_add(&order, effect_ns == UNKNOWN ? 1 : -llabs(effect_ns), row);
	}
	keyed_sort(&order);
	vec_for_each(item, &order)
		table_add_cells(&sorted, table_row(table, item->index), table->kind->column_count);
	vec_free(&order);
	vec_free(&table->cells);
	*table = sorted;
}

void diff_compare(struct diff *diff)
{
	struct comparison comparison = { diff };
	VEC(struct pair) pairs = { 0 };
	double tests = 0;

	comparison.count_level = FALSE_ALARM_RATE / (double)max_size(diff->after.items.count, 1);
	vec_for_each(after, &diff->after.items) {
		struct pair pair = { profile_find(&diff->before, after), after };

		compare_counts(&comparison, pair.before, after);
		if (!pair.before || after->kind >= ITEM_ERROR)
			continue;
		*vec_push(&pairs) = pair;
		tests += has_samples(pair);
	}
	vec_for_each(before, &diff->before.items)
		if (!profile_find(&diff->after, before))
			compare_counts(&comparison, before, NULL);

	comparison.duration_level = FALSE_ALARM_RATE / fmax(tests, 1);
	vec_for_each(pair, &pairs)
		compare_durations(&comparison, *pair);
	vec_free(&pairs);
	for (enum diff_table table = DIFF_DURATIONS; table <= DIFF_UNDECIDED; table++)
		sort_by_effect(&diff->tables[table]);
	diverge_threads(diff);
}
