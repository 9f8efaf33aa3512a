/*
 * A command is changed only if the trace contradicts it, or if its value is what unitrace's
 * arithmetic makes of one particular fault. One that merely looks wrong is flagged, and left alone.
 */
#include "timelines/unitrace/repair.h"

#include "timelines/unitrace/evidence.h"
#include "timelines/unitrace/torn.h"

/* The shortest wrap of any timer is longer than this. */
#define UNDER_A_WRAP_NS (100 * NS_PER_S)
#define MOST_LOST_WRAPS 64
/* A command is flagged at this many times the longest of its name. */
#define DOUBTFUL_RATIO 1000

struct repair {
	struct evidence evidence;
	VEC(uint32_t) examined;		   /* the commands that are not plainly sound */
	VEC(struct torn_end) suspect_ends; /* of those, the ones that may be torn */
	struct {
		int64_t count;
		uint32_t first_work;
	} found[FINDING_KIND_COUNT];
};

/* What became of the commands under each finding. The other findings change nothing. */
static const char *const outcomes[FINDING_KIND_COUNT] = {
	[FINDING_TORN_END] = "recovered",
	[FINDING_LATE_START] = "recovered",
	[FINDING_IMPOSSIBLE_START] = "clamped or estimated",
	[FINDING_IMPOSSIBLE_END] = "clamped or estimated",
	[FINDING_ZERO_DURATION] = "clamped or estimated",
};

/* A span counts under the first finding that it gets. */
static void flag(struct repair *repair, struct span *span, enum finding_kind kind)
{
	if (repair->found[span->finding].count)
		return;
	span->finding = kind;
	if (!repair->found[kind].count++)
		repair->found[kind].first_work = span->work;
}

static void set_end(struct repair *repair, struct span *span, enum finding_kind kind,
		    struct bound end)
{
	struct store *store = repair->evidence.store;
	struct recorded *recorded;

	recorded = span_keep_recorded(store, span);
	span->end_ns = max_i64(span->start_ns, end.ns);
	if (span->quality == QUALITY_MEASURED || end.quality != QUALITY_RECOVERED)
		span->quality = end.quality;
	recorded->reason = recorded->reason
				   ? names_printf(&store->names, "%s; %s",
						  store_string(store, recorded->reason), end.reason)
				   : store_name(store, end.reason);
	flag(repair, span, kind);
}

static int64_t recorded_duration_ns(const struct evidence *evidence, const struct span *span)
{
	return span->flags & DURATION_UNSIGNED ? INT64_MAX
					       : max_i64(evidence_recorded_ns(evidence, span), 0);
}

/* Moves a command with its recorded duration, and the end of its `ready` span with it. */
static void set_start(struct repair *repair, size_t index, enum finding_kind kind,
		      struct bound start)
{
	struct span *span = repair->evidence.commands.at[index];
	struct span *ready = evidence_ready_span(&repair->evidence, index);
	struct store *store = repair->evidence.store;

	span_keep_recorded(store, span);
	span->start_ns = start.ns;
	set_end(repair, span, kind,
		(struct bound){
			add_saturating(start.ns, recorded_duration_ns(&repair->evidence, span)),
			start.quality, start.reason });
	if (ready) {
		span_keep_recorded(store, ready);
		ready->end_ns = max_i64(start.ns, ready->start_ns);
		ready->quality = span->quality;
		span_set_reason(store, ready, span_reason(store, span));
	}
}

/* A barrier can take no time, but a kernel or a transfer, whose name ends in a size, cannot. */
static bool is_impossibly_short(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct stats *same_name;

	if (evidence_recorded_ns(evidence, span) || evidence->timer.whole_us ||
	    !evidence_name_has(evidence, span, "]"))
		return false;
	same_name = evidence_same_name(evidence, index);
	return same_name && same_name->p50_ns >= NS_PER_US;
}

/* Starts */

static struct bound earliest_start(const struct evidence *evidence, size_t index)
{
	int64_t submit_ns = evidence_submit_ns(evidence, index);

