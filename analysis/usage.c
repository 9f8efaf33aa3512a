#include "analysis/usage.h"

/* The phases whose percentiles are given, which are the first in enum phase. */
#define TIMED_PHASES (PHASE_EXECUTE + 1)

/* A range is shown to people if it is wider than this many points. */
#define NARROWEST_RANGE 0.5

#define BUSY_COLUMNS                                                                             \
	{ "busy_ns", "Busy time", COLUMN_DURATION }, { "busy_percent", "Busy", COLUMN_PERCENT }, \
		{ "busy_range", "Busy range", COLUMN_TEXT },                                     \
		{ "busy_min_ns", NULL, COLUMN_DURATION },                                        \
	{                                                                                        \
		"busy_max_ns", NULL, COLUMN_DURATION                                             \
	}

#define BUSY_CELLS(view, busy)                                                        \
	{ .integer = (busy).ns }, { .real = percent_of(busy, (busy).ns) },            \
		{ .name = describe_range(view, busy) }, { .integer = (busy).min_ns }, \
	{                                                                             \
		.integer = (busy).max_ns                                              \
	}

static const struct column engine_columns[] = {
	{ "source", "Input", COLUMN_TEXT, .if_it_varies = true },
	{ "device", "Device", COLUMN_TEXT },
	{ "name", "Engine", COLUMN_TEXT },
	{ "requests", "Requests", COLUMN_COUNT },
	BUSY_COLUMNS,
	SPREAD_COLUMNS,
	{ "track", NULL, COLUMN_TRACK },
};

static const struct column phase_columns[] = {
	{ "device", "Device", COLUMN_TEXT, .if_it_varies = true },
	{ "engine", "Engine", COLUMN_TEXT },
	{ "phase", "Phase", COLUMN_TEXT },
	{ "count", NULL, COLUMN_COUNT },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "p50_ns", "p50", COLUMN_DURATION },
	{ "p99_ns", "p99", COLUMN_DURATION },
	{ "max_ns", "Max", COLUMN_DURATION },
	{ "slowest", NULL, COLUMN_WORK },
};

static const struct column process_columns[] = {
	{ "name", "Process", COLUMN_TEXT },
	{ "pid", "PID", COLUMN_ID },
	{ "rank", "Rank", COLUMN_ID },
	{ "requests", "Requests", COLUMN_COUNT },
	BUSY_COLUMNS,
	SPREAD_COLUMNS,
	{ "process", NULL, COLUMN_PROCESS },
};

static const struct column context_columns[] = {
	{ "id", "Context", COLUMN_TEXT },
	{ "process", "Process", COLUMN_TEXT },
	{ "pid", "PID", COLUMN_ID },
	{ "requests", "Requests", COLUMN_COUNT },
	BUSY_COLUMNS,
	{ "slowest", NULL, COLUMN_WORK },
};

static const struct table_kind engines_table = {
	"engines",
	"Engines",
	TABLE_COLUMNS(engine_columns),
	.brief_rows = 16,
};

static const struct table_kind phases_table = {
	"phases",
	"Time per request",
	TABLE_COLUMNS(phase_columns),
	.brief_rows = 24,
};

static const struct table_kind processes_table = {
	"processes",	 "Processes",		TABLE_COLUMNS(process_columns),
	.brief_rows = 5, .topic = TOPIC_OWNERS,
};

static const struct table_kind contexts_table = {
	"contexts",
	"Contexts",
	TABLE_COLUMNS(context_columns),
	.brief_rows = 5,
};

/* What one engine did in the window. */
struct usage {
	int64_t requests;
	struct busy busy;
	unsigned int phases; /* a bit for each phase that occurs */
};

/* Enough for a context or a process, of which there may be a million. */
struct owner_usage {
	int64_t requests;
	uint32_t slowest;
	int64_t longest_ns;
};

struct tally {
	const struct view *view;
	/* What usage_count_requests() fills in. */
	struct usage *engines; /* by number */
	struct owner_usage *tracks;
	struct owner_usage *processes;
	struct owner_usage all;
	sample_vec samples; /* grouped by engine number and timed phase */
	struct stats *phase_stats;
	/* Of execution times. Their text is kept apart, since another thread has the view's names.
	 */
	struct spread *engine_spreads;
	struct spread *process_spreads;
	struct names histograms;
	struct busy_times *busy; /* from usage_measure_busy() */
};

static struct usage *engine_usage(const struct tally *tally, uint32_t track)
{
	const struct store *store = tally->view->store;

	return track != NONE && store->tracks.at[track].kind == TRACK_ENGINE
		       ? &tally->engines[store->tracks.at[track].number]
		       : NULL;
}

static void count_for_owner(struct owner_usage *owner, uint32_t work, int64_t execute_ns)
{
	if (!owner->requests++ || execute_ns > owner->longest_ns) {
		owner->longest_ns = execute_ns;
		owner->slowest = work;
	}
}

