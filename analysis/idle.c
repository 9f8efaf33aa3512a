#include "analysis/idle.h"

#include "base/top.h"

#define LISTED_GAPS 200
/*
 * An engine with less than this of the busiest one's time is expected to be idle, and its gaps are
 * not listed. That holds only over a whole trace, not in a window.
 */
#define HARDLY_USED_PERCENT 5

/* Where several hold at once, the first is the cause. */
enum idle_cause {
	IDLE_READY,
	IDLE_UNKNOWN,
	IDLE_BLOCKED,
	IDLE_NO_WORK,
	IDLE_COUNT
};

static const char *const cause_names[IDLE_COUNT] = { "not started", "unknown", "blocked",
						     "nothing submitted" };

/* The phase that is evidence of each cause but the last. */
static const enum phase evidence[IDLE_NO_WORK] = { PHASE_READY, PHASE_PENDING, PHASE_QUEUED };

static const struct column cause_columns[] = {
	{ "device", "Device", COLUMN_TEXT, .if_it_varies = true },
	{ "engine", "Engine", COLUMN_TEXT },
	{ "cause", "Cause", COLUMN_TEXT },
	{ "gaps", "Gaps", COLUMN_COUNT },
	{ "idle_ns", "Idle time", COLUMN_DURATION },
	{ "idle_max_ns", "Up to", COLUMN_DURATION },
	{ "idle_percent", "Of its idle time", COLUMN_PERCENT },
	{ "track", NULL, COLUMN_TRACK },
	{ "longest_start", NULL, COLUMN_START },
	{ "longest_end", NULL, COLUMN_END },
};