	if (submit_ns != UNKNOWN)
		return (struct bound){ submit_ns, QUALITY_CLAMPED,
				       "its start is moved to its submission" };
	if (index)
		return (struct bound){ evidence->commands.at[index - 1]->start_ns,
				       QUALITY_ESTIMATED,
				       "its start is moved to that of the command before" };
	return (struct bound){ max_i64(evidence->dump->start_ns, 0), QUALITY_CLAMPED,
			       "its start is moved to that of the run" };
}

/* unitrace takes a start just before its sample of the clock for a wrap. Gives that wrap, or 0. */
static int64_t wrap_in_start_ns(const struct evidence *evidence, size_t index)
{
	const struct device_command *command = &evidence->dump->commands.at[index];
	int64_t call_ns = command->submitter == NONE
				  ? 0
				  : span_duration_ns(&evidence->calls[command->submitter]);

	if (command->submit_ns == UNKNOWN)
		return 0;
	return timer_wraps_ns(
		&evidence->timer,
		sub_saturating(evidence->commands.at[index]->start_ns, command->submit_ns),
		SAMPLING_SLACK_NS, min_i64(call_ns, NS_PER_S) + SAMPLING_SLACK_NS, 1);
}

/* Whether nothing accounts for so late a start: no wait saw it, and no work led up to it. */
static bool start_is_unexplained(const struct evidence *evidence, size_t index)
{
	int64_t start_ns = evidence->commands.at[index]->start_ns;

	return !evidence_waiter(evidence, index) &&
	       sub_saturating(start_ns, earliest_start(evidence, index).ns) > RUN_SLACK_NS &&
	       !evidence_nearby_end(evidence, index, sub_saturating(start_ns, RUN_SLACK_NS),
				    add_saturating(start_ns, WAIT_SLACK_NS));
}

/* A start and an end that were never written are equal, and fall anywhere within a wrap. */
static bool was_never_timed(const struct evidence *evidence, size_t index)
{
	return evidence_submit_ns(evidence, index) != UNKNOWN &&
	       is_impossibly_short(evidence, index);
}

static bool start_is_doubtful(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	int64_t wait_ns = sub_saturating(span->start_ns, earliest_start(evidence, index).ns);
	uint32_t next = evidence->successors[index].next;

	if (!evidence_outlasts_host(evidence, span->start_ns))
		return false;
	if (next != NONE &&
	    sub_saturating(span->start_ns, evidence->commands.at[next]->start_ns) > RUN_SLACK_NS)
		return true;
	return timer_wraps_ns(&evidence->timer, wait_ns, NS_PER_S, QUEUE_WAIT_SLACK_NS, 1);
}

static void examine_start(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	bool is_impossible = evidence_starts_early(evidence, index) ||
			     evidence_rules_out(evidence, index, span->start_ns);
	int64_t wrap_ns;

	if (!is_impossible && !start_is_unexplained(evidence, index))
		return;
	wrap_ns = wrap_in_start_ns(evidence, index);
	/* A reused event still holds another command's times, so not even the duration is right. */
	if (wrap_ns && !evidence_nearby_copy(evidence, index, span->end_ns - wrap_ns))
		set_start(repair, index, FINDING_LATE_START,
			  (struct bound){ max_i64(span->start_ns - wrap_ns,
						  evidence_submit_ns(evidence, index)),
					  QUALITY_RECOVERED, "its start was one timer wrap late" });
	else if (is_impossible || wrap_ns || was_never_timed(evidence, index))
		set_start(repair, index, FINDING_IMPOSSIBLE_START, earliest_start(evidence, index));
	else if (start_is_doubtful(evidence, index))
		flag(repair, span, FINDING_DOUBTFUL_START);
}

/* Ends */

