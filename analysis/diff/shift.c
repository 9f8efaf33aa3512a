#include "analysis/diff/shift.h"

#include "analysis/diff/evidence.h"
#include "base/sink.h"

const struct column shift_columns[SHIFT_COLUMN_COUNT] = {
	{ "kind", "Kind", COLUMN_TEXT },
	{ "name", "Name", COLUMN_TEXT },
	{ "change", "Change", COLUMN_TEXT },
	{ "figure", "In", COLUMN_TEXT },
	{ "before_ns", "Before", COLUMN_DURATION },
	{ "after_ns", "After", COLUMN_DURATION },
	{ "change_percent", "By", COLUMN_PERCENT },
	{ "effect_ns", "Effect", COLUMN_DURATION },
	{ "p_value", NULL, COLUMN_NUMBER },
	{ "before_distribution", NULL, COLUMN_TEXT },
	{ "after_distribution", NULL, COLUMN_TEXT },
};

bool can_be_ranked(struct pair pair, double level)
{
	return pair.before->independent_count > 0 && pair.after->independent_count > 0 &&
	       least_chance_of_longer(pair.before, pair.after) < level;
}

struct shift typical_shift(struct pair pair, double level)
{
	struct shift shift = { "p50", pair.before->p50_ns, pair.after->p50_ns, 1 };

	shift.chance = fmin(chance_of_longer(pair.before, pair.after, TYPICAL_MARGIN),
			    chance_of_longer(pair.after, pair.before, TYPICAL_MARGIN));
	if (shift.chance < level)
		shift.ratio = typical_ratio(pair.before, pair.after);
	shift.effect_ns = (double)pair.after->total_ns * (1 - 1 / shift.ratio);
	return shift;
}

struct shift mean_shift(struct pair pair)
{
	double before_ns = item_mean_ns(pair.before), after_ns = item_mean_ns(pair.after);

	return (struct shift){ "mean",
			       whole_ns(before_ns),
			       whole_ns(after_ns),
			       after_ns / before_ns,
			       (after_ns - before_ns) * (double)pair.after->count,
			       NAN };
}

static union cell distribution_cell(struct names *names, const struct histogram *histogram)
{
	struct sink text = sink_to(SINK_MEMORY);
	union cell cell;

	vec_for_each(bucket, &histogram->buckets)
		sink_printf(&text, "%jd:%u ", (intmax_t)bucket->key, bucket->index);
	cell.name = names_add(names, text_trim_end(sink_contents(&text)));
	sink_free(&text);
	return cell;
}

void shift_add(struct table *table, struct names *names, struct pair pair, const char *change,
	       struct shift shift)
{
	table_add(table, word_cell(names, item_kind_names[pair.after->kind]),
		  { .name = pair.after->name }, word_cell(names, change),
		  word_cell(names, shift.figure), { .integer = shift.before_ns },
		  { .integer = shift.after_ns }, { .real = percent_of_ratio(shift.ratio) },
		  { .integer = whole_ns(shift.effect_ns) }, { .real = shift.chance },
		  distribution_cell(names, &pair.before->histogram),
		  distribution_cell(names, &pair.after->histogram));
}
