#include "timelines/unitrace/evidence.h"

/* How many of the last commands must all have started for the run to have lasted that long. */
#define WITNESSES 3
#define MOST_GRID_SAMPLES 4096
/* How far apart two submissions may place the same ticks, and how many ends there are compared. */
#define TWIN_SLACK_NS (20 * NS_PER_US)
#define MOST_TWIN_TRIES 64

/*
 * Ids count submissions, so whatever was submitted at all was submitted before the last ones
 * started. The earliest of their starts is safe from a wild one among them.
 */
static int64_t last_start_ns(const struct evidence *evidence)
{
	struct tail {
		uint64_t ids[WITNESSES];
		int64_t starts_ns[WITNESSES];
	} *tails = xcalloc(evidence->dump->lanes.count, sizeof(*tails));
	int64_t latest_ns = UNKNOWN, first_ns = INT64_MAX;

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct device_command *command = &evidence->dump->commands.at[i];
		struct tail *tail = &tails[command->slice.lane];
		uint64_t id = command->id_kind == ID_NUMBER ? command->id : i + 1;
		size_t lowest = 0;

		first_ns = min_i64(first_ns, evidence->commands.at[i]->start_ns);
		for (size_t slot = 1; slot < WITNESSES; slot++)
			if (tail->ids[slot] < tail->ids[lowest])
				lowest = slot;
		if (id > tail->ids[lowest]) {
			tail->ids[lowest] = id;
			tail->starts_ns[lowest] = evidence->commands.at[i]->start_ns;
		}
	}
	for (size_t lane = 0; lane < evidence->dump->lanes.count; lane++) {
		int64_t start_ns = INT64_MAX;

		for (size_t slot = 0; slot < WITNESSES; slot++)
			start_ns = min_i64(start_ns, tails[lane].ids[slot]
							     ? tails[lane].starts_ns[slot]
							     : UNKNOWN);
		if (start_ns < INT64_MAX)
			latest_ns = max_i64(latest_ns, start_ns);
	}
	free(tails);
	return max_i64(latest_ns, first_ns < INT64_MAX ? first_ns : UNKNOWN);
}

struct evidence evidence_gather(struct store *store, const struct dump *dump, size_t first_span)
{
	struct evidence evidence = { store,
				     dump,
				     store->spans.at + first_span,
				     .start_ns = dump->start_ns,
				     .horizon_ns = UNKNOWN,
				     .closed_ns = UNKNOWN,
				     .flushed_ns = UNKNOWN };
	int64_t first_ns = INT64_MAX;
	bool all_submitted = true;

	vec_reserve(&evidence.commands, dump->commands.count);
	for (struct span *span = evidence.calls; span < store->spans.at + store->spans.count;
	     span++) {
		if (span->phase == PHASE_EXECUTE) {
			all_submitted &= span > evidence.calls && span[-1].phase == PHASE_READY;
			evidence.commands.at[evidence.commands.count++] = span;
		} else if (span->phase != PHASE_CALL || !span_is_wild(span)) {
			first_ns = min_i64(first_ns, span->start_ns);
			evidence.horizon_ns =
				max_i64(evidence.horizon_ns,
					span->phase == PHASE_CALL ? span->end_ns : span->start_ns);
		}
	}
	if (!all_submitted)
		evidence.horizon_ns = max_i64(evidence.horizon_ns, last_start_ns(&evidence));
	/*
	 * With a finite buffer names are written early. They prove the end only if every command
	 * is known to have been submitted before.
	 */
	if (dump->drained_ns != UNKNOWN &&
	    add_saturating(dump->drained_ns, dump->calls.count ? WAIT_SLACK_NS : 0) >=
		    evidence.horizon_ns)
		*(all_submitted ? &evidence.closed_ns : &evidence.flushed_ns) = dump->drained_ns;
	else if (dump->run_time_ns != UNKNOWN && first_ns < INT64_MAX &&
		 add_saturating(first_ns, dump->run_time_ns) >= evidence.horizon_ns)
		evidence.closed_ns = add_saturating(first_ns, dump->run_time_ns);
	evidence.horizon_ns =
		max_i64(evidence.horizon_ns, max_i64(evidence.closed_ns, evidence.flushed_ns));
	if (evidence.horizon_ns == UNKNOWN)
		evidence.horizon_ns = max_i64(dump->start_ns, 0);
	return evidence;
}

bool evidence_fits(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t earliest_ns = max_i64(evidence_submit_ns(evidence, index), evidence->start_ns);

	return add_saturating(span->start_ns, SAMPLING_SLACK_NS) >= earliest_ns &&
	       sub_saturating(span->end_ns, WAIT_SLACK_NS) <=
		       (waiter ? waiter->end_ns : evidence->horizon_ns) &&
	       !span_is_wild(span) && !evidence->dump->commands.at[index].lacks_end;
}

static name_t name_of(const struct evidence *evidence, const struct span *span)
{
	return evidence->store->works.at[span->work].name;
}

/* The horizon is only a lower bound, so a short command just beyond it is in no doubt either. */
static bool is_trusted(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];

	if (evidence->dump->commands.at[index].lacks_end)
		return false;
	return evidence_fits(evidence, index) ||
	       (!evidence_waiter(evidence, index) && !span_is_wild(span) &&
		span->end_ns > evidence->horizon_ns &&
		sub_saturating(span->end_ns, evidence->horizon_ns) < RUN_SLACK_NS / 4);
}

static bool is_sample(const struct evidence *evidence, size_t index)
{
	return span_duration_ns(evidence->commands.at[index]) && is_trusted(evidence, index);
}

