#include "analysis/path/remedies.h"

#include "analysis/verdict.h"
#include "base/sort.h"
#include "base/units.h"
#include "store/stats.h"

/* Engines that change over less often than this do so by chance. */
#define LEAST_HANDOVERS 3
/* With more of the path unexplained, the program may be pacing itself, and gain nothing. */
#define MOST_UNKNOWN_PERCENT 25
/* A step is slow if it takes this much longer than the median. */
#define SLOW_STEP_PERCENT 10
#define LEAST_STEPS_FOR_A_MEDIAN 3

void turns_add(struct turns *turns, const struct segment *segment)
{
	int64_t ns = extent_length_ns(segment->extent);

	if (segment->engine == NONE) {
		int64_t *pending_ns = segment->cause == CAUSE_UNKNOWN ? &turns->pending_unknown_ns
								      : &turns->pending_host_ns;

		if (segment->cause == CAUSE_CPU_WORK || segment->cause == CAUSE_SYNC ||
		    segment->cause == CAUSE_LAUNCH_BOUND || segment->cause == CAUSE_UNKNOWN)
			*pending_ns = add_saturating(*pending_ns, ns);
		turns->host_came_between |= segment->cause == CAUSE_SYNC;
		return;
	}
	if (turns->engine != NONE) {
		turns->handovers += turns->host_came_between && turns->engine != segment->engine;
		turns->host_ns = add_saturating(turns->host_ns, turns->pending_host_ns);
		turns->unknown_ns = add_saturating(turns->unknown_ns, turns->pending_unknown_ns);
	}
	turns->pending_host_ns = turns->pending_unknown_ns = 0;
	turns->host_came_between = false;
	turns->engine = segment->engine;
	turns->engine_ns[segment->engine] = add_saturating(turns->engine_ns[segment->engine], ns);
	extent_widen(&turns->active, segment->extent);
}

static bool may_be_paced(const struct turns *turns)
{
	return turns->unknown_ns > extent_length_ns(turns->active) / 100 * MOST_UNKNOWN_PERCENT;
}

static int64_t busy_ns_in(const struct store *store, uint32_t engine, struct extent stretch)
{
	struct span_order executions = store_track_timeline(store, engine);
	struct coverage busy = { 0 };

	vec_for_each(index, &executions) {
		struct extent part = extent_overlap(span_extent(&store->spans.at[*index]), stretch);

		coverage_add(&busy, part.start_ns, part.end_ns);
	}
	return busy.covered_ns;
}

/* With enough work in flight, the run lasts as long as its busiest engine, or the host, needs. */
static bool offer_overlap(struct view *view, const struct turns *turns, int64_t steps)
{
	const struct store *store = view->store;
	/* What is unexplained between a wait and the next submission is the host's too. */
	int64_t host_ns = add_saturating(turns->host_ns, turns->unknown_ns);
	int64_t gpu_ns = 0, limit_ns = 0, cost_ns;
	uint32_t limit = NONE;

	if (turns->handovers < LEAST_HANDOVERS)
		return false;
	vec_for_each(engine, &store->engines) {
		int64_t busy_ns =
			turns->engine_ns[*engine] ? busy_ns_in(store, *engine, turns->active) : 0;

		gpu_ns = add_saturating(gpu_ns, turns->engine_ns[*engine]);
		if (busy_ns > limit_ns) {
			limit_ns = busy_ns;
			limit = *engine;
		}
	}
	cost_ns = add_saturating(gpu_ns, host_ns) - max_i64(limit_ns, host_ns);
	if (limit == NONE || !verdict_is_worth(view, gpu_ns - limit_ns) ||
	    !verdict_is_worth(view, cost_ns))
		return false;
	verdict_add(view,
		    (struct verdict_line){ CAUSE_SERIALISED, store->tracks.at[limit].name, UNKNOWN,
					   cost_ns, steps, NONE, turns->active },
		    "The engines take turns: the host waits for one before it submits to the "
		    "next. With more work in flight, %s would be the limit.",
		    view_string(view, store->tracks.at[limit].name));
	return true;
}

