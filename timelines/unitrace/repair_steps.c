#include "timelines/unitrace/repair_steps.h"

void repair_change(struct repair *repair, struct span *span, int64_t start_ns, int64_t end_ns,
		   struct verdict verdict)
{
	struct store *store = repair->evidence.store;
	name_t reason = store_name(store, verdict.reason);

	if (start_ns != span->start_ns && span > store->spans.at && span[-1].work == span->work) {
		span[-1].end_ns = max_i64(start_ns, span[-1].start_ns);
		span[-1].quality = verdict.quality;
		span[-1].reason = reason;
	}
	span->start_ns = start_ns;
	span->end_ns = max_i64(start_ns, end_ns);
	if (span->quality == QUALITY_MEASURED || verdict.quality != QUALITY_RECOVERED)
		span->quality = verdict.quality;
	if (span->reason) {
		span->reason = names_printf(&store->names, "%s; %s",
					    store_string(store, span->reason), verdict.reason);
		return;
	}
	span->reason = reason;
	span->finding = verdict.finding;
	if (!repair->found[verdict.finding].count++)
		repair->found[verdict.finding].first = span->work;
}

int64_t repair_recorded_ns(const struct span *span)
{
	return span->flags & DURATION_UNSIGNED ? INT64_MAX : max_i64(span->raw_duration_ns, 0);
}

void repair_move(struct repair *repair, struct span *span, int64_t start_ns, struct verdict verdict)
{
	repair_change(repair, span, start_ns, add_saturating(start_ns, repair_recorded_ns(span)),
		      verdict);
}

bool repair_name_has(const struct evidence *evidence, const struct span *span, const char *part)
{
	const struct store *store = evidence->store;

	return strstr(store_string(store, store->works.at[span->work].name), part);
}

struct bound repair_latest_end(const struct evidence *evidence, size_t index)
{
	const struct span *waiter = evidence_waiter(evidence, index);

	if (waiter)
		return (struct bound){ sub_saturating(waiter->end_ns, evidence->dump->rounding_ns),
				       QUALITY_CLAMPED,
				       "cut to the end of the call that saw it complete" };
	return (struct bound){ evidence->neighbours[index].was_flushed ? evidence->flushed_ns
								       : evidence->closed_ns,
			       QUALITY_CLAMPED, "cut to the end of the run" };
}

bool repair_is_too_late(const struct evidence *evidence, size_t index, int64_t time_ns)
{
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t slack_ns = RUN_SLACK_NS, latest_ns = repair_latest_end(evidence, index).ns;
	int64_t submit_ns = evidence_submit_ns(evidence, index);

	if (waiter)
		slack_ns = repair_name_has(evidence, waiter, "Event") ||
					   repair_name_has(evidence, waiter, "Fence")
				   ? WAIT_SLACK_NS
				   : LOOSE_WAIT_SLACK_NS;
	if (waiter && submit_ns != UNKNOWN)
		slack_ns += max_i64(sub_saturating(latest_ns, submit_ns), 0) / DRIFT_RATIO;
	return time_ns == INT64_MAX ||
	       (latest_ns != UNKNOWN && sub_saturating(time_ns, latest_ns) > slack_ns);
}
