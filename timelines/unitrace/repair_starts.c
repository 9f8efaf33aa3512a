/* Starts that are a wrap late, stale, or were never written. */
#include "timelines/unitrace/repair_steps.h"

/* How far from its neighbour a start may land when a wrap is taken off and no submit is known. */
#define NEIGHBOUR_SLACK_NS (100 * NS_PER_MS)

/* The first that is known of: its submission, its neighbours' starts, the start of the run. */
static int64_t likely_start_ns(const struct evidence *evidence, size_t index)
{
	const int64_t choices[] = { evidence_submit_ns(evidence, index),
				    evidence->neighbours[index].previous_start_ns,
				    evidence->neighbours[index].next_start_ns, evidence->start_ns };

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (choices[i] != UNKNOWN)
			return choices[i];
	return evidence->horizon_ns;
}

static void bound_start(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	int64_t submit_ns = evidence_submit_ns(evidence, index);
	int64_t start_ns = likely_start_ns(evidence, index);

	if (submit_ns != UNKNOWN)
		repair_move(repair, span, start_ns,
			    (struct verdict){ FINDING_IMPOSSIBLE_START, QUALITY_CLAMPED,
					      "its start is moved to its submission" });
	else
		repair_move(repair, span, start_ns,
			    (struct verdict){ FINDING_IMPOSSIBLE_START, QUALITY_ESTIMATED,
					      "its start is moved to that of a neighbour" });
	/* A stale duration may be plausible, and still not fit. */
	if (evidence_waiter(evidence, index) &&
	    span->end_ns > repair_latest_end(evidence, index).ns)
		repair_change(repair, span, start_ns, repair_latest_end(evidence, index).ns,
			      (struct verdict){ FINDING_IMPOSSIBLE_END, span->quality,
						repair_latest_end(evidence, index).reason });
}

static bool unwrap_start(struct repair *repair, size_t index, bool is_impossible)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t submit_ns = evidence_submit_ns(evidence, index);
	int64_t likely_ns = likely_start_ns(evidence, index);
	int64_t below_ns = submit_ns != UNKNOWN ? SAMPLING_SLACK_NS : NEIGHBOUR_SLACK_NS;
	int64_t above_ns = submit_ns != UNKNOWN ? WAIT_SLACK_NS : NEIGHBOUR_SLACK_NS, wrap_ns;

	if (!is_impossible && submit_ns == UNKNOWN &&
	    !evidence_outlasts_run(evidence, span->start_ns))
		return false;
	if (is_impossible && waiter)
		above_ns = clamp_i64(sub_saturating(waiter->end_ns, likely_ns), 0, NS_PER_S);
	wrap_ns = timer_wraps_ns(&evidence->timer, sub_saturating(span->start_ns, likely_ns),
				 below_ns, above_ns, 1);
	if (!wrap_ns)
		return false;
	/* A reused event still holds another command's times, so even the duration is not its own.
	 */
	if (evidence_has_twin(evidence, span->end_ns - wrap_ns, repair_recorded_ns(span)))
		bound_start(repair, index);
	else
		repair_move(repair, span, max_i64(span->start_ns - wrap_ns, submit_ns),
			    (struct verdict){ FINDING_LATE_START, QUALITY_RECOVERED,
					      "its start was one timer wrap late" });
	return true;
}

/* Later commands of its lane were over long before, and it waited for nothing that is recorded. */
static bool starts_out_of_turn(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	int64_t likely_ns = likely_start_ns(evidence, index);
	int64_t wait_ns = sub_saturating(span->start_ns, likely_ns);
	/* Without a submit time the wait may be a pause, after which a barrier can take no time. */
	bool may_be_instant = evidence_submit_ns(evidence, index) == UNKNOWN &&
			      (evidence->timer.whole_us || !repair_name_has(evidence, span, "]"));

	if (!evidence_outlasts_run(evidence, span->start_ns) ||
	    evidence_has_end(evidence, sub_saturating(span->start_ns, LOOSE_WAIT_SLACK_NS),
			     span->start_ns))
		return false;
	if (evidence->neighbours[index].later >= 2)
		return true;
	/* The last commands have too few after them, and must show the marks of a fault. */
	return wait_ns > RUN_SLACK_NS &&
	       ((!span->raw_duration_ns && !may_be_instant) ||
		timer_wraps_ns(&evidence->timer, wait_ns, NS_PER_S, 0, 1) ||
		timer_wraps_ns(&evidence->timer, sub_saturating(span->end_ns, likely_ns), 0,
			       LOOSE_WAIT_SLACK_NS, 1) ||
		span_is_wild(span));
}

/* An unwritten start spoils the duration too, but their sum is the true end, whole wraps late. */
static bool keep_true_end(struct repair *repair, size_t index, int64_t start_ns)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	int64_t latest_ns = repair_latest_end(evidence, index).ns;
	int64_t room_ns =
		latest_ns == UNKNOWN ? LOOSE_WAIT_SLACK_NS : sub_saturating(latest_ns, start_ns);
	int64_t wraps_ns = timer_wraps_ns(&evidence->timer, sub_saturating(span->end_ns, start_ns),
					  0, min_i64(room_ns, NS_PER_S), 2);

	if (wraps_ns)
		repair_change(repair, span, start_ns, span->end_ns - wraps_ns,
			      (struct verdict){ FINDING_IMPOSSIBLE_START, QUALITY_CLAMPED,
						"its start was never written, and is set to the "
						"earliest possible" });
	return wraps_ns;
}

void repair_start(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	int64_t submit_ns = evidence_submit_ns(evidence, index);
	int64_t start_ns = likely_start_ns(evidence, index);
	bool is_late = repair_is_too_late(evidence, index, span->start_ns);
	bool is_early = add_saturating(span->start_ns, SAMPLING_SLACK_NS) <
			max_i64(submit_ns, evidence->start_ns);

	if (!is_early && unwrap_start(repair, index, is_late))
		return;
	if (!is_early && !is_late && !starts_out_of_turn(evidence, index))
		return;
	if (!is_early && keep_true_end(repair, index, start_ns))
		return;
	bound_start(repair, index);
}