static struct verdict_line line_of(const struct path_row *row, int64_t cost_ns, int64_t steps,
				   const struct segment *evidence)
{
	return (struct verdict_line){ row->cause, row->subject,	  UNKNOWN,	   cost_ns,
				      steps,	  evidence->work, evidence->extent };
}

/* Some tools name a thread by its number alone. */
static const char *thread_prefix(const char *subject)
{
	return subject[strspn(subject, "0123456789")] ? "" : "thread ";
}

static void offer_launches(struct view *view, struct verdict_line line, const struct path_row *row)
{
	const char *subject = view_string(view, row->subject);
	/* A segment lies between two launches. */
	int64_t launches = row->segments + row->bursts;
	bool is_per_step = line.steps && launches >= 2 * line.steps;
	int64_t steps = is_per_step ? line.steps : 1;

	verdict_add(view, line,
		    "%s%s launches %s commands%s. Each runs for %s, but takes %s to launch.",
		    thread_prefix(subject), subject,
		    units_count((launches + steps / 2) / steps).text, is_per_step ? " a step" : "",
		    units_duration(row->launched_ns / row->segments).text,
		    units_duration(row->total_ns / row->segments).text);
}

/* The innermost Python function in which the thread called @title spent most of @stretch, or 0. */
static name_t find_function(const struct store *store, name_t title, struct extent stretch)
{
	const struct span *innermost = NULL;

	vec_for_each(span, &store->spans)
		if (extent_length_ns(extent_overlap(span_extent(span), stretch)) >
			    extent_length_ns(stretch) / 2 &&
		    store->works.at[span->work].role == ROLE_FRAME &&
		    track_title(span_track(store, span)) == title &&
		    (!innermost || span_duration_ns(span) <= span_duration_ns(innermost)))
			innermost = span;
	return innermost ? store->works.at[innermost->work].name : 0;
}

static void offer_time_between_calls(struct view *view, struct verdict_line line)
{
	const char *subject = view_string(view, line.subject);
	name_t function = find_function(view->store, line.subject, line.extent);

	if (function)
		verdict_add(view, line, "The device is idle while %s%s runs Python, longest in %s.",
			    thread_prefix(subject), subject, view_string(view, function));
	else
		verdict_add(view, line,
			    "The device is idle while %s%s is outside any recorded call.",
			    thread_prefix(subject), subject);
}

static void offer_host_work(struct view *view, struct verdict_line line)
{
	const char *subject = view_string(view, line.subject);
	bool is_named = line.work != NONE && view->store->works.at[line.work].kind == WORK_CALL &&
			view->store->works.at[line.work].role != ROLE_STEP;

	if (!view->store->engines.count && is_named)
		verdict_add(view, line, "The host spends this time in %s.", subject);
	else if (is_named)
		verdict_add(view, line, "The device is idle while the host is in %s.", subject);
	else if (line.work != NONE && view->store->works.at[line.work].kind == WORK_OTHER)
		verdict_add(view, line, "The device is idle while %s computes.", subject);
	else if (view->store->engines.count)
		offer_time_between_calls(view, line);
}

/* Shortening the host's part or a transfer gains only the time in which nothing was computing. */
static void offer_row(struct view *view, const struct path_row *row, int64_t steps)
{
	bool is_held = row->cause == CAUSE_CPU_HELD || row->cause == CAUSE_ENGINE_HELD ||
		       row->cause == CAUSE_LOW_FREQUENCY;
	struct verdict_line line = line_of(row, is_held ? row->total_ns : row->exposed_ns,
					   row->usual_ns ? steps : 0, &row->longest);
	const char *subject = view_string(view, row->subject);

	if (!verdict_is_worth(view, line.cost_ns) || verdict_names(view, row->subject))
		return;
	if (row->cause == CAUSE_CPU_HELD)
		verdict_add(view, line, "%s had the CPU while the work waited for it.", subject);
	else if (row->cause == CAUSE_ENGINE_HELD)
		verdict_add(view, line, "%s had the engine while the work waited for it.", subject);
	else if (row->cause == CAUSE_LOW_FREQUENCY)
		verdict_add(view, line, "The same work took longer while the clock of %s was down.",
			    subject);
	else if (row->cause == CAUSE_CPU_WORK)
		offer_host_work(view, line);
	else if (row->cause == CAUSE_COMMUNICATION)
		verdict_add(view, line, "The ranks' %s overlaps no compute.", subject);
	else if (row->cause == CAUSE_TRANSFER)
		verdict_add(view, line, "Copies (%s) overlap no compute.", subject);
	else if (row->cause == CAUSE_SYNC)
		verdict_add(
			view, line,
			"The host waits in %s, and the device is then idle until it submits again.",
			subject);
	else if (row->cause == CAUSE_LAUNCH_BOUND && row->segments > 1)
		offer_launches(view, line, row);
}

