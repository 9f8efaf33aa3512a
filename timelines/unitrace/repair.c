#include "timelines/unitrace/repair.h"

#include "timelines/unitrace/repair_steps.h"

static bool waiter_is_far(const struct evidence *evidence, size_t index)
{
	const struct span *waiter = evidence_waiter(evidence, index);

	return waiter &&
	       sub_saturating(waiter->end_ns, evidence->commands.at[index]->end_ns) > LONG_NS;
}

/* Inside a long run, a wild value may fit the window, so without a wait a long one gets a look. */
static bool needs_a_look(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	int64_t submit_ns = evidence_submit_ns(evidence, index);

	if (!evidence_fits(evidence, index) || span->start_ns == span->end_ns)
		return true;
	if (evidence_waiter(evidence, index))
		return waiter_is_far(evidence, index);
	return span_duration_ns(span) > LOOSE_WAIT_SLACK_NS ||
	       (submit_ns != UNKNOWN && sub_saturating(span->start_ns, submit_ns) > LONG_NS);
}

static void repair_commands(struct repair *repair)
{
	struct evidence *evidence = &repair->evidence;

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];

		if (!needs_a_look(evidence, i))
			continue;
		if (!evidence->neighbours)
			evidence_study(evidence);
		repair_start(repair, i);
		if (!span->raw_duration_ns)
			repair_zero(repair, i);
		else if (!span->reason && waiter_is_far(evidence, i) && !span_is_wild(span))
			repair_lost_wraps(repair, i);
		else if (span->end_ns == add_saturating(span->start_ns, repair_recorded_ns(span)))
			repair_examine_end(repair, i);
	}
	repair_settle_ends(repair);
}

static void repair_calls(struct repair *repair)
{
	const struct evidence *evidence = &repair->evidence;

	for (size_t i = 0; i < evidence->dump->calls.count; i++) {
		struct span *span = &evidence->calls[i];
		int64_t start_ns =
			span->start_ns < INT64_MAX ? span->start_ns : evidence->horizon_ns;

		if (span_is_wild(span))
			repair_change(repair, span, start_ns, start_ns,
				      (struct verdict){
					      FINDING_IMPOSSIBLE_END, QUALITY_CLAMPED,
					      "its end fits no clock, and is cut to its start" });
	}
}

static void state(struct build *build, enum finding_kind kind, int64_t count, uint32_t work,
		  const char *outcome)
{
	finding_state(build->store, kind, count, work, "%s They were %s.",
		      finding_table[kind].statement, build->raw ? "left as recorded" : outcome);
}

void repair_spans(struct build *build, const struct dump *dump, size_t first_span)
{
	struct repair repair = { 0 };

	if (first_span == build->store->spans.count)
		return;
	repair.evidence = evidence_gather(build->store, dump, first_span);
	repair_calls(&repair);
	repair_commands(&repair);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		state(build, kind, repair.found[kind].count, repair.found[kind].first,
		      kind == FINDING_TORN_END || kind == FINDING_LATE_START ? "recovered"
		      : kind == FINDING_LOST_WRAP ? "recovered or estimated"
						  : "clamped or estimated");
	evidence_free(&repair.evidence);
	vec_free(&repair.suspects);
	vec_free(&repair.unproven);
}

void repair_total(struct build *build, struct total *total, int64_t run_time_ns)
{
	struct timer timer = timer_infer(NULL, 0);
	struct total mended = *total;
	struct torn_end torn;
	int64_t most_ns;

	timer.whole_us = false;
	if (timer_decode_torn(&timer, total->max_ns, min_i64(run_time_ns, total->max_ns / 2),
			      &torn) &&
	    torn.chance < MOST_CHANCE) {
		/* In a short run every torn end is too long by the same amount. */
		mended.total_ns %= total->max_ns - torn.duration_ns;
		mended.max_ns =
			max_i64(torn.duration_ns, mended.total_ns / max_i64(total->count, 1));
	} else {
		mended.max_ns = run_time_ns;
		mended.total_ns = max_i64(total->total_ns - total->max_ns, 0) + run_time_ns;
	}
	state(build, FINDING_IMPOSSIBLE_TOTAL, 1, NONE,
	      "decoded if they were torn ends, and otherwise cut to the length of the run");
	if (!__builtin_mul_overflow(run_time_ns, total->count, &most_ns))
		mended.total_ns = min_i64(mended.total_ns, most_ns);
	if (!build->raw)
		*total = mended;
	timer_free(&timer);
}