static const struct column gap_columns[] = {
	{ "device", "Device", COLUMN_TEXT, .if_it_varies = true },
	{ "engine", "Engine", COLUMN_TEXT },
	{ "at_ns", "At", COLUMN_TIME },
	{ "duration_ns", "Length", COLUMN_DURATION },
	{ "cause", "Cause", COLUMN_TEXT },
	{ "host_call", "Host was in", COLUMN_TEXT },
	{ "track", NULL, COLUMN_TRACK },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind causes_table = {
	"idle", "Idle causes", TABLE_COLUMNS(cause_columns), .brief_rows = 6, .topic = TOPIC_IDLE,
};
static const struct table_kind gaps_table = { "idle_gaps", "Longest gaps",
					      TABLE_COLUMNS(gap_columns), .brief_rows = 3 };

/* A stretch of idle time with one cause. */
struct gap {
	struct extent extent;
	uint32_t engine; /* by number */
	uint32_t work;	 /* the one that ended it, or else the last; or NONE */
	enum idle_cause cause;
	uint32_t thread; /* the track that submitted that work, once it has been looked up */
	name_t call;
	int64_t call_merit;
};

struct cause_total {
	int64_t gaps;
	int64_t idle_ns;
	struct extent longest;
};

struct engine_state {
	int64_t now_ns; /* all before it is accounted for */
	int64_t end_ns;
	int64_t until_ns[PHASE_COUNT]; /* the latest end of the spans that have begun */
	uint32_t source;	       /* of its latest span: several captures may share it */
	size_t blind_spot;	       /* the first of that source's that it has not passed */
	bool is_hardly_used;
	uint32_t latest_work;
	bool is_total_known; /* or else the time of unknown cause may as well have been busy */
	struct gap open;     /* the latest, which may go on */
	struct cause_total totals[IDLE_COUNT];
};

struct idle_sweep {
	const struct view *view;
	struct engine_state *engines;
	struct top longest;
	struct gap gaps[LISTED_GAPS]; /* in the slots of longest */
};

static void close_gap(struct idle_sweep *sweep, struct engine_state *engine)
{
	int64_t length_ns = extent_length_ns(engine->open.extent);
	struct cause_total *total = &engine->totals[engine->open.cause];
	uint32_t slot;

	if (!length_ns)
		return;
	total->gaps++;
	total->idle_ns = add_saturating(total->idle_ns, length_ns);
	if (length_ns > extent_length_ns(total->longest))
		total->longest = engine->open.extent;
	if (engine->is_hardly_used)
		return;
	slot = top_offer(&sweep->longest, length_ns);
	if (slot != NONE)
		sweep->gaps[slot] = engine->open;
}

/* The blind spots come in the order of their sources. */
static void follow_source(const struct store *store, struct engine_state *engine, uint32_t source)
{
	engine->source = source;
	engine->blind_spot = vec_lower_bound(&store->blind_spots, source, source);
}

/* Ends @gap at the edge of a blind spot. Inside one, no evidence counts. */
static ALWAYS_INLINE void mind_blind_spots(const struct store *store, struct engine_state *engine,
					   struct gap *gap)
{
	for (; engine->blind_spot < store->blind_spots.count; engine->blind_spot++) {
		const struct blind_spot *spot = &store->blind_spots.at[engine->blind_spot];

		if (spot->source != engine->source)
			return;
		if (spot->end_ns <= gap->extent.start_ns)
			continue;
		if (spot->start_ns <= gap->extent.start_ns)
			gap->cause = IDLE_UNKNOWN;
		gap->extent.end_ns = min_i64(
			gap->extent.end_ns,
			spot->start_ns <= gap->extent.start_ns ? spot->end_ns : spot->start_ns);
		return;
	}
}

/*
 * Accounts for the engine's time up to @until_ns. With no span in progress, the cause is
 * @otherwise.
 */
static void advance(struct idle_sweep *sweep, uint32_t index, int64_t until_ns,
		    enum idle_cause otherwise, uint32_t work)
{
	struct engine_state *engine = &sweep->engines[index];
	struct gap *open = &engine->open;

	until_ns = min_i64(until_ns, engine->end_ns);
	engine->now_ns = max_i64(engine->now_ns, engine->until_ns[PHASE_EXECUTE]);
	while (engine->now_ns < until_ns) {
		struct gap gap = { { engine->now_ns, until_ns }, .cause = IDLE_READY };

		while (gap.cause < IDLE_NO_WORK &&
		       engine->until_ns[evidence[gap.cause]] <= engine->now_ns)
			gap.cause++;
		if (gap.cause == IDLE_NO_WORK)
			gap.cause = otherwise;
		else
			gap.extent.end_ns =
				min_i64(until_ns, engine->until_ns[evidence[gap.cause]]);
		mind_blind_spots(sweep->view->store, engine, &gap);
		if (gap.cause != open->cause || engine->now_ns != open->extent.end_ns) {
			close_gap(sweep, engine);
			open->extent.start_ns = engine->now_ns;
			open->cause = gap.cause;
		}
		open->extent.end_ns = engine->now_ns = gap.extent.end_ns;
		open->work = work;
	}
}

/* That nothing had been submitted can be said only if the trace shows when the next work was. */
static enum idle_cause cause_before(const struct store *store, const struct span *span)
{
	if (span->phase != PHASE_EXECUTE ||
	    span_source(store, span)->capabilities.shows_submissions ||
	    store_origin_of(store, span->work, EDGE_SUBMIT) != NONE)
		return IDLE_NO_WORK;
	return IDLE_UNKNOWN;
}

static void sweep_spans(struct idle_sweep *sweep, const keyed_vec *by_start)
{
	const struct view *view = sweep->view;
	const struct store *store = view->store;

	for (uint32_t i = 0; i < store->engines.count; i++) {
		struct engine_state *engine = &sweep->engines[i];
		struct extent window = view_window_on(view, store_engine_at(store, i)->axis);

		engine->now_ns = window.start_ns;
		engine->open = (struct gap){ { window.start_ns, window.start_ns }, i };
		engine->end_ns = window.end_ns;
		follow_source(store, engine, store_engine_at(store, i)->source);
		engine->latest_work = NONE;
		for (size_t phase = 0; phase < PHASE_COUNT; phase++)
			engine->until_ns[phase] = INT64_MIN;
	}
	vec_for_each(item, by_start) {
		const struct span *span = &view->spans.at[item->index];
		uint32_t number = store->tracks.at[span->engine].number;
		struct engine_state *engine = &sweep->engines[number];

		if (store->works.at[span->work].source != engine->source)
			follow_source(store, engine, store->works.at[span->work].source);
		if (span->start_ns > engine->until_ns[PHASE_EXECUTE])
			advance(sweep, number, span->start_ns, cause_before(store, span),
				span->work);
		engine->until_ns[span->phase] =
			max_i64(engine->until_ns[span->phase], span->end_ns);
		engine->latest_work = span->work;
	}
	for (uint32_t i = 0; i < store->engines.count; i++) {
		struct engine_state *engine = &sweep->engines[i];
		bool has_submissions = engine->until_ns[PHASE_READY] != INT64_MIN ||
				       store->sources.at[store_engine_at(store, i)->source]
					       .capabilities.shows_submissions;

		if (engine->latest_work == NONE &&
		    !view_keeps_engine(view, store_engine_at(store, i)))
			continue;
		advance(sweep, i, engine->end_ns, has_submissions ? IDLE_NO_WORK : IDLE_UNKNOWN,
			engine->latest_work);
		close_gap(sweep, engine);
	}
}

/*
 * Only a call by the thread that went on to submit the next work explains why it had not yet. Of
 * those that cover most of the gap, the innermost says most. Failing one, a quarter of it will do.
 */
static void offer_call(const struct store *store, struct gap *gap, const struct span *call)
{
	const struct work *work = &store->works.at[call->work];
	struct extent extent = gap->extent;
	int64_t overlap_ns = extent_length_ns(extent_overlap(extent, span_extent(call)));
	int64_t merit = overlap_ns > extent_length_ns(extent) / 2
				? max_i64(INT64_MAX - span_duration_ns(call), overlap_ns)
				: overlap_ns;

	if (work->track == gap->thread && work->role != ROLE_STEP && merit > gap->call_merit &&
	    overlap_ns >= extent_length_ns(extent) / 4) {
		gap->call = work->name;
		gap->call_merit = merit;
	}
}

static void find_host_calls(struct idle_sweep *sweep)
{
	const struct store *store = sweep->view->store;
	int64_t reach_ns[LISTED_GAPS], shortest_ns = INT64_MAX;
	keyed_vec order = { 0 };

	for (uint32_t slot = 0; slot < sweep->longest.items.count; slot++) {
		struct gap *gap = &sweep->gaps[slot];
		uint32_t submitter = store_origin_of(store, gap->work, EDGE_SUBMIT);

		if (gap->cause == IDLE_NO_WORK && submitter != NONE) {
			gap->thread = store->works.at[submitter].track;
			keyed_add(&order, gap->extent.start_ns, slot);
			shortest_ns = min_i64(shortest_ns, extent_length_ns(gap->extent));
		}
	}
	if (!order.count)
		return;
	keyed_sort(&order);
	for (size_t i = 0; i < order.count; i++)
		reach_ns[i] = max_i64(i ? reach_ns[i - 1] : INT64_MIN,
				      sweep->gaps[order.at[i].index].extent.end_ns);
	vec_for_each(span, &store->spans) {
		if (span->phase != PHASE_CALL || span_duration_ns(span) < shortest_ns / 4)
			continue;
		for (size_t i = keyed_search(&order, span->end_ns);
		     i-- && reach_ns[i] > span->start_ns;)
			offer_call(store, &sweep->gaps[order.at[i].index], span);
	}
	vec_free(&order);
}

/* Any of the time of unknown cause may have had @cause. */
static int64_t most_ns(const struct cause_total *totals, enum idle_cause cause)
{
	return cause == IDLE_UNKNOWN
		       ? UNKNOWN
		       : add_saturating(totals[cause].idle_ns, totals[IDLE_UNKNOWN].idle_ns);
}

static void add_causes(struct view *view, const struct idle_sweep *sweep)
{
	struct table *table = view_table(view, &causes_table);

	vec_for_each(track, &view->store->engines) {
		const struct track *engine = &view->store->tracks.at[*track];
		const struct cause_total *totals = sweep->engines[engine->number].totals;
		bool is_total_known = sweep->engines[engine->number].is_total_known;
		double idle_ns = is_total_known ? 0 : NAN;

		for (size_t cause = 0; cause < IDLE_COUNT; cause++)
			idle_ns += (double)totals[cause].idle_ns;
		for (size_t cause = 0; cause < IDLE_COUNT; cause++)
			if (totals[cause].gaps)
				table_add(table, { .name = engine->device },
					  { .name = engine->name },
					  { .name = view_name(view, cause_names[cause]) },
					  { .integer = totals[cause].gaps },
					  { .integer = totals[cause].idle_ns },
					  { .integer = is_total_known ? UNKNOWN
								      : most_ns(totals, cause) },
					  { .real = 100 * (double)totals[cause].idle_ns / idle_ns },
					  cell_of_index(*track),
					  { .integer = totals[cause].longest.start_ns },
					  { .integer = totals[cause].longest.end_ns });
	}
	table_sort_descending(table, "idle_ns");
}

static void add_gaps(struct view *view, struct idle_sweep *sweep)
{
	struct table *table = view_table(view, &gaps_table);

	top_sort(&sweep->longest);
	vec_for_each(item, &sweep->longest.items) {
		const struct gap *gap = &sweep->gaps[item->index];
		const struct track *engine = store_engine_at(view->store, gap->engine);

		table_add(table, { .name = engine->device }, { .name = engine->name },
			  { .integer = sub_saturating(gap->extent.start_ns, view->origin_ns) },
			  { .integer = item->key },
			  { .name = view_name(view, cause_names[gap->cause]) },
			  { .name = gap->call },
			  cell_of_index(view->store->engines.at[gap->engine]),
			  { .integer = gap->extent.start_ns }, { .integer = gap->extent.end_ns });
	}
}

struct idle_sweep *idle_sweep(const struct view *view, const keyed_vec *by_start,
			      const struct busy_times *times)
{
	struct idle_sweep *sweep = xcalloc(1, sizeof(*sweep));
	int64_t busiest_ns = 0;

	sweep->view = view;
	sweep->engines = xcalloc(view->store->engines.count, sizeof(*sweep->engines));
	sweep->longest.limit = LISTED_GAPS;
	for (size_t i = 0; !view->narrowed && i < view->store->engines.count; i++)
		busiest_ns = max_i64(busiest_ns,
				     busy_of_track(times, view->store->engines.at[i]).min_ns);
	for (size_t i = 0; i < view->store->engines.count; i++) {
		struct busy busy = busy_of_track(times, view->store->engines.at[i]);

		sweep->engines[i].is_total_known = busy.ns != UNKNOWN;
		sweep->engines[i].is_hardly_used =
			busy.max_ns < busiest_ns / 100 * HARDLY_USED_PERCENT;
	}
	sweep_spans(sweep, by_start);
	find_host_calls(sweep);
	return sweep;
}

void idle_summarise(struct view *view, struct idle_sweep *sweep)
{
	add_causes(view, sweep);
	add_gaps(view, sweep);
	vec_free(&sweep->longest.items);
	free(sweep->engines);
	free(sweep);
}
