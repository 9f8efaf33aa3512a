#include "analysis/path/sharing.h"

#include "analysis/frequency.h"

/* A process feeds another if it hands over at least once for this many of the other's requests. */
#define REQUESTS_A_HANDOVER 8
#define MOST_PENDING_SEARCHED 64
/* A clock is low, and work slow, if they are this far from the usual. */
#define MARGIN 1.1

/* How long a context's requests take. */
struct context_habit {
	int64_t longest_certain_ns; /* of the executions that can hold no other work */
	struct {
		double total_ns;
		double count;
	} at_usual_clock, at_low_clock;
};

struct engine_clock {
	const struct series *series; /* or NULL */
	double usual_mhz;	     /* during the median execution */
	size_t cursor;		     /* in the series */
};

static double mhz_during(struct engine_clock *clock, struct extent stretch)
{
	return clock->series ? series_mean(clock->series, stretch, &clock->cursor) : NAN;
}

static void find_usual_clocks(struct sharing *sharing)
{
	const struct store *store = sharing->store;
	const struct series **series = sharing->series;
	VEC(int64_t) *seen_mhz = xcalloc(store->sources.count, sizeof(*seen_mhz));

	vec_for_each(span, &store->spans) {
		uint32_t source = store->works.at[span->work].source;
		double mhz = span->phase == PHASE_EXECUTE && series[source]
				     ? series_mean(series[source], span_extent(span),
						   &sharing->clocks[source].cursor)
				     : NAN;

		if (whole_mhz(mhz) != UNKNOWN)
			*vec_push(&seen_mhz[source]) = whole_mhz(mhz);
	}
	for (size_t i = 0; i < store->sources.count; i++) {
		if (seen_mhz[i].count)
			sharing->clocks[i] = (struct engine_clock){
				series[i],
				(double)select_rank(seen_mhz[i].at, seen_mhz[i].count,
						    seen_mhz[i].count / 2),
			};
		vec_free(&seen_mhz[i]);
	}
	free(seen_mhz);
}

static void note_execution(struct sharing *sharing, const struct span *span)
{
	const struct work *work = &sharing->store->works.at[span->work];
	struct engine_clock *clock = &sharing->clocks[work->source];
	struct context_habit *habit = &sharing->habits[work->track];
	double mhz = mhz_during(clock, span_extent(span));
	typeof(habit->at_low_clock) *sum =
		mhz * MARGIN < clock->usual_mhz ? &habit->at_low_clock : &habit->at_usual_clock;

	if (!(span->flags & SPAN_MAY_HOLD_OTHERS))
		habit->longest_certain_ns =
			max_i64(habit->longest_certain_ns, span_duration_ns(span));
	sum->total_ns += (double)span_duration_ns(span);
	sum->count++;
}

static void count_handovers(struct sharing *sharing)
{
	const struct store *store = sharing->store;

	vec_for_each(edge, &store->edges) {
		uint32_t from, to, *count;

		/* A request wakes whoever waits for it, which need not be for its result. */
		if (edge->kind != EDGE_DEPENDENCY &&
		    (edge->kind != EDGE_WAKEUP || store->works.at[edge->from].kind == WORK_REQUEST))
			continue;
		from = work_process(store, edge->from);
		to = work_process(store, edge->to);
		if (from == to || from == NONE || to == NONE)
			continue;
		count = map_put(&sharing->handovers, map_key(from, to));
		*count = *count == NONE ? 1 : *count + 1;
	}
}

void sharing_init(struct sharing *sharing, const struct store *store)
{
	*sharing = (struct sharing){ store, .series = engine_clocks(store) };
}

void sharing_study(struct sharing *sharing)
{
	const struct store *store = sharing->store;
	bool is_shared = false;

	vec_for_each(source, &store->sources)
		is_shared |= source->capabilities.has_exclusive_engines;
	if (!is_shared)
		return;
	sharing->habits = xcalloc(store->tracks.count, sizeof(*sharing->habits));
	sharing->clocks = xcalloc(store->sources.count, sizeof(*sharing->clocks));
	if (sharing->series)
		find_usual_clocks(sharing);
	vec_for_each(span, &store->spans) {
		if (span->phase == PHASE_PENDING)
			keyed_add(&sharing->pending, span->start_ns, span - store->spans.at);
		else if (span->phase == PHASE_EXECUTE)
			note_execution(sharing, span);
	}
	keyed_sort(&sharing->pending);
	for (size_t i = sharing->pending.count; i--;)
		*map_put(&sharing->first_pending,
			 span_track(store, &store->spans.at[sharing->pending.at[i].index])
				 ->process) = i;
	count_handovers(sharing);
}

