#include "timelines/unitrace/evidence.h"

#define MOST_GRID_SAMPLES 4096
/* Commands are listed as they are found complete, so those close in time are close in the list. */
#define NEARBY_COMMANDS 64
/* How far apart two submissions may place the same ticks. */
#define SAME_TICKS_SLACK_NS (20 * NS_PER_US)

struct name_stats {
	struct map index;
	struct stats *at; /* NULL until they are first needed */
};

struct evidence evidence_gather(struct store *store, const struct dump *dump, size_t first_span)
{
	struct evidence evidence = { store, dump, store->spans.at + first_span,
				     .run_time_ns = UNKNOWN };
	int64_t first_ns = INT64_MAX, last_ns = max_i64(dump->start_ns, dump->drained_ns);

	vec_reserve(&evidence.commands, dump->commands.count);
	for (struct span *span = evidence.calls; span < store->spans.at + store->spans.count;
	     span++) {
		if (span->phase == PHASE_EXECUTE) {
			evidence.commands.at[evidence.commands.count++] = span;
		} else if (span->phase != PHASE_CALL || !evidence_overflows(&evidence, span)) {
			first_ns = min_i64(first_ns, span->start_ns);
			last_ns = max_i64(last_ns, span->phase == PHASE_CALL ? span->end_ns
									     : span->start_ns);
		}
	}
	evidence.last_host_ns = max_i64(last_ns, 0);
	/* A log that goes on for longer than its summary says holds more than that one run. */
	if (first_ns < INT64_MAX && sub_saturating(last_ns, first_ns) <= dump->run_time_ns)
		evidence.run_time_ns = dump->run_time_ns;
	return evidence;
}

static name_t name_of(const struct evidence *evidence, const struct span *span)
{
	return evidence->store->works.at[span->work].name;
}

bool evidence_name_has(const struct evidence *evidence, const struct span *span, const char *part)
{
	return strstr(store_string(evidence->store, name_of(evidence, span)), part);
}

/* Ids count submissions. Without them, the order of submission is not known. */
static bool was_submitted_before(const struct dump *dump, size_t first, size_t second)
{
	const struct device_command *a = &dump->commands.at[first], *b = &dump->commands.at[second];

	return a->id_kind == ID_NUMBER && b->id_kind == ID_NUMBER && a->id < b->id;
}

/*
 * The time on a track's name record is no bound by itself: with a finite event buffer, it is that
 * of the first flush. But unitrace collects all of a thread's finished commands at once, and lists
 * them as collected. So a command was over when a later one, listed after it, had been collected.
 */
struct bound evidence_latest_end(const struct evidence *evidence, size_t index)
{
	const struct dump *dump = evidence->dump;
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t submit_ns = evidence_submit_ns(evidence, index);
	uint32_t later = evidence->successors[index].bounded;

	if (waiter)
		return (struct bound){ sub_saturating(waiter->end_ns, dump->rounding_ns),
				       QUALITY_CLAMPED,
				       "cut to the end of the call that saw it complete" };
	if (later != NONE && was_submitted_before(dump, index, later)) {
		waiter = evidence_waiter(evidence, later);
		return (struct bound){ waiter ? sub_saturating(waiter->end_ns, dump->rounding_ns)
					      : dump->drained_ns,
				       QUALITY_CLAMPED,
				       "cut to when a later command was known to be complete" };
	}
	if (evidence->run_time_ns != UNKNOWN && submit_ns != UNKNOWN)
		return (struct bound){ add_saturating(submit_ns, evidence->run_time_ns),
				       QUALITY_CLAMPED, "cut to the length of the run" };
	return (struct bound){ UNKNOWN };
}

static int64_t wait_slack_ns(const struct evidence *evidence, size_t index,
			     const struct span *waiter)
{
	int64_t submit_ns = evidence_submit_ns(evidence, index);
	int64_t elapsed_ns = submit_ns == UNKNOWN ? 0 : sub_saturating(waiter->end_ns, submit_ns);
	bool is_exact = evidence_name_has(evidence, waiter, "Event") ||
			evidence_name_has(evidence, waiter, "Fence");

	return (is_exact ? WAIT_SLACK_NS : QUEUE_WAIT_SLACK_NS) +
	       max_i64(elapsed_ns, 0) / DRIFT_RATIO;
}

bool evidence_rules_out(const struct evidence *evidence, size_t index, int64_t time_ns)
{
	const struct span *waiter = evidence_waiter(evidence, index);
	int64_t latest_ns = evidence_latest_end(evidence, index).ns;

	if (latest_ns == UNKNOWN || time_ns == INT64_MAX)
		return time_ns == INT64_MAX;
	if (time_ns <= latest_ns)
		return false;
	if (waiter)
		return sub_saturating(time_ns, latest_ns) > wait_slack_ns(evidence, index, waiter);
	/* Another thread's call may have collected the command, into a buffer written earlier. */
	return sub_saturating(time_ns, latest_ns) > RUN_SLACK_NS &&
	       evidence_outlasts_host(evidence, time_ns);
}

struct nearby_query {
	int64_t from_ns;
	int64_t to_ns;
	bool of_starts;
	bool same_duration;
};

/* Commands with the same fault have the same wrong times, and must not vouch for each other. */
static bool end_is_reliable(const struct evidence *evidence, const struct span *span,
			    bool was_examined)
{
	return !span->finding &&
	       (was_examined || !evidence_outlasts_host(evidence, span->start_ns));
}