/* The median of its name, or else the next start, within whatever bound is proven. */
static struct bound estimated_end(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct stats *same_name = evidence_same_name(evidence, index);
	uint32_t next = evidence->successors[index].next;
	struct bound latest = evidence_latest_end(evidence, index);
	struct bound guess = { evidence->last_host_ns, QUALITY_ESTIMATED,
			       "cut to the host's last time in the trace" };

	if (same_name)
		guess = (struct bound){ add_saturating(span->start_ns, same_name->p50_ns),
					QUALITY_ESTIMATED,
					"given the median duration of commands with its name" };
	else if (next != NONE && evidence->commands.at[next]->start_ns > span->start_ns)
		guess = (struct bound){ evidence->commands.at[next]->start_ns, QUALITY_ESTIMATED,
					"cut to the start of the next command" };
	else if (latest.ns != UNKNOWN)
		return latest;
	return latest.ns != UNKNOWN && latest.ns < guess.ns ? latest : guess;
}

/* Any bound but the command's own wait may be minutes away, so an estimate is closer. */
static void replace_end(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;

	set_end(repair, evidence->commands.at[index], FINDING_IMPOSSIBLE_END,
		evidence_waiter(evidence, index) ? evidence_latest_end(evidence, index)
						 : estimated_end(evidence, index));
}

/* Whether the recorded end is no time at all, or lies just before the start. */
static bool end_is_meaningless(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];

	if (evidence_recorded_ns(evidence, span) < 0 || span->end_ns == INT64_MAX ||
	    evidence->dump->commands.at[index].lacks_end)
		return true;
	/* unitrace takes an end before its start for a wrap, and so gives just under one wrap. */
	return timer_wraps_ns(&evidence->timer, span_duration_ns(span), SAMPLING_SLACK_NS,
			      NS_PER_US, 1) &&
	       !evidence_confirms_end(evidence, index);
}

/* The duration of a command with an impossible start was measured from that start. */
static bool end_went_with_start(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];

	if (span->finding != FINDING_IMPOSSIBLE_START)
		return false;
	if (evidence_waiter(evidence, index))
		return span->end_ns > evidence_latest_end(evidence, index).ns;
	return span_duration_ns(span) > RUN_SLACK_NS;
}

/* Whether the wait for the command blocked until whole wraps after it, and for nothing else. */
static bool lost_wraps(const struct evidence *evidence, size_t index)
{
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t gap_ns, slack_ns;

	if (!waiter || span_duration_ns(waiter) < RUN_SLACK_NS)
		return false;
	gap_ns = sub_saturating(waiter->end_ns, evidence->commands.at[index]->end_ns);
	slack_ns = WAIT_SLACK_NS + gap_ns / DRIFT_RATIO;
	return gap_ns > UNDER_A_WRAP_NS &&
	       timer_wraps_ns(&evidence->timer, gap_ns, slack_ns, slack_ns, MOST_LOST_WRAPS) &&
	       !evidence_nearby_end(evidence, index, sub_saturating(waiter->end_ns, slack_ns),
				    waiter->end_ns);
}

static void examine_end(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	const struct dump *dump = evidence->dump;
	struct span *span = evidence->commands.at[index];
	bool is_impossible = evidence_rules_out(evidence, index, span->end_ns);
	int64_t latest_ns = evidence_latest_end(evidence, index).ns;

	if (end_is_meaningless(evidence, index) || end_went_with_start(evidence, index))
		replace_end(repair, index);
	else if (is_impossibly_short(evidence, index))
		set_end(repair, span, FINDING_ZERO_DURATION, estimated_end(evidence, index));
	else if (lost_wraps(evidence, index))
		flag(repair, span, FINDING_LOST_WRAP);
	else if (is_impossible || (span_duration_ns(span) > QUEUE_WAIT_SLACK_NS &&
				   !evidence_confirms_end(evidence, index)))
		*vec_push(&repair->suspect_ends) = (struct torn_end){
			.command = index,
			.device = dump->lanes.at[dump->commands.at[index].slice.lane].device,
			.start_ns = span->start_ns,
			.recorded_ns = span_duration_ns(span),
			.limit_ns = latest_ns == UNKNOWN
					    ? INT64_MAX
					    : sub_saturating(
						      add_saturating(latest_ns, SAMPLING_SLACK_NS),
						      span->start_ns),
			.is_impossible = is_impossible,
		};
}

