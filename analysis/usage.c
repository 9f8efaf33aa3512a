#include "analysis/usage.h"

#include "store/stats.h"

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
struct engine_usage {
	int64_t requests;
	unsigned int phases; /* a bit for each phase that occurs */
	bool has_samples;
};

/* Enough for a context or a process, of which there may be a million. */
struct owner_usage {
	int64_t requests;
	uint32_t slowest;
	int64_t longest_ns;
};

struct usage {
	const struct view *view;

	struct engine_usage *engines; /* by number */
	struct owner_usage *tracks;
	struct owner_usage *processes;
	bool has_requests;
	sample_vec samples[TIMED_PHASES]; /* grouped by engine number */
	struct stats *phase_stats[TIMED_PHASES];
	struct spread *process_spreads; /* of execution times */
	struct names histograms; /* the spreads' text: another thread adds to the view's names */
};

static struct engine_usage *engine_usage(const struct usage *usage, uint32_t track)
{
	const struct store *store = usage->view->store;

	return track != NONE && store->tracks.at[track].kind == TRACK_ENGINE
		       ? &usage->engines[store->tracks.at[track].number]
		       : NULL;
}

static void count_for_owner(struct owner_usage *owner, uint32_t work, int64_t execute_ns)
{
	if (!owner->requests++ || execute_ns > owner->longest_ns) {
		owner->longest_ns = execute_ns;
		owner->slowest = work;
	}
}

/* Of no time in a phase, only an engine's first execution leaves a sample, to be its slowest. */
static void add_samples(struct usage *usage, struct engine_usage *engine, uint32_t work,
			const int64_t phase_ns[TIMED_PHASES])
{
	for (enum phase phase = 0; phase < TIMED_PHASES; phase++)
		if (phase_ns[phase] || phase == PHASE_EXECUTE || !engine->has_samples)
			*vec_push(&usage->samples[phase]) =
				(struct sample){ phase_ns[phase], engine - usage->engines, work };
	engine->has_samples = true;
}

/* A launch that is spread over tiles is one request, but counts for each tile's engine. */
static void count_further_tile(struct usage *usage, const struct span *span)
{
	struct engine_usage *engine = engine_usage(usage, span->engine);
	const int64_t phase_ns[TIMED_PHASES] = { [PHASE_EXECUTE] = span_duration_ns(span) };

	engine->requests++;
	add_samples(usage, engine, span->work, phase_ns);
}

static void count_request(struct usage *usage, struct span_list spans)
{
	const struct store *store = usage->view->store;
	uint32_t index = spans.at->work;
	const struct work *work = &store->works.at[index];
	struct engine_usage *engine = engine_usage(usage, work->engine);
	uint32_t process = work_process(store, index);
	int64_t phase_ns[TIMED_PHASES] = { 0 };
	unsigned int phases = 0, flags = 0;

	if (!engine || work->kind == WORK_OTHER || !view_counts_work(usage->view, index))
		return;
	spans = view_whole_work(usage->view, spans);
	vec_for_each(span, &spans) {
		phases |= 1U << span->phase;
		flags |= span->flags;
		if (work->kind == WORK_COMMAND && span->phase == PHASE_EXECUTE &&
		    span->engine != work->engine)
			count_further_tile(usage, span);
		else if (span->phase < TIMED_PHASES)
			phase_ns[span->phase] =
				add_saturating(phase_ns[span->phase], span_duration_ns(span));
	}
	usage->has_requests = true;
	engine->requests++;
	count_for_owner(&usage->tracks[work->track], index, phase_ns[PHASE_EXECUTE]);
	if (process != NONE)
		count_for_owner(&usage->processes[process], index, phase_ns[PHASE_EXECUTE]);
	if (phases >> PHASE_EXECUTE & 1 && !(flags & SPAN_MAY_HOLD_OTHERS))
		add_samples(usage, engine, index, phase_ns);
}

static void measure_phases(struct usage *usage)
{
	const struct store *store = usage->view->store;
	sample_vec *executions = &usage->samples[PHASE_EXECUTE];
	struct stats *wholes = stats_by_group(executions, store->engines.count, &usage->histograms);

	usage->phase_stats[PHASE_EXECUTE] = wholes;
	vec_for_each(sample, executions)
		sample->group = work_process(store, sample->work);
	usage->process_spreads =
		spreads_by_group(executions, store->processes.count, &usage->histograms);
	vec_free(executions);
	for (enum phase phase = 0; phase < PHASE_EXECUTE; phase++) {
		usage->phase_stats[phase] =
			stats_among(&usage->samples[phase], wholes, store->engines.count);
		vec_free(&usage->samples[phase]);
	}
}