/* A launch that is spread over tiles is one request, but each tile's engine has its part. */
static void count_part(struct tally *tally, const struct span *span)
{
	struct usage *engine = engine_usage(tally, span->engine);

	engine->requests++;
	for (uint32_t phase = 0; phase < TIMED_PHASES; phase++)
		*vec_push(&tally->samples) =
			(struct sample){ phase == PHASE_EXECUTE ? span_duration_ns(span) : 0,
					 (engine - tally->engines) * TIMED_PHASES + phase,
					 span->work };
}

static void count_request(struct tally *tally, struct span_list spans)
{
	const struct store *store = tally->view->store;
	uint32_t index = spans.at->work;
	const struct work *work = &store->works.at[index];
	struct usage *engine = engine_usage(tally, work->engine);
	uint32_t process = store->tracks.at[work->track].process;
	int64_t phase_ns[TIMED_PHASES] = { 0 };
	unsigned int phases = 0, flags = 0;

	if (!engine || work->kind == WORK_OTHER || !view_counts_work(tally->view, index))
		return;
	spans = view_whole_work(tally->view, spans);
	vec_for_each(span, &spans) {
		phases |= 1U << span->phase;
		flags |= span->flags;
		if (work->kind == WORK_COMMAND && span->phase == PHASE_EXECUTE &&
		    span->engine != work->engine)
			count_part(tally, span);
		else if (span->phase < TIMED_PHASES)
			phase_ns[span->phase] =
				add_saturating(phase_ns[span->phase], span_duration_ns(span));
	}
	engine->requests++;
	count_for_owner(&tally->tracks[work->track], index, phase_ns[PHASE_EXECUTE]);
	count_for_owner(&tally->all, index, phase_ns[PHASE_EXECUTE]);
	if (process != NONE)
		count_for_owner(&tally->processes[process], index, phase_ns[PHASE_EXECUTE]);
	if (!(phases >> PHASE_EXECUTE & 1) || flags & SPAN_MAY_HOLD_OTHERS)
		return;
	for (uint32_t phase = 0; phase < TIMED_PHASES; phase++)
		*vec_push(&tally->samples) =
			(struct sample){ phase_ns[phase],
					 (engine - tally->engines) * TIMED_PHASES + phase, index };
}

/* Uses up the samples. */
static void spread_executions(struct tally *tally)
{
	const struct store *store = tally->view->store;
	sample_vec *samples = &tally->samples;

	samples->count /= TIMED_PHASES;
	for (size_t i = 0; i < samples->count; i++) {
		samples->at[i] = samples->at[i * TIMED_PHASES + PHASE_EXECUTE];
		samples->at[i].group /= TIMED_PHASES;
	}
	tally->engine_spreads = spreads_by_group(samples, store->engines.count, &tally->histograms);
	vec_for_each(sample, samples)
		sample->group = work_process(store, sample->work);
	tally->process_spreads =
		spreads_by_group(samples, store->processes.count, &tally->histograms);
	vec_free(samples);
}

void usage_count_requests(struct tally *tally)
{
	const struct view *view = tally->view;
	size_t engine_count = view->store->engines.count;

	if (engine_count) {
		vec_reserve(&tally->samples, view->store->works.count * TIMED_PHASES);
		for_each_work(spans, view->spans) {
			vec_for_each(span, &spans)
				if (engine_usage(tally, span->engine))
					engine_usage(tally, span->engine)->phases |= 1U
										     << span->phase;
			count_request(tally, spans);
		}
	}
	tally->phase_stats = stats_by_group(&tally->samples, engine_count * TIMED_PHASES, NULL);
	spread_executions(tally);
}

keyed_vec usage_measure_busy(struct tally *tally)
{
	keyed_vec by_start = busy_spans_by_start(tally->view);

	tally->busy = busy_measure(tally->view, &by_start);
	return by_start;
}

const struct busy_times *usage_busy_times(const struct tally *tally)
{
	return tally->busy;
}

struct tally *usage_new(const struct view *view)
{
	const struct store *store = view->store;
	struct tally *tally = xmalloc(sizeof(*tally));

	*tally = (struct tally){
		.view = view,
		.engines = xcalloc(store->engines.count, sizeof(*tally->engines)),
		.tracks = xcalloc(store->tracks.count, sizeof(*tally->tracks)),
		.processes = xcalloc(store->processes.count, sizeof(*tally->processes)),
	};
	names_init(&tally->histograms);
	return tally;
}

static void join_halves(struct tally *tally)
{
	const struct store *store = tally->view->store;

	for (size_t i = 0; i < store->engines.count; i++)
		tally->engines[i].busy = busy_of_track(tally->busy, store->engines.at[i]);
}