/* Of an end that nothing confirms. A barrier lasts as long as whatever it waits for. */
static bool end_is_doubtful(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	int64_t duration_ns = span_duration_ns(span);
	const struct stats *same_name;

	if (duration_ns < RUN_SLACK_NS || evidence_name_has(evidence, span, "Barrier") ||
	    (duration_ns < UNDER_A_WRAP_NS && !evidence_outlasts_host(evidence, span->end_ns)))
		return false;
	same_name = evidence_same_name(evidence, index);
	return timer_is_off_grid(&evidence->timer, duration_ns) ||
	       (same_name ? same_name->max_ns < duration_ns / DOUBTFUL_RATIO
			  : duration_ns > UNDER_A_WRAP_NS);
}

static void settle_suspect_ends(struct repair *repair)
{
	const struct evidence *evidence = &repair->evidence;

	torn_decode(&evidence->timer, repair->suspect_ends.at, repair->suspect_ends.count);
	vec_for_each(end, &repair->suspect_ends) {
		struct span *span = evidence->commands.at[end->command];

		if (end->duration_ns != UNKNOWN)
			set_end(repair, span, FINDING_TORN_END,
				(struct bound){
					add_saturating(span->start_ns, end->duration_ns),
					QUALITY_RECOVERED,
					"its end was read before its high half was written" });
		else if (end->is_impossible)
			replace_end(repair, end->command);
		else if (end_is_doubtful(evidence, end->command))
			flag(repair, span, FINDING_DOUBTFUL_END);
	}
}

/* The pass */

/* Nearly every command is, which spares a healthy dump the study. */
static bool is_plainly_sound(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct span *waiter = evidence_waiter(evidence, index);

	if (span->start_ns == span->end_ns || evidence_starts_early(evidence, index) ||
	    evidence->dump->commands.at[index].lacks_end)
		return false;
	if (waiter)
		return sub_saturating(span->end_ns, waiter->end_ns) < WAIT_SLACK_NS &&
		       sub_saturating(waiter->end_ns, span->end_ns) < UNDER_A_WRAP_NS;
	return span_duration_ns(span) < QUEUE_WAIT_SLACK_NS &&
	       !evidence_outlasts_host(evidence, span->end_ns) &&
	       (evidence_submit_ns(evidence, index) == UNKNOWN ||
		sub_saturating(span->start_ns, evidence_submit_ns(evidence, index)) <
			UNDER_A_WRAP_NS);
}

static void repair_commands(struct repair *repair)
{
	for (size_t i = 0; i < repair->evidence.commands.count; i++)
		if (!is_plainly_sound(&repair->evidence, i))
			*vec_push(&repair->examined) = i;
	if (!repair->examined.count)
		return;
	evidence_study(&repair->evidence);
	/* Starts come first, because an end is judged by the starts that follow it. */
	vec_for_each(index, &repair->examined)
		examine_start(repair, *index);
	vec_for_each(index, &repair->examined)
		examine_end(repair, *index);
	settle_suspect_ends(repair);
}

static void repair_calls(struct repair *repair)
{
	const struct evidence *evidence = &repair->evidence;

	for (size_t i = 0; i < evidence->dump->calls.count; i++) {
		struct span *span = &evidence->calls[i];

		if (!evidence_overflows(evidence, span))
			continue;
		span_keep_recorded(evidence->store, span);
		if (span->start_ns == INT64_MAX)
			span->start_ns = evidence->last_host_ns;
		set_end(repair, span, FINDING_IMPOSSIBLE_END,
			(struct bound){ span->start_ns, QUALITY_CLAMPED,
					"its end fits no clock, and is cut to its start" });
	}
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
		finding_state(build->store, kind, repair.found[kind].count,
			      repair.found[kind].first_work, "%s They were %s.",
			      finding_table[kind].statement,
			      outcomes[kind] && !build->raw ? outcomes[kind] : "left as recorded");
	evidence_free(&repair.evidence);
	vec_free(&repair.examined);
	vec_free(&repair.suspect_ends);
}