static void count_requests(struct usage *usage)
{
	const struct view *view = usage->view;

	for_each_work(spans, view->spans) {
		vec_for_each(span, &spans) {
			struct engine_usage *engine = engine_usage(usage, span->engine);

			if (engine)
				engine->phases |= 1U << span->phase;
		}
		count_request(usage, spans);
	}
}

struct usage *usage_count(const struct view *view)
{
	const struct store *store = view->store;
	struct usage *usage = xmalloc(sizeof(*usage));

	*usage = (struct usage){
		.view = view,
		.engines = xcalloc(store->engines.count, sizeof(*usage->engines)),
		.tracks = xcalloc(store->tracks.count, sizeof(*usage->tracks)),
		.processes = xcalloc(store->processes.count, sizeof(*usage->processes)),
	};
	names_init(&usage->histograms);
	if (store->engines.count)
		count_requests(usage);
	measure_phases(usage);
	return usage;
}

static void usage_free(struct usage *usage)
{
	free(usage->engines);
	free(usage->tracks);
	free(usage->processes);
	for (size_t phase = 0; phase < TIMED_PHASES; phase++)
		free(usage->phase_stats[phase]);
	free(usage->process_spreads);
	names_free(&usage->histograms);
	free(usage);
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

static struct spread spread_in_view(struct view *view, const struct usage *usage,
				    struct spread spread)
{
	spread.histogram = names_add(view->names, names_text(&usage->histograms, spread.histogram));
	return spread;
}

static void add_engines(struct view *view, const struct usage *usage,
			const struct busy_times *times)
{
	const struct store *store = view->store;
	struct table *engines = view_table(view, &engines_table);
	struct table *phases = view_table(view, &phases_table);

	for (size_t number = 0; number < store->engines.count; number++) {
		const struct track *engine = store_engine_at(store, number);
		const struct engine_usage *own = &usage->engines[number];
		struct busy busy = busy_of_track(times, store->engines.at[number]);
		struct spread spread = spread_in_view(
			view, usage, usage->phase_stats[PHASE_EXECUTE][number].spread);

		if (!own->requests && !own->phases && !view_keeps_engine(view, engine))
			continue;
		table_add(engines, { .name = store->sources.at[engine->source].path },
			  { .name = engine->device }, { .name = engine->name },
			  { .integer = own->requests }, BUSY_CELLS(view, busy),
			  SPREAD_CELLS(spread), cell_of_index(store->engines.at[number]));
		for (size_t phase = 0; phase < TIMED_PHASES; phase++) {
			const struct stats *stats = &usage->phase_stats[phase][number];

			if (!stats->count || !(own->phases >> phase & 1))
				continue;
			table_add(phases, { .name = engine->device }, { .name = engine->name },
				  { .name = view_name(view, phase_names[phase]) },
				  { .integer = stats->count },
				  { .integer = busy.ns == UNKNOWN ? UNKNOWN : stats->total_ns },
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

static void add_processes(struct view *view, const struct usage *usage,
			  const struct busy_times *times)
{
	struct table *table = view_table(view, &processes_table);

	for (uint32_t i = 0; i < view->store->processes.count; i++) {
		const struct process *process = &view->store->processes.at[i];
		const struct owner_usage *own = &usage->processes[i];
		struct busy busy = busy_of_process(times, i);
		struct spread spread = spread_in_view(view, usage, usage->process_spreads[i]);

		if (own->requests)
			table_add(table, { .name = process->name }, { .integer = process->pid },
				  { .integer = process->rank }, { .integer = own->requests },
				  BUSY_CELLS(view, busy), SPREAD_CELLS(spread), cell_of_index(i));
	}
	sort_by_use(table);
}

static void add_contexts(struct view *view, const struct usage *usage,
			 const struct busy_times *times)
{
	const struct store *store = view->store;
	struct table *table = view_table(view, &contexts_table);

	for (uint32_t i = 0; i < store->tracks.count; i++) {
		const struct track *track = &store->tracks.at[i];
		const struct owner_usage *own = &usage->tracks[i];
		struct busy busy = busy_of_track(times, i);

		if (own->requests)
			table_add(table, { .name = track->name },
				  { .name = track_process_name(store, track) },
				  { .integer = track->process == NONE
						       ? UNKNOWN
						       : store->processes.at[track->process].pid },
				  { .integer = own->requests }, BUSY_CELLS(view, busy),
				  { .integer = own->slowest });
	}
	sort_by_use(table);
}

void usage_summarise(struct view *view, struct usage *usage, const struct busy_times *times)
{
	struct busy all = busy_of_all(times);

	if (usage->has_requests) {
		view->busy_ns = all.ns;
		view->busy_min_ns = all.min_ns;
		view->busy_max_ns = all.max_ns;
	}
	add_engines(view, usage, times);
	add_processes(view, usage, times);
	add_contexts(view, usage, times);
	usage_free(usage);
}
