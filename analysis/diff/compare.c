#include "analysis/diff/compare.h"

#include "analysis/diff/divergence.h"
#include "analysis/diff/evidence.h"
#include "analysis/diff/identity.h"

#define TAIL_MARGIN 1.25
#define COUNT_MARGIN 1.1
/* Clocks whose ticks differ by this factor are unlike. */
#define UNLIKE_CLOCKS 10
/* What is worth mentioning though unproven, if no threshold says. */
#define NOTABLE_PERCENT 10
/* A cause is listed if it changed by this much of a step. */
#define LEAST_CAUSE_PERCENT 1
/* Its subject is blamed if that is this share of the main cause's change. */
#define LEAST_BLAME_SHARE 0.25

static const struct column cause_columns[] = {
	{ "cause", "Cause", COLUMN_TEXT },
	{ "subject", "Subject", COLUMN_TEXT },
	{ "rank", "Rank", COLUMN_ID },
	{ "before_ns", "Before", COLUMN_DURATION },
	{ "after_ns", "After", COLUMN_DURATION },
	{ "change_ns", "Change", COLUMN_DURATION },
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
	[DIFF_PACE] = { "pace", "Pace", TABLE_COLUMNS(shift_columns), 8 },
	[DIFF_PROBLEMS] = { "problems", "Tests, errors, leaks and findings",
			    TABLE_COLUMNS(count_columns), 20 },
	[DIFF_DURATIONS] = { "durations", "Slower or faster", TABLE_COLUMNS(shift_columns), 20 },
	[DIFF_COUNTS] = { "counts", "More or fewer", TABLE_COLUMNS(count_columns), 20 },
	[DIFF_UNDECIDED] = { "undecided", "Too few samples to tell from chance",
			     TABLE_COLUMNS(shift_columns), 5 },
	[DIFF_WAITS] = { "waits", "Waited for something else", TABLE_COLUMNS(shift_columns), 5 },
	[DIFF_COMPARED] = { "compared", "All that both runs have",
			    TABLE_COLUMNS(compared_columns) },
};

/* By the unit in which the causes are counted. */
static const struct table_kind cause_kinds[] = {
	[ITEM_FRAME] = { "causes", "Causes, in the mean frame", TABLE_COLUMNS(cause_columns), 8 },
	[ITEM_STEP] = { "causes", "Causes, in the mean step", TABLE_COLUMNS(cause_columns), 8 },
	[ITEM_CYCLE] = { "causes", "Causes, in the mean cycle", TABLE_COLUMNS(cause_columns), 8 },
	[ITEM_RUN] = { "causes", "Causes", TABLE_COLUMNS(cause_columns), 8 },
};

struct comparison {
	struct diff *diff;
	/*
	 * The chance below which a difference counts. Each test gets an equal part of the rate of
	 * false alarms (Bonferroni), so a run with many kernels raises no more of them.
	 */
	double duration_level;
	double count_level;
	double steps_ratio;   /* how many more steps the later run has; 1 without steps */
	bool commands_differ; /* in which of them ran, or how often */
	bool commands_waited; /* so that their engines were busy for longer, or less */
	struct map blamed;    /* from a subject to its row among the causes */
};

void diff_init(struct diff *diff, double threshold_percent)
{
	*diff = (struct diff){ .threshold_percent = threshold_percent };
	names_init(&diff->names);
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		diff->tables[i].kind = &table_kinds[i];
	diff->tables[DIFF_CAUSES].kind = &cause_kinds[ITEM_RUN];
	diff->tables[DIFF_DIVERGENCES].kind = &divergences_table;
}

void diff_free(struct diff *diff)
{
	for (size_t i = 0; i < DIFF_TABLE_COUNT; i++)
		vec_free(&diff->tables[i].cells);
	vec_free(&diff->causes);
	profile_free(&diff->before);
	profile_free(&diff->after);
	names_free(&diff->names);
}

