/* Ends that are torn, early, whole wraps short, or were never written. */
#include "timelines/unitrace/repair_steps.h"

/* How much less likely a chance match must be if nothing else speaks against the duration. */
#define UNPROVEN_PENALTY 100
/* How many times as long as the longest of its name a decoded command may be. */
#define SIBLING_RATIO 8
/* How many later commands of its lane must be over while it supposedly still runs. */
#define OVERTAKERS 2
/* How many commands of a name it takes to show what is usual for it. */
#define ENOUGH_SIBLINGS 3

/* An end just before its start comes out as just under a whole wrap. */
static bool ends_before_start(const struct evidence *evidence, const struct span *span)
{
	return span_duration_ns(span) > LONG_NS &&
	       timer_wraps_ns(&evidence->timer, span_duration_ns(span), WAIT_SLACK_NS, NS_PER_US,
			      1);
}

static bool dwarfs(const struct span *span, const struct stats *siblings)
{
	return siblings && siblings->max_ns < span_duration_ns(span) / 1000;
}

/* In a run whose end is not recorded, outlasting the rest is not enough: something must confirm it.
 */
static bool ends_out_of_turn(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct stats *siblings = evidence_siblings(evidence, span);
	int64_t duration_ns = span_duration_ns(span);
	bool overtaken = evidence->neighbours[index].later >= OVERTAKERS;
	/* One that starts after the names were written shows that they were not the end. */
	bool spans_names = span->start_ns <= evidence->flushed_ns;

	if (!evidence_waiter(evidence, index) && ends_before_start(evidence, span))
		return true;
	if (!evidence_outlasts_run(evidence, span->end_ns) || duration_ns < RUN_SLACK_NS)
		return false;
	if (span->reason)
		return true;
	/* A barrier lasts as long as whatever it waits for. */
	if (repair_name_has(evidence, span, "Barrier"))
		return false;
	if (dwarfs(span, siblings) && overtaken)
		return true;
	if (dwarfs(span, siblings) && siblings->count >= ENOUGH_SIBLINGS &&
	    (spans_names || timer_fits_no_rate(&evidence->timer, duration_ns)))
		return true;
	/*
	 * A transfer's time leaves out what it waited for, and no memory takes minutes to copy.
	 * Others of its name are comparable only if the name gives the size.
	 */
	if (repair_name_has(evidence, span, "AppendMemory"))
		return duration_ns > LONG_NS ||
		       (dwarfs(span, siblings) && repair_name_has(evidence, span, "]"));
	return (overtaken || spans_names) && timer_is_off_grid(&evidence->timer, duration_ns);
}

/* The longest true duration worth believing, so that an unwritten end is not taken for a torn one.
 */
static int64_t longest_likely_ns(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct stats *siblings = evidence_siblings(evidence, span);
	int64_t latest_ns = repair_latest_end(evidence, index).ns;
	int64_t room_ns =
		latest_ns == UNKNOWN ? INT64_MAX : sub_saturating(latest_ns, span->start_ns);

	if (!evidence_waiter(evidence, index))
		room_ns = min_i64(room_ns,
				  siblings ? min_i64(siblings->max_ns, LONG_NS) * SIBLING_RATIO +
						     WAIT_SLACK_NS
					   : RUN_SLACK_NS);
	return min_i64(add_saturating(room_ns, SAMPLING_SLACK_NS), span_duration_ns(span) / 2);
}

void repair_examine_end(struct repair *repair, size_t index)
{
	struct evidence *evidence = &repair->evidence;
	const struct span *span = evidence->commands.at[index];
	int64_t duration_ns = span_duration_ns(span);
	bool lacks_end = evidence->dump->commands.at[index].lacks_end;
	struct suspect suspect = { index,
				   lacks_end || span->raw_duration_ns < 0 ||
					   repair_is_too_late(evidence, index, span->end_ns) ||
					   ends_out_of_turn(evidence, index) };
	/* No healthy duration is off the grid, and a torn one need not be long. */
	bool is_odd = duration_ns > WAIT_SLACK_NS &&
		      (evidence->timer.has_grid ? timer_is_off_grid(&evidence->timer, duration_ns)
						: evidence_outlasts_run(evidence, span->end_ns));

	if ((suspect.is_impossible || is_odd) && !lacks_end && !span_is_wild(span) &&
	    !ends_before_start(evidence, span))
		suspect.is_torn =
			timer_decode_torn(&evidence->timer, duration_ns,
					  longest_likely_ns(evidence, index), &suspect.torn);
	if (!suspect.is_impossible && duration_ns > RUN_SLACK_NS &&
	    !evidence_waiter(evidence, index))
		*vec_push(&repair->unproven) = index;
	if (!suspect.is_impossible && suspect.torn.could_be_sound)
		return;
	if (!suspect.is_impossible && !evidence->timer.has_grid)
		suspect.torn.chance *= UNPROVEN_PENALTY;
	if (suspect.is_impossible || suspect.is_torn)
		*vec_push(&repair->suspects) = suspect;
}