static bool find_nearby(const struct evidence *evidence, size_t index, struct nearby_query query)
{
	const struct span *span = evidence->commands.at[index];
	size_t end = min_size(index + NEARBY_COMMANDS + 1, evidence->commands.count);

	for (size_t i = index - min_size(index, NEARBY_COMMANDS); i < end; i++) {
		const struct span *other = evidence->commands.at[i];
		int64_t time_ns = query.of_starts ? other->start_ns : other->end_ns;

		if (other->work != span->work && time_ns >= query.from_ns &&
		    time_ns <= query.to_ns &&
		    (query.of_starts || end_is_reliable(evidence, other, i < index)) &&
		    (!query.same_duration ||
		     evidence_recorded_ns(evidence, other) == evidence_recorded_ns(evidence, span)))
			return true;
	}
	return false;
}

bool evidence_nearby_start(const struct evidence *evidence, size_t index, int64_t from_ns,
			   int64_t to_ns)
{
	return find_nearby(evidence, index,
			   (struct nearby_query){ from_ns, to_ns, .of_starts = true });
}

bool evidence_nearby_end(const struct evidence *evidence, size_t index, int64_t from_ns,
			 int64_t to_ns)
{
	return find_nearby(evidence, index, (struct nearby_query){ from_ns, to_ns });
}

bool evidence_nearby_copy(const struct evidence *evidence, size_t index, int64_t end_ns)
{
	/* Runs of one kernel often take equally long, but they follow each other. */
	int64_t slack_ns = min_i64(evidence_recorded_ns(evidence, evidence->commands.at[index]) / 2,
				   SAME_TICKS_SLACK_NS);

	return find_nearby(evidence, index,
			   (struct nearby_query){ sub_saturating(end_ns, slack_ns),
						  add_saturating(end_ns, slack_ns),
						  .same_duration = true });
}

bool evidence_confirms_end(const struct evidence *evidence, size_t index)
{
	int64_t end_ns = evidence->commands.at[index]->end_ns;
	uint32_t next = evidence->successors[index].next;

	if (evidence_rules_out(evidence, index, end_ns))
		return false;
	return evidence_waiter(evidence, index) ||
	       (next != NONE && evidence->commands.at[next]->start_ns >= end_ns) ||
	       evidence_nearby_start(evidence, index, sub_saturating(end_ns, WAIT_SLACK_NS),
				     add_saturating(end_ns, RUN_SLACK_NS));
}

static void find_successors(struct evidence *evidence)
{
	const struct dump *dump = evidence->dump;
	struct successors *by_lane = xcalloc(dump->lanes.count, sizeof(*by_lane));

	for (size_t lane = 0; lane < dump->lanes.count; lane++)
		by_lane[lane] = (struct successors){ NONE, NONE };
	evidence->successors = xcalloc(evidence->commands.count, sizeof(*evidence->successors));
	for (size_t i = evidence->commands.count; i--;) {
		struct successors *lane = &by_lane[dump->commands.at[i].slice.lane];

		evidence->successors[i] = *lane;
		lane->next = i;
		if (evidence_waiter(evidence, i) ||
		    (evidence->commands.at[i]->end_ns <= dump->drained_ns &&
		     !evidence_starts_early(evidence, i)))
			lane->bounded = i;
	}
	free(by_lane);
}

static bool has_sound_duration(const struct evidence *evidence, size_t index)
{
	const struct span *span = evidence->commands.at[index];

	if (!span_duration_ns(span) || evidence_overflows(evidence, span) ||
	    evidence->dump->commands.at[index].lacks_end)
		return false;
	if (span_duration_ns(span) > RUN_SLACK_NS)
		return evidence_confirms_end(evidence, index);
	return span_duration_ns(span) < WAIT_SLACK_NS ||
	       !evidence_rules_out(evidence, index, span->end_ns);
}

void evidence_study(struct evidence *evidence)
{
	VEC(int64_t) grid = { 0 };
	bool whole_us = true;

	find_successors(evidence);
	evidence->has_sound_duration = xcalloc(evidence->commands.count, sizeof(bool));
	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];

		whole_us = whole_us && (evidence_overflows(evidence, span) ||
					evidence_recorded_ns(evidence, span) % NS_PER_US == 0);
		evidence->has_sound_duration[i] = has_sound_duration(evidence, i);
		if (evidence->has_sound_duration[i] && grid.count < MOST_GRID_SAMPLES)
			*vec_push(&grid) = evidence_recorded_ns(evidence, span);
	}
	evidence->timer = timer_infer(grid.at, grid.count);
	evidence->timer.whole_us = whole_us;
	evidence->by_name = xcalloc(1, sizeof(*evidence->by_name));
	vec_free(&grid);
}

static void measure_names(const struct evidence *evidence, struct name_stats *by_name)
{
	sample_vec samples = { 0 };

	for (size_t i = 0; i < evidence->commands.count; i++) {
		const struct span *span = evidence->commands.at[i];
		uint32_t *group;

		if (!evidence->has_sound_duration[i])
			continue;
		group = map_put(&by_name->index, name_of(evidence, span));
		if (*group == NONE)
			*group = by_name->index.count - 1;
		*vec_push(&samples) =
			(struct sample){ evidence_recorded_ns(evidence, span), *group, span->work };
	}
	by_name->at = stats_by_group(&samples, by_name->index.count, NULL);
	vec_free(&samples);
}

const struct stats *evidence_same_name(const struct evidence *evidence, size_t index)
{
	struct name_stats *by_name = evidence->by_name;
	uint32_t group;

	if (!by_name->at)
		measure_names(evidence, by_name);
	group = map_get(&by_name->index, name_of(evidence, evidence->commands.at[index]));
	return group == NONE ? NULL : &by_name->at[group];
}

void evidence_free(struct evidence *evidence)
{
	if (evidence->by_name) {
		map_free(&evidence->by_name->index);
		free(evidence->by_name->at);
	}
	vec_free(&evidence->commands);
	free(evidence->by_name);
	free(evidence->has_sound_duration);
	free(evidence->successors);
}