static bool counts_differ(int64_t a, int64_t b, double level)
{
	return chance_of_more(min_i64(a, b), max_i64(a, b), COUNT_MARGIN) < level;
}

/* Whether two counts differ both in all and for each step, since more steps do more of all. */
static bool occurs_otherwise(const struct comparison *comparison, int64_t old, int64_t new)
{
	return counts_differ(old, new, comparison->count_level) &&
	       counts_differ(whole_ns((double)old * comparison->steps_ratio), new,
			     comparison->count_level);
}

/* @before or @after is NULL for what only the other run has. */
static void compare_counts(struct comparison *comparison, const struct item *before,
			   const struct item *after)
{
	struct diff *diff = comparison->diff;
	const struct item *item = before ? before : after;
	int64_t old = before ? before->count : 0, new = after ? after->count : 0;
	bool is_problem = item->kind >= ITEM_ERROR;
	bool supported = occurs_otherwise(comparison, old, new);
	const char *change = new > old ? "more" : "fewer";

	if (item->is_reshaped)
		change = before ? "old shape" : "new shape";
	else if (!before || !after)
		change = before ? "vanished" : "new";
	else if (is_problem
			 ? old == new || item->kind == ITEM_FINDING
			 : !supported || (item->kind >= ITEM_ENGINE && comparison->commands_differ))
		return;
	comparison->commands_differ |= supported && item->kind == ITEM_COMMAND;
	table_add(&diff->tables[is_problem ? DIFF_PROBLEMS : DIFF_COUNTS],
		  word_cell(&diff->names, item_kind_names[item->kind]), { .name = item->name },
		  word_cell(&diff->names, change), { .integer = old }, { .integer = new },
		  { .integer = whole_ns((double)(new - old) * item_mean_ns(item)) });
}

/* Mentions a large difference in the means, for a pair that cannot be tested. */
static void add_undecided(struct diff *diff, struct pair pair)
{
	double notable = isnan(diff->threshold_percent) ? NOTABLE_PERCENT : diff->threshold_percent;
	struct shift shift = mean_shift(pair);

	if (shift.before_ns > 0 && fabs(shift.ratio - 1) > notable / 100)
		shift_add(&diff->tables[DIFF_UNDECIDED], &diff->names, pair, "", shift);
}

/* A change in the slowest few, beyond the @typical ratio by which all have changed. */
static struct shift tail_shift(struct pair pair, double typical, double level)
{
	struct shift shift = { "p99", pair.before->p99_ns, pair.after->p99_ns, 1, .chance = 1 };
	double ratio = (double)max_i64(shift.after_ns, 1) / (double)max_i64(shift.before_ns, 1);
	double rise = TAIL_MARGIN * fmax(typical, 1), fall = TAIL_MARGIN / fmin(typical, 1);