/* When the GPU's counter began, to within a wrap. All the torn ends of one device share it. */
static int64_t counter_origin_ns(const struct repair *repair, const struct suspect *suspect)
{
	return sub_saturating(repair->evidence.commands.at[suspect->index]->start_ns,
			      suspect->torn.uptime_ns);
}

static bool agrees(const struct repair *repair, const struct suspect *suspect, int64_t origin_ns)
{
	return llabs(sub_saturating(counter_origin_ns(repair, suspect), origin_ns)) <=
	       suspect->torn.wrap_ns + NS_PER_S;
}

/* The likeliest decoding names the counter's origin, and those that disagree with it are dropped.
 */
static void require_agreement(struct repair *repair, const struct keyed *group, size_t count)
{
	const struct suspect *best = &repair->suspects.at[group->index];
	size_t agreeing = 0;
	int64_t origin_ns;
	bool believed;

	for (size_t i = 1; i < count; i++)
		if (repair->suspects.at[group[i].index].torn.chance < best->torn.chance)
			best = &repair->suspects.at[group[i].index];
	origin_ns = counter_origin_ns(repair, best);
	for (size_t i = 0; i < count; i++)
		agreeing += agrees(repair, &repair->suspects.at[group[i].index], origin_ns);
	/* Each bad value that it does not explain was another try at a chance match. */
	believed =
		best->torn.chance * (double)(repair->suspects.count - agreeing + 1) < MOST_CHANCE;
	for (size_t i = 0; i < count; i++) {
		struct suspect *suspect = &repair->suspects.at[group[i].index];

		suspect->is_torn = believed && agrees(repair, suspect, origin_ns);
	}
}

static void compare_torn_ends(struct repair *repair)
{
	const struct dump *dump = repair->evidence.dump;
	keyed_vec by_device = { 0 };

	vec_for_each(suspect, &repair->suspects)
		if (suspect->is_torn)
			keyed_add(
				&by_device,
				dump->lanes.at[dump->commands.at[suspect->index].slice.lane].device,
				suspect - repair->suspects.at);
	keyed_sort(&by_device);
	for (size_t first = 0, end; first < by_device.count; first = end) {
		end = keyed_search(&by_device, by_device.at[first].key + 1);
		require_agreement(repair, by_device.at + first, end - first);
	}
	vec_free(&by_device);
}

/* The end of the run may be minutes away, so without a wait a guess is closer than the bound. */
static struct bound best_end(const struct evidence *evidence, size_t index, bool prefer_guess)
{
	const struct span *span = evidence->commands.at[index];
	const struct stats *siblings = evidence_siblings(evidence, span);
	struct bound bound = repair_latest_end(evidence, index), guess = { INT64_MAX };

	if (evidence_waiter(evidence, index) && !prefer_guess)
		return bound;
	if (siblings)
		guess = (struct bound){ add_saturating(span->start_ns, siblings->p50_ns),
					QUALITY_ESTIMATED,
					"given the median duration of commands with its name" };
	else if (evidence->neighbours[index].next_start_ns > span->start_ns)
		guess = (struct bound){ evidence->neighbours[index].next_start_ns,
					QUALITY_ESTIMATED, "cut to the start of the next command" };
	if (bound.ns != UNKNOWN)
		return guess.ns < bound.ns ? guess : bound;
	if (guess.reason)
		return guess;
	return (struct bound){ evidence->horizon_ns, QUALITY_CLAMPED,
			       "cut to the last sound time in the trace" };
}

static void bound_end(struct repair *repair, size_t index, enum finding_kind finding)
{
	struct span *span = repair->evidence.commands.at[index];
	struct bound bound = best_end(&repair->evidence, index, finding == FINDING_ZERO_DURATION);

	repair_change(repair, span, span->start_ns, bound.ns,
		      (struct verdict){ finding, bound.quality, bound.reason });
}

static void repair_end(struct repair *repair, const struct suspect *suspect)
{
	struct span *span = repair->evidence.commands.at[suspect->index];

	if (suspect->is_torn)
		repair_change(
			repair, span, span->start_ns,
			add_saturating(span->start_ns, suspect->torn.duration_ns),
			(struct verdict){ FINDING_TORN_END, QUALITY_RECOVERED,
					  "its end was read before its high half was written" });
	else if (suspect->is_impossible)
		bound_end(repair, suspect->index, FINDING_IMPOSSIBLE_END);
}