static int64_t median_step_ns(struct step_list steps)
{
	int64_t *lengths_ns = xreallocarray(NULL, steps.count, sizeof(*lengths_ns)), median_ns;

	for (size_t i = 0; i < steps.count; i++)
		lengths_ns[i] = extent_length_ns(steps.at[i].extent);
	median_ns = select_rank(lengths_ns, steps.count, (steps.count - 1) / 2);
	free(lengths_ns);
	return median_ns;
}

/* How much longer than @usual_ns a slow step took; 0 for any other. */
static int64_t slowness_ns(const struct step *step, int64_t usual_ns)
{
	int64_t excess_ns = extent_length_ns(step->extent) - usual_ns;

	return excess_ns > usual_ns / 100 * SLOW_STEP_PERCENT ? excess_ns : 0;
}

/* GPU work is what the run is for. Only its excess in the steps that it made slow is a cost. */
static void offer_slow_steps(struct view *view, struct path_tally *tally, struct step_list steps)
{
	struct excess {
		int64_t ns;
		int64_t steps;
		const struct path_share *worst;
	} *excesses = xcalloc(tally->rows.count, sizeof(*excesses));
	int64_t usual_ns = median_step_ns(steps);

	for (size_t next = 0; next < tally->shares.count;) {
		const struct path_share *share = tally_most_grown(tally, &next);
		int64_t late_ns = slowness_ns(&steps.at[share->cycle], usual_ns);
		struct excess *excess = &excesses[share->row];

		if (!late_ns)
			continue;
		excess->ns += min_i64(late_ns, share_excess_ns(tally, share));
		excess->steps++;
		if (!excess->worst || share->ns > excess->worst->ns)
			excess->worst = share;
	}
	vec_for_each(row, &tally->rows) {
		const struct excess *excess = &excesses[row - tally->rows.at];

		if (row->cause == CAUSE_GPU_WORK && excess->worst &&
		    verdict_is_worth(view, excess->ns) && !verdict_names(view, row->subject))
			verdict_add(view, line_of(row, excess->ns, 0, &excess->worst->longest),
				    "%s took longer than usual on the device in %s of %s steps.",
				    view_string(view, row->subject),
				    units_count(excess->steps).text,
				    units_count((int64_t)steps.count).text);
	}
	free(excesses);
}

void remedies_offer(struct view *view, struct path_tally *tally, const struct turns *turns,
		    struct step_list steps)
{
	bool overlap_hides_host;

	if (may_be_paced(turns))
		return;
	tally_find_usual(tally, steps.count);
	overlap_hides_host = offer_overlap(view, turns, (int64_t)steps.count);
	vec_for_each(row, &tally->rows)
		if (!overlap_hides_host ||
		    (row->cause != CAUSE_CPU_WORK && row->cause != CAUSE_SYNC))
			offer_row(view, row, (int64_t)steps.count);
	if (steps.count >= LEAST_STEPS_FOR_A_MEDIAN)
		offer_slow_steps(view, tally, steps);
}

void remedies_blame_steps(struct route *route, const struct path_tally *tally,
			  const struct turns *turns, struct step_list steps)
{
	int64_t usual_ns;

	if (may_be_paced(turns) || steps.count < LEAST_STEPS_FOR_A_MEDIAN)
		return;
	usual_ns = median_step_ns(steps);
	for (size_t next = 0; next < tally->shares.count;) {
		const struct path_share *share = tally_most_grown(tally, &next);
		struct route_cycle *cycle = &route->cycles.at[share->cycle];

		cycle->late_ns = slowness_ns(&steps.at[share->cycle], usual_ns);
		cycle->part = cycle->late_ns ? share->row : NONE;
	}
}