	if (fminf(pair.before->independent_count, pair.after->independent_count) <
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

/*
 * A change on one rank of many leaves the median alone, and one in a rare command has too few
 * samples. It counts if the critical path blames the name for a change of pace, and the mean
 * agrees.
 */
static struct shift blamed_shift(const struct comparison *comparison, struct pair pair)
{
	uint32_t row = map_get(&comparison->blamed, pair.after->name);
	struct shift shift = mean_shift(pair);

	if (row == NONE || shift.before_ns <= 0 || pair.after->kind > ITEM_CALL ||
	    !(fabs(log(shift.ratio)) > log(1 + NOTABLE_PERCENT / 100.0)) ||
	    (shift.ratio > 1) != (cause_growth_ns(&comparison->diff->causes.at[row]) > 0))
		shift.ratio = 1;
	return shift;
}

static bool waited(const struct diff *diff, struct pair pair, struct shift shift)
{
	const struct item *pace = diff->pace.pair.after;
	const struct item *item = pair.after->role ? pair.after : pair.before;

	/* Every rank waits, but the path passes through one. */
	return pace && only_waited(&diff->causes, item->role,
				   shift.effect_ns / (double)pace->count / diff->after.rank_count);
}

/* Returns the verdict. */
static const char *test_durations(struct comparison *comparison, struct pair pair)
{
	struct diff *diff = comparison->diff;
	struct shift typical = can_be_ranked(pair, comparison->duration_level)
				       ? typical_shift(pair, comparison->duration_level)
				       : (struct shift){ .ratio = 1 };
	struct shift tail = tail_shift(pair, typical.ratio, comparison->duration_level);
	bool is_plain = typical.ratio != 1 || tail.ratio != 1;
	const struct shift shifts[] = { is_plain ? typical : blamed_shift(comparison, pair), tail };
	bool is_slower = fmax(shifts[0].ratio, tail.ratio) > 1, is_wait;

	diff->tested++;
	if (shifts[0].ratio == 1 && tail.ratio == 1)
		return "no change shown";
	is_wait = waited(diff, pair, shifts[shifts[0].ratio == 1]);
	for (const struct shift *shift = shifts; shift < shifts + ARRAY_SIZE(shifts); shift++)
		if (shift->ratio != 1)
			shift_add(&diff->tables[is_wait ? DIFF_WAITS : DIFF_DURATIONS],
				  &diff->names, pair,
				  shift->ratio > 1 ? (is_wait ? "longer" : "slower")
						   : (is_wait ? "shorter" : "faster"),
				  *shift);
	if (is_wait) {
		diff->waited++;
		comparison->commands_waited |= pair.after->kind < ITEM_CALL;
		return is_slower ? "waited longer" : "waited less";
	}
	diff->slower += is_slower;
	diff->faster += !is_slower;
	diff->over_threshold +=
		is_over_threshold(pair, typical.ratio, tail.ratio, diff->threshold_percent);
	return is_slower ? "slower" : "faster";
}

static bool has_samples(struct pair pair)
{
	return pair.before->independent_count > 0 && pair.after->independent_count > 0;
}

/* The loader's default clock counts milliseconds, so that most calls seem to take 0 or 1. */
static bool is_below_clock(const struct profile *run, const struct profile *other, struct pair pair)
{
	double ticks =
		run->shortest_ns > UNLIKE_CLOCKS * other->shortest_ns ? LEAST_COARSE_TICKS : 1;

	return run->has_zero_durations && pair.before->p50_ns != UNKNOWN &&
	       pair.after->p50_ns != UNKNOWN &&
	       (double)max_i64(pair.before->p50_ns, pair.after->p50_ns) <
		       (ticks - 0.5) * run->shortest_ns;
}

static void compare_durations(struct comparison *comparison, struct pair pair)
{
	struct diff *diff = comparison->diff;
	const char *verdict = "too few samples";

	if (pair.before->total_ns == UNKNOWN || pair.after->total_ns == UNKNOWN)
		verdict = "not timed";
	else if (is_below_clock(&diff->before, &diff->after, pair) ||
		 is_below_clock(&diff->after, &diff->before, pair))
		verdict = "too short for the clock";
	/* Dropping short commands would look like slowing down. */
	else if (pair.after->kind >= ITEM_ENGINE && comparison->commands_differ)
		verdict = "ran other commands";
	else if (pair.after->kind >= ITEM_ENGINE && comparison->commands_waited)
		verdict = "includes waiting";
	/* Half as many launches may each do twice as much. */
	else if (pair.after->kind == ITEM_KERNEL &&
		 occurs_otherwise(comparison, pair.before->count, pair.after->count))
		verdict = "launched otherwise";
	else if (can_be_ranked(pair, comparison->duration_level) ||
		 blamed_shift(comparison, pair).ratio != 1)
		verdict = test_durations(comparison, pair);
	else
		add_undecided(diff, pair);
	table_add(&diff->tables[DIFF_COMPARED],
		  word_cell(&diff->names, item_kind_names[pair.after->kind]),
		  { .name = pair.after->name }, { .integer = pair.before->count },
		  { .integer = pair.after->count }, { .integer = pair.before->total_ns },
		  { .integer = pair.after->total_ns }, { .integer = pair.before->p50_ns },
		  { .integer = pair.after->p50_ns }, word_cell(&diff->names, verdict));
}

static int64_t largest_effect_first(int64_t effect_ns)
{
	return effect_ns == UNKNOWN ? 1 : -llabs(effect_ns);
}

static void find_causes(struct comparison *comparison)
{
	struct diff *diff = comparison->diff;
	struct pair pace = diff->pace.pair;

	diff->tables[DIFF_CAUSES].kind = &cause_kinds[pace.after->kind];
	comparison->steps_ratio = (double)pace.after->count / (double)pace.before->count;
	diff->causes = divide_change(
		&diff->names,
		(struct paced_run){ &diff->before, pace.before->kind, pace.before->count },
		(struct paced_run){ &diff->after, pace.after->kind, pace.after->count },
		diff->pace.shift.ratio > 1);
	vec_for_each(change, &diff->causes) {
		if (!diff->pace.is_shown || 100 * fabs(cause_growth_ns(change)) <
						    LEAST_CAUSE_PERCENT * item_mean_ns(pace.before))
			continue;
		if (cause_growth_ns(change) / cause_growth_ns(diff->causes.at) >=
			    LEAST_BLAME_SHARE &&
		    map_get(&comparison->blamed, change->subject) == NONE)
			*map_put(&comparison->blamed, change->subject) = change - diff->causes.at;
		table_add(&diff->tables[DIFF_CAUSES],
			  word_cell(&diff->names, cause_name(change->cause)),
			  { .name = change->subject }, { .integer = change->rank },
			  { .integer = whole_ns(change->before_ns) },
			  { .integer = whole_ns(change->after_ns) },
			  { .integer = whole_ns(cause_growth_ns(change)) });
	}
}

static void match_items(struct diff *diff, const struct match *match)
{
	bool *matches = match ? match_names(match, &diff->names) : NULL;

	match_engines(&diff->before, &diff->after);
	match_shapes(&diff->before, &diff->after, &diff->names);
	if (matches) {
		profile_keep_named(&diff->before, matches);
		profile_keep_named(&diff->after, matches);
	}
	free(matches);
}

void diff_compare(struct diff *diff, const struct match *match)
{
	struct comparison comparison = { diff, .steps_ratio = 1 };
	VEC(struct pair) pairs = { 0 };
	double tests = 0;

	match_items(diff, match);
	diff->pace = compare_pace(&diff->tables[DIFF_PACE], &diff->names, &diff->before,
				  &diff->after, diff->threshold_percent);
	if (diff->pace.pair.after)
		find_causes(&comparison);

	comparison.count_level = FALSE_ALARM_RATE / (double)max_size(diff->after.items.count, 1);
	vec_for_each(after, &diff->after.items) {
		struct pair pair = { profile_find(&diff->before, after), after };

		if (item_is_pace(after))
			continue;
		compare_counts(&comparison, pair.before, after);
		if (!pair.before || after->kind >= ITEM_ERROR)
			continue;
		*vec_push(&pairs) = pair;
		tests += has_samples(pair);
	}
	vec_for_each(before, &diff->before.items)
		if (!item_is_pace(before) && !profile_find(&diff->after, before))
			compare_counts(&comparison, before, NULL);

	comparison.duration_level = FALSE_ALARM_RATE / fmax(tests, 1);
	vec_for_each(pair, &pairs)
		compare_durations(&comparison, *pair);
	vec_free(&pairs);
	map_free(&comparison.blamed);
	for (enum diff_table table = DIFF_DURATIONS; table <= DIFF_WAITS; table++)
		table_sort(&diff->tables[table], "effect_ns", largest_effect_first);
	diverge_threads(diff);
}