/* A barrier can take no time; a kernel or a transfer whose like take microseconds cannot. */
void repair_zero(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	const struct span *span = evidence->commands.at[index];
	const struct stats *siblings = evidence_siblings(evidence, span);

	if (!evidence->timer.whole_us && siblings && siblings->p50_ns >= NS_PER_US &&
	    repair_name_has(evidence, span, "]"))
		bound_end(repair, index, FINDING_ZERO_DURATION);
}

/* Whether @duration_ns is within the siblings' range, and nearer to them by ratio than with wraps.
 */
static bool is_usual(const struct stats *siblings, int64_t duration_ns, int64_t wraps_ns)
{
	double median_ns = (double)siblings->p50_ns;

	return duration_ns / 2 <= siblings->max_ns &&
	       median_ns * median_ns <
		       (double)duration_ns * ((double)duration_ns + (double)wraps_ns);
}

void repair_lost_wraps(struct repair *repair, size_t index)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];
	const struct stats *siblings = evidence_siblings(evidence, span);
	int64_t wraps_ns = evidence_lost_wraps_ns(evidence, index);
	bool is_guess = !siblings || siblings->count < ENOUGH_SIBLINGS;

	if (!wraps_ns)
		return;
	/* Either its run or its wait lost them. Other runs of the same command tell which. */
	if (siblings && is_usual(siblings, span_duration_ns(span), wraps_ns))
		repair_move(
			repair, span, add_saturating(span->start_ns, wraps_ns),
			(struct verdict){
				FINDING_LOST_WRAP, QUALITY_ESTIMATED,
				"it ended whole timer wraps later, and is taken to have waited" });
	else
		repair_change(
			repair, span, span->start_ns, add_saturating(span->end_ns, wraps_ns),
			(struct verdict){
				FINDING_LOST_WRAP, is_guess ? QUALITY_ESTIMATED : QUALITY_RECOVERED,
				"it ended whole timer wraps later, and is taken to have run" });
}

/* Unwritten ends hold one value, so they all fall on one instant, or whole wraps after it. */
static bool shares_end(const struct evidence *evidence, const keyed_vec *bad_ends, int64_t end_ns)
{
	size_t next = keyed_search(bad_ends, sub_saturating(end_ns, SAMPLING_SLACK_NS));

	if (next < bad_ends->count &&
	    sub_saturating(bad_ends->at[next].key, end_ns) <= SAMPLING_SLACK_NS)
		return true;
	return next &&
	       timer_wraps_ns(&evidence->timer, sub_saturating(end_ns, bad_ends->at[next - 1].key),
			      SAMPLING_SLACK_NS, SAMPLING_SLACK_NS, MOST_LOST_WRAPS);
}

/* One sign is too little to change a command, but enough to point it out. */
static bool is_doubtful(const struct evidence *evidence, const struct span *span)
{
	const struct stats *siblings = evidence_siblings(evidence, span);

	return evidence_outlasts_run(evidence, span->end_ns) &&
	       !repair_name_has(evidence, span, "Barrier") &&
	       (dwarfs(span, siblings) ||
		timer_is_off_grid(&evidence->timer, span_duration_ns(span)) ||
		(!siblings && span_duration_ns(span) > LONG_NS));
}

static void settle_unproven(struct repair *repair, size_t index, const keyed_vec *bad_ends)
{
	const struct evidence *evidence = &repair->evidence;
	struct span *span = evidence->commands.at[index];

	if (span->reason)
		return;
	if (shares_end(evidence, bad_ends, span->end_ns)) {
		bound_end(repair, index, FINDING_IMPOSSIBLE_END);
	} else if (is_doubtful(evidence, span)) {
		span->finding = FINDING_DOUBTFUL_END;
		finding_state(evidence->store, FINDING_DOUBTFUL_END, 1, span->work, "%s",
			      finding_table[FINDING_DOUBTFUL_END].statement);
	}
}

void repair_settle_ends(struct repair *repair)
{
	keyed_vec bad_ends = { 0 };

	compare_torn_ends(repair);
	vec_for_each(suspect, &repair->suspects) {
		if (suspect->is_impossible && !suspect->is_torn)
			keyed_add(&bad_ends, repair->evidence.commands.at[suspect->index]->end_ns,
				  0);
		repair_end(repair, suspect);
	}
	keyed_sort(&bad_ends);
	vec_for_each(index, &repair->unproven)
		settle_unproven(repair, *index, &bad_ends);
	vec_free(&bad_ends);
}