static void study_timer(struct evidence *evidence)
{
	VEC(int64_t) grid = { 0 };
	bool whole_us = true;

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];

		whole_us &= span_is_wild(span) || span->raw_duration_ns % NS_PER_US == 0;
		if (grid.count < MOST_GRID_SAMPLES && is_sample(evidence, i))
			*vec_push(&grid) = span->raw_duration_ns;
		else if (grid.count == MOST_GRID_SAMPLES && !whole_us)
			break;
	}
	evidence->timer = timer_infer(grid.at, grid.count);
	evidence->timer.whole_us = whole_us;
	vec_free(&grid);
}

static void study_durations(struct evidence *evidence)
{
	sample_vec samples = { 0 };

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];
		uint32_t *group;

		if (!is_sample(evidence, i) || evidence_lost_wraps_ns(evidence, i))
			continue;
		group = map_put(&evidence->groups, name_of(evidence, span));
		if (*group == NONE)
			*group = evidence->groups.count - 1;
		*vec_push(&samples) = (struct sample){ span->raw_duration_ns, *group, span->work };
	}
	evidence->by_name = stats_by_group(&samples, evidence->groups.count, NULL);
	vec_free(&samples);
}

/* Beyond the run, only work that follows on from other work counts: wild starts come in crowds. */
static void study_ends(struct evidence *evidence)
{
	int64_t far_end_ns = evidence->horizon_ns;

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];

		if (span->end_ns == span->start_ns ||
		    (evidence_outlasts_run(evidence, span->start_ns) &&
		     llabs(sub_saturating(span->start_ns, far_end_ns)) > RUN_SLACK_NS))
			continue;
		keyed_add(&evidence->ends, span->end_ns, i);
		if (evidence_outlasts_run(evidence, span->end_ns))
			far_end_ns = span->end_ns;
	}
	keyed_sort(&evidence->ends);
}

static void study_neighbours(struct evidence *evidence)
{
	const struct dump *dump = evidence->dump;
	struct neighbours *lanes = xcalloc(dump->lanes.count, sizeof(*lanes));
	size_t count = evidence->commands.count;
	int64_t previous_ns = UNKNOWN;

	evidence->neighbours = xcalloc(count, sizeof(*evidence->neighbours));
	for (size_t i = count; i--;) {
		struct neighbours *lane = &lanes[dump->commands.at[i].slice.lane];

		evidence->neighbours[i] = *lane;
		evidence->neighbours[i].next_start_ns = lane->later ? lane->next_start_ns : UNKNOWN;
		if (is_trusted(evidence, i)) {
			lane->next_start_ns = evidence->commands.at[i]->start_ns;
			lane->later++;
			lane->was_flushed |=
				evidence->commands.at[i]->end_ns <= evidence->flushed_ns;
		}
	}
	for (size_t i = 0; i < count; i++) {
		evidence->neighbours[i].previous_start_ns = previous_ns;
		if (is_trusted(evidence, i))
			previous_ns = evidence->commands.at[i]->start_ns;
	}
	free(lanes);
}

void evidence_study(struct evidence *evidence)
{
	study_timer(evidence);
	study_ends(evidence);
	study_durations(evidence);
	study_neighbours(evidence);
}

void evidence_free(struct evidence *evidence)
{
	vec_free(&evidence->commands);
	vec_free(&evidence->ends);
	timer_free(&evidence->timer);
	map_free(&evidence->groups);
	free(evidence->by_name);
	free(evidence->neighbours);
}

const struct stats *evidence_siblings(const struct evidence *evidence, const struct span *span)
{
	uint32_t group = map_get(&evidence->groups, name_of(evidence, span));

	return group == NONE ? NULL : &evidence->by_name[group];
}

int64_t evidence_lost_wraps_ns(const struct evidence *evidence, size_t index)
{
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t gap_ns, slack_ns;

	if (!waiter || span_duration_ns(waiter) < RUN_SLACK_NS)
		return 0;
	gap_ns = sub_saturating(waiter->end_ns, evidence->commands.at[index]->end_ns);
	slack_ns = WAIT_SLACK_NS + gap_ns / DRIFT_RATIO;
	if (gap_ns < RUN_SLACK_NS ||
	    evidence_has_end(evidence, sub_saturating(waiter->end_ns, slack_ns), waiter->end_ns))
		return 0;
	return timer_wraps_ns(&evidence->timer, gap_ns, slack_ns, slack_ns, MOST_LOST_WRAPS);
}

bool evidence_has_twin(const struct evidence *evidence, int64_t end_ns, int64_t duration_ns)
{
	/* Runs of one kernel often take equally long, but they follow each other. */
	int64_t slack_ns = min_i64(duration_ns / 2, TWIN_SLACK_NS);
	const keyed_vec *ends = &evidence->ends;
	size_t first = keyed_search(ends, sub_saturating(end_ns, slack_ns));

	for (size_t i = first; i < min_size(ends->count, first + MOST_TWIN_TRIES) &&
			       ends->at[i].key <= add_saturating(end_ns, slack_ns);
	     i++)
		if (evidence->commands.at[ends->at[i].index]->raw_duration_ns == duration_ns)
			return true;
	return false;
}

bool evidence_has_end(const struct evidence *evidence, int64_t from_ns, int64_t to_ns)
{
	size_t first = keyed_search(&evidence->ends, from_ns);

	return first < evidence->ends.count && evidence->ends.at[first].key <= to_ns;
}