static void tally_free(struct tally *tally)
{
	free(tally->engines);
	free(tally->tracks);
	free(tally->processes);
	free(tally->busy);
	free(tally->phase_stats);
	free(tally->engine_spreads);
	free(tally->process_spreads);
	names_free(&tally->histograms);
	free(tally);
}

static double percent_of(struct busy busy, int64_t ns)
{
	return ns == UNKNOWN || !busy.window_ns ? NAN : 100.0 * (double)ns / (double)busy.window_ns;
}

/* Such as "14.5-77.3%", rounded outwards. Empty if one figure says it all. */
static name_t describe_range(struct view *view, struct busy busy)
{
	double least = percent_of(busy, busy.min_ns), most = percent_of(busy, busy.max_ns);

	if (isnan(least) || (busy.ns != UNKNOWN && most - least <= NARROWEST_RANGE))
		return 0;
	return names_printf(view->names, "%.4g-%.4g%%", floor(10 * least) / 10,
			    ceil(10 * most) / 10);
}

static struct spread spread_in_view(struct view *view, const struct tally *tally,
				    struct spread spread)
{
	spread.histogram = names_add(view->names, names_text(&tally->histograms, spread.histogram));
	return spread;
}

static void add_engines(struct view *view, const struct tally *tally)
{
	const struct store *store = view->store;
	struct table *engines = view_table(view, &engines_table);
	struct table *phases = view_table(view, &phases_table);

	for (size_t number = 0; number < store->engines.count; number++) {
		const struct track *engine = store_engine_at(store, number);
		const struct usage *usage = &tally->engines[number];
		struct spread spread = spread_in_view(view, tally, tally->engine_spreads[number]);

		if (!usage->requests && !usage->phases && !view_keeps_engine(view, engine))
			continue;
		table_add(engines, { .name = store->sources.at[engine->source].path },
			  { .name = engine->device }, { .name = engine->name },
			  { .integer = usage->requests }, BUSY_CELLS(view, usage->busy),
			  SPREAD_CELLS(spread), cell_of_index(store->engines.at[number]));
		for (size_t phase = 0; phase < TIMED_PHASES; phase++) {
			const struct stats *stats =
				&tally->phase_stats[number * TIMED_PHASES + phase];

			if (!stats->count || !(usage->phases >> phase & 1))
				continue;
			table_add(phases, { .name = engine->device }, { .name = engine->name },
				  { .name = view_name(view, phase_names[phase]) },
				  { .integer = stats->count },
				  { .integer =
					    usage->busy.ns == UNKNOWN ? UNKNOWN : stats->total_ns },
				  { .integer = stats->p50_ns }, { .integer = stats->p99_ns },
				  { .integer = stats->max_ns }, { .integer = stats->slowest });
		}
	}
}

static void sort_by_use(struct table *table)
{
	table_sort_descending(table, "requests");
	table_sort_descending(table, "busy_max_ns");
}

static void add_processes(struct view *view, const struct tally *tally)
{
	struct table *table = view_table(view, &processes_table);

	for (uint32_t i = 0; i < view->store->processes.count; i++) {
		const struct process *process = &view->store->processes.at[i];
		const struct owner_usage *usage = &tally->processes[i];
		struct busy busy = busy_of_process(tally->busy, i);
		struct spread spread = spread_in_view(view, tally, tally->process_spreads[i]);

		if (usage->requests)
			table_add(table, { .name = process->name }, { .integer = process->pid },
				  { .integer = process->rank }, { .integer = usage->requests },
				  BUSY_CELLS(view, busy), SPREAD_CELLS(spread), cell_of_index(i));
	}
	sort_by_use(table);
}

static void add_contexts(struct view *view, const struct tally *tally)
{
	const struct store *store = view->store;
	struct table *table = view_table(view, &contexts_table);

	for (uint32_t i = 0; i < store->tracks.count; i++) {
		const struct track *track = &store->tracks.at[i];
		const struct owner_usage *usage = &tally->tracks[i];
		struct busy busy = busy_of_track(tally->busy, i);

		if (usage->requests)
			table_add(table, { .name = track->name },
				  { .name = track_process_name(store, track) },
				  { .integer = track->process == NONE
						       ? UNKNOWN
						       : store->processes.at[track->process].pid },
				  { .integer = usage->requests }, BUSY_CELLS(view, busy),
				  { .integer = usage->slowest });
	}
	sort_by_use(table);
}

void usage_summarise(struct view *view, struct tally *tally)
{
	struct busy all = busy_of_all(tally->busy);

	join_halves(tally);
	if (tally->all.requests) {
		view->busy_ns = all.ns;
		view->busy_min_ns = all.min_ns;
		view->busy_max_ns = all.max_ns;
	}
	add_engines(view, tally);
	add_processes(view, tally);
	add_contexts(view, tally);
	tally_free(tally);
}
