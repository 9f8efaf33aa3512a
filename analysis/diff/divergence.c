#include "analysis/diff/divergence.h"

#include "analysis/diff/pairing.h"
#include "base/sink.h"

#define LAST_COMMON_CALLS 3

static const struct column columns[] = {
	[DIVERGENCE_PROCESS] = { "process", "Process", COLUMN_TEXT },
	[DIVERGENCE_BEFORE_THREAD] = { "before_thread", "Thread before", COLUMN_TEXT },
	[DIVERGENCE_AFTER_THREAD] = { "after_thread", "after", COLUMN_TEXT },
	[DIVERGENCE_OUTCOME] = { "outcome", "Outcome", COLUMN_TEXT },
	[DIVERGENCE_COMMON_COUNT] = { "common_calls", "Calls alike", COLUMN_COUNT },
	[DIVERGENCE_LAST_COMMON] = { "last_common", "The last of them", COLUMN_TEXT },
	[DIVERGENCE_BEFORE_CALL] = { "before_call", "Then, before", COLUMN_TEXT },
	[DIVERGENCE_AFTER_CALL] = { "after_call", "Then, after", COLUMN_TEXT },
};

const struct table_kind divergences_table = {
	"divergences",
	"Where the calls diverge",
	TABLE_COLUMNS(columns),
	.brief_rows = 8,
};

/* In the order of the table: what is likeliest to be the cause comes first. */
enum outcome {
	DIVERGES,
	FRAGMENT_DIVERGES,
	STOPS_EARLY,
	GOES_ON,
	FRAGMENT_ENDS,
	SUMMARY_ENDS,
	VANISHED,
	NEW,
	ALIKE,
};

static const char *const outcome_names[] = {
	[DIVERGES] = "diverges",
	[FRAGMENT_DIVERGES] = "diverges, unless the log has a gap here",
	[STOPS_EARLY] = "stops early",
	[GOES_ON] = "goes on longer",
	[FRAGMENT_ENDS] = "alike until the fragment ends",
	[SUMMARY_ENDS] = "alike as far as the summary goes",
	[VANISHED] = "vanished",
	[NEW] = "new",
};

static name_t next_before(const struct thread_pair *pair)
{
	return call_at(pair->before, pair->before_at + pair->length);
}

static name_t next_after(const struct thread_pair *pair)
{
	return call_at(pair->after, pair->after_at + pair->length);
}

static enum outcome outcome_of(const struct diff *diff, const struct thread_pair *pair)
{
	if (!pair->before || !pair->after)
		return pair->before ? VANISHED : NEW;
	if (next_before(pair) && next_after(pair))
		return diff->before.has_fragments || diff->after.has_fragments ? FRAGMENT_DIVERGES
									       : DIVERGES;
	if ((!next_before(pair) && pair->before->is_cut) ||
	    (!next_after(pair) && pair->after->is_cut))
		return SUMMARY_ENDS;
	if (next_before(pair))
		return diff->after.has_fragments ? FRAGMENT_ENDS : STOPS_EARLY;
	if (next_after(pair))
		return diff->before.has_fragments ? FRAGMENT_ENDS : GOES_ON;
	return ALIKE;
}

static name_t last_common(struct names *names, const struct thread_pair *pair)
{
	struct sink list = sink_to(SINK_MEMORY);
	name_t name;

	for (size_t back = min_size(pair->length, LAST_COMMON_CALLS); back; back--)
		sink_printf(&list, "%s%s",
			    names_string(names, call_at(pair->before,
							pair->before_at + pair->length - back)),
			    back > 1 ? ", " : "");
	name = names_add(names, sink_contents(&list));
	sink_free(&list);
	return name;
}

static void add_row(struct diff *diff, const struct thread_pair *pair, enum outcome outcome)
{
	const struct thread *before = pair->before, *after = pair->after;
	bool next_is_known = outcome != SUMMARY_ENDS;

	table_add(&diff->tables[DIFF_DIVERGENCES],
		  { .name = after    ? after->process
			    : before ? before->process
				     : 0 },
		  { .name = before ? before->id : 0 }, { .name = after ? after->id : 0 },
		  { .name = names_add(&diff->names, text_of(outcome_names[outcome])) },
		  { .integer = before && after ? (int64_t)pair->length : UNKNOWN },
		  { .name = last_common(&diff->names, pair) },
		  { .name = next_is_known ? next_before(pair) : 0 },
		  { .name = next_is_known ? next_after(pair) : 0 });
}

void diverge_threads(struct diff *diff)
{
	thread_pairs pairs;

	if (!diff->before.threads.count || !diff->after.threads.count)
		return;
	pairs = pair_threads(&diff->before, &diff->after);
	for (enum outcome outcome = 0; outcome < ALIKE; outcome++)
		vec_for_each(pair, &pairs)
			if (outcome_of(diff, pair) == outcome)
				add_row(diff, pair, outcome);
	diff->threads_alike = pairs.count - table_row_count(&diff->tables[DIFF_DIVERGENCES]);
	vec_free(&pairs);
}