void sharing_free(struct sharing *sharing)
{
	map_free(&sharing->handovers);
	vec_free(&sharing->pending);
	map_free(&sharing->first_pending);
	free(sharing->habits);
	free(sharing->clocks);
	free(sharing->series);
}

bool sharing_feeds(const struct sharing *sharing, uint32_t process, uint32_t other)
{
	uint32_t count = map_get(&sharing->handovers, map_key(process, other));

	return process == other ||
	       (count != NONE && (size_t)count * REQUESTS_A_HANDOVER >=
					 store_process_timeline(sharing->store, other).count);
}

int64_t sharing_pending_since_ns(const struct sharing *sharing, uint32_t process)
{
	uint32_t first = map_get(&sharing->first_pending, process);

	return first == NONE ? INT64_MAX : sharing->pending.at[first].key;
}

/* Another process's pending work that @execution may include: a stranger's to @process, if any. */
static const struct span *find_hidden(const struct sharing *sharing, const struct span *execution,
				      uint32_t process)
{
	const struct store *store = sharing->store;
	size_t next = keyed_search(&sharing->pending, add_saturating(execution->start_ns, 1));
	const struct span *hidden = NULL;

	for (size_t i = next; i-- && next - i <= MOST_PENDING_SEARCHED;) {
		const struct span *span = &store->spans.at[sharing->pending.at[i].index];
		uint32_t owner = work_process(store, span->work);

		if (span->engine != execution->engine || span->end_ns <= execution->start_ns ||
		    owner == work_process(store, execution->work))
			continue;
		if (!sharing_feeds(sharing, owner, process))
			return span;
		hidden = hidden ? hidden : span;
	}
	return hidden;
}

/*
 * The owner is blamed if it is seen to take about that long elsewhere. If it is never seen alone,
 * then a stranger that interrupts is blamed, and a compositor that follows a game's work is not.
 */
const struct span *sharing_blame(const struct sharing *sharing, const struct span *execution,
				 uint32_t process)
{
	const struct store *store = sharing->store;
	const struct span *hidden = execution->flags & SPAN_MAY_HOLD_OTHERS && sharing->habits
					    ? find_hidden(sharing, execution, process)
					    : NULL;
	int64_t longest_ns;

	if (!hidden)
		return execution;
	longest_ns = sharing->habits[store->works.at[execution->work].track].longest_certain_ns;
	if (longest_ns)
		return longest_ns >= span_duration_ns(execution) / 2 ? execution : hidden;
	return !sharing_feeds(sharing, work_process(store, execution->work), process) &&
			       sharing_feeds(sharing, work_process(store, hidden->work), process)
		       ? execution
		       : hidden;
}

/* The clock also drops when there is little to do, so the context's work must really be slower. */
int64_t sharing_slowdown_ns(const struct sharing *sharing, const struct span *execution,
			    struct extent part)
{
	const struct work *work = &sharing->store->works.at[execution->work];
	struct engine_clock *clock = sharing->clocks ? &sharing->clocks[work->source] : NULL;
	const struct context_habit *habit;
	double by_clock, by_work;

	if (!clock || !clock->usual_mhz || execution->engine == NONE)
		return 0;
	habit = &sharing->habits[work->track];
	by_clock = mhz_during(clock, part) / clock->usual_mhz;
	by_work = habit->at_usual_clock.total_ns * habit->at_low_clock.count /
		  (habit->at_low_clock.total_ns * habit->at_usual_clock.count);
	if (!(by_clock * MARGIN < 1 && by_work * MARGIN < 1))
		return 0;
	return (int64_t)((double)extent_length_ns(part) * (1 - fmax(by_clock, by_work)));
}
