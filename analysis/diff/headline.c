#include "analysis/diff/headline.h"

#include "base/units.h"

static struct quantity count_of(size_t count)
{
	return units_count((int64_t)count);
}

void put_pace_name(struct sink *out, const struct names *names, name_t name)
{
	const char *string = names_string(names, name);

	sink_printf(out, "%c%s", *string - 'a' + 'A', string + 1);
}

void put_first_cause(struct sink *out, const struct names *names, const struct cause_change *change,
		     enum item_kind unit)
{
	double growth_ns = cause_growth_ns(change);

	sink_printf(out, " Main cause: %s", cause_name(change->cause));
	if (change->rank != UNKNOWN)
		sink_printf(out, ", rank %jd", (intmax_t)change->rank);
	if (change->subject)
		sink_printf(out, " (%s)", names_string(names, change->subject));
	sink_printf(out, ", %s %s", units_duration(whole_ns(fabs(growth_ns))).text,
		    growth_ns > 0 ? "more" : "less");
	if (unit != ITEM_RUN)
		sink_printf(out, " a %s", item_kind_names[unit]);
	sink_char(out, '.');
}

static void put_pace(struct sink *out, const struct diff *diff)
{
	const struct pace_change *pace = &diff->pace;

	put_pace_name(out, &diff->names, pace->pair.after->name);
	sink_printf(out, ": %s before, %s after", units_duration(pace->shift.before_ns).text,
		    units_duration(pace->shift.after_ns).text);
	if (pace->pair.after->kind != ITEM_RUN)
		sink_printf(out, " (%s of %s and %s)", pace->shift.figure,
			    units_count(pace->pair.before->count).text,
			    units_count(pace->pair.after->count).text);
	if (pace->is_shown)
		sink_printf(out, ": %.1f%% %s", 100 * fabs(pace->shift.ratio - 1), pace->change);
	else
		sink_printf(out, ": %s", pace->change);
	if (pace->is_over_threshold)
		sink_printf(out, ", over the threshold of %g%%", diff->threshold_percent);
	sink_char(out, '.');
	if (table_row_count(&diff->tables[DIFF_CAUSES]))
		put_first_cause(out, &diff->names, diff->causes.at, pace->pair.after->kind);
	sink_char(out, '\n');
}

char *diff_headline(const struct diff *diff)
{
	size_t unlike = table_row_count(&diff->tables[DIFF_DIVERGENCES]);
	struct sink line = sink_to(SINK_MEMORY);

	if (diff->pace.pair.after)
		put_pace(&line, diff);
	if (diff->tested)
		sink_printf(
			&line, "Durations: %s slower, %s faster, %s with no change beyond chance.",
			count_of(diff->slower).text, count_of(diff->faster).text,
			count_of(diff->tested - diff->slower - diff->faster - diff->waited).text);
	else
		sink_string(&line, "Nothing has enough durations in both runs to show a change.");
	if (diff->waited)
		sink_printf(&line, " Only waited longer or less: %s.", count_of(diff->waited).text);
	if (diff->tested && !isnan(diff->threshold_percent))
		sink_printf(&line, " Clearly over the threshold of %g%%: %s.",
			    diff->threshold_percent, count_of(diff->over_threshold).text);
	if (unlike || diff->threads_alike)
		sink_printf(&line, " Threads that made the same calls: %s of %s.",
			    count_of(diff->threads_alike).text,
			    count_of(diff->threads_alike + unlike).text);
	return sink_terminate(&line);
}
