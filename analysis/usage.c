#include "analysis/usage.h"

/* The phases whose percentiles are given, which are the first in enum phase. */
#define TIMED_PHASES (PHASE_EXECUTE + 1)

static const struct column engine_columns[] = {
	{ "source", "Input", COLUMN_TEXT, .if_it_varies = true },
	{ "device", "Device", COLUMN_TEXT },
	{ "name", "Engine", COLUMN_TEXT },
	{ "requests", "Requests", COLUMN_COUNT },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT },
	SPREAD_COLUMNS,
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
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT },
	SPREAD_COLUMNS,
};

static const struct column context_columns[] = {
	{ "id", "Context", COLUMN_TEXT },
	{ "process", "Process", COLUMN_TEXT },
	{ "pid", "PID", COLUMN_ID },
	{ "requests", "Requests", COLUMN_COUNT },
	{ "busy_ns", "Busy time", COLUMN_DURATION },
	{ "busy_percent", "Busy", COLUMN_PERCENT },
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
	"processes",
	"Processes",
	TABLE_COLUMNS(process_columns),
	.brief_rows = 5,
};

static const struct table_kind contexts_table = {
	"contexts",
	"Contexts",
	TABLE_COLUMNS(context_columns),
	.brief_rows = 5,
};

struct context_usage {
	struct usage usage;
	int64_t longest_ns;
	uint32_t slowest;
};

struct tally {
	const struct store *store;
	struct usage *engines;
	struct context_usage *contexts;
	struct usage *processes;
	struct usage all;
	sample_vec samples; /* grouped by engine and timed phase */
	struct stats *phase_stats;
	struct coverage *coverages; /* of the engines, the contexts, the processes, and all */
};

static int64_t visible_ns(const struct store *store, const struct span *span)
{
	return sub_saturating(min_i64(span->end_ns, store->end_ns),
			      max_i64(span->start_ns, store->start_ns));
}

static void count_request(struct usage *usage, unsigned int phases)
{
	usage->requests++;
	usage->executed += phases >> PHASE_EXECUTE & 1;
	usage->phases |= phases;
}

static void count_span(const struct store *store, struct usage *usage, const struct span *span)
{
	usage->phase_ns[span->phase] =
		add_saturating(usage->phase_ns[span->phase], visible_ns(store, span));
	usage->whole_ns[span->phase] =
		add_saturating(usage->whole_ns[span->phase], span_duration_ns(span));
	usage->phases |= 1U << span->phase;
}

/* Tallies the work that @span is the first span of, and returns the span after its last. */
static const struct span *tally_work(struct tally *tally, const struct span *span)
{
	const struct store *store = tally->store;
	const struct span *end = store->spans.at + store->spans.count;
	uint32_t index = span->work;
	const struct work *work = &store->works.at[index];
	struct context_usage *context = &tally->contexts[work->context];
	uint32_t process = store->contexts.at[work->context].process;
	int64_t phase_ns[PHASE_COUNT] = { 0 };
	unsigned int phases = 0;

	for (; span < end && span->work == index; span++) {
		phases |= 1U << span->phase;
		phase_ns[span->phase] =
			add_saturating(phase_ns[span->phase], span_duration_ns(span));
		if (span->engine != NONE)
			count_span(store, &tally->engines[span->engine], span);
	}
	if (work->engine == NONE || work->kind == WORK_OTHER)
		return span;
	if (!context->usage.requests || phase_ns[PHASE_EXECUTE] > context->longest_ns) {
		context->longest_ns = phase_ns[PHASE_EXECUTE];
		context->slowest = index;
	}
	count_request(&tally->engines[work->engine], 0);
	tally->engines[work->engine].executed += phases >> PHASE_EXECUTE & 1;
	count_request(&context->usage, phases);
	count_request(&tally->all, phases);
	if (process != NONE)
		count_request(&tally->processes[process], phases);
	for (uint32_t phase = 0; phases >> PHASE_EXECUTE & 1 && phase < TIMED_PHASES; phase++)
		*vec_push(&tally->samples) =
			(struct sample){ phase_ns[phase], work->engine * TIMED_PHASES + phase,
					 index };
	return span;
}

void usage_count_requests(struct tally *tally)
{
	const struct store *store = tally->store;

	if (store->engines.count) {
		vec_reserve(&tally->samples, store->works.count * TIMED_PHASES);
		for (size_t i = 0; i < store->spans.count;)
			i = (size_t)(tally_work(tally, &store->spans.at[i]) - store->spans.at);
	}
	tally->phase_stats =
		stats_by_group(&tally->samples, store->engines.count * TIMED_PHASES, NULL);
}

/* Into arrays of its own, which the thread that counts requests does not share cache lines with. */
keyed_vec usage_measure_busy(struct tally *tally)
{
	const struct store *store = tally->store;
	struct coverage *engines = tally->coverages, *contexts = engines + store->engines.count;
	struct coverage *processes = contexts + store->contexts.count,
			*all = processes + store->processes.count;
	keyed_vec by_start = { 0 };

	vec_reserve(&by_start, store->engines.count ? store->spans.count : 0);
	vec_for_each(span, &store->spans)
		if (span->engine != NONE &&
		    (span->phase <= PHASE_EXECUTE || span->phase == PHASE_PENDING))
			keyed_add(&by_start, span->start_ns, span - store->spans.at);
	keyed_sort(&by_start);
	vec_for_each(item, &by_start) {
		const struct span *span = &store->spans.at[item->index];
		int64_t start_ns = max_i64(span->start_ns, store->start_ns);
		int64_t end_ns = min_i64(span->end_ns, store->end_ns);
		uint32_t context;

		if (span->phase != PHASE_EXECUTE)
			continue;
		context = store->works.at[span->work].context;
		coverage_add(all, start_ns, end_ns);
		coverage_add(&engines[span->engine], start_ns, end_ns);
		coverage_add(&contexts[context], start_ns, end_ns);
		if (store->contexts.at[context].process != NONE)
			coverage_add(&processes[store->contexts.at[context].process], start_ns,
				     end_ns);
	}
	return by_start;
}

struct tally *usage_new(const struct store *store)
{
	struct tally *tally = xmalloc(sizeof(*tally));

	*tally = (struct tally){
		.store = store,
		.engines = xcalloc(store->engines.count, sizeof(*tally->engines)),
		.contexts = xcalloc(store->contexts.count, sizeof(*tally->contexts)),
		.processes = xcalloc(store->processes.count, sizeof(*tally->processes)),
		.coverages = xcalloc(store->engines.count + store->contexts.count +
					     store->processes.count + 1,
				     sizeof(*tally->coverages)),
	};
	return tally;
}

static void join_halves(struct tally *tally)
{
	const struct store *store = tally->store;
	const struct coverage *coverage = tally->coverages;

	for (size_t i = 0; i < store->engines.count; i++) {
		tally->engines[i].source = store->engines.at[i].source;
		tally->engines[i].busy = *coverage++;
	}
	for (size_t i = 0; i < store->contexts.count; i++) {
		const struct context *context = &store->contexts.at[i];

		tally->contexts[i].usage.source = context->source;
		tally->contexts[i].usage.busy = *coverage++;
		if (context->process != NONE)
			tally->processes[context->process].source = context->source;
	}
	for (size_t i = 0; i < store->processes.count; i++)
		tally->processes[i].busy = *coverage++;
	tally->all.busy = *coverage;
}

static void tally_free(struct tally *tally)
{
	free(tally->engines);
	free(tally->contexts);
	free(tally->processes);
	free(tally->coverages);
	free(tally->phase_stats);
	vec_free(&tally->samples);
	free(tally);
}

struct usage *usage_of_engines(const struct store *store)
{
	struct tally *tally = usage_new(store);
	struct usage *engines = tally->engines;

	usage_count_requests(tally);
	free(usage_measure_busy(tally).at);
	join_halves(tally);
	tally->engines = NULL;
	tally_free(tally);
	return engines;
}

/* UNKNOWN if work was outstanding but nothing tells when any of it ran. */
static int64_t usage_busy_ns(const struct usage *usage)
{
	return !usage->busy.begun && usage->phases >> PHASE_PENDING & 1 ? UNKNOWN
									: usage->busy.covered_ns;
}

static double busy_percent(const struct store *store, const struct usage *usage)
{
	int64_t duration_ns = sub_saturating(store_end_ns(store, usage->source),
					     store_start_ns(store, usage->source));

	if (usage_busy_ns(usage) == UNKNOWN || !duration_ns)
		return NAN;
	return 100.0 * (double)usage->busy.covered_ns / (double)duration_ns;
}

/*
 * How the requests' execution times are spread, by process or else by engine. The caller frees it.
 */
static struct spread *execution_spreads(struct store *store, const struct tally *tally,
					bool by_process)
{
	sample_vec executions = { 0 };
	struct spread *spreads;

	vec_reserve(&executions, tally->samples.count / TIMED_PHASES);
	for (size_t i = PHASE_EXECUTE; i < tally->samples.count; i += TIMED_PHASES) {
		struct sample sample = tally->samples.at[i];

		sample.group =
			by_process
				? store->contexts.at[store->works.at[sample.work].context].process
				: sample.group / TIMED_PHASES;
		if (sample.group != NONE)
			*vec_push(&executions) = sample;
	}
	spreads = spreads_by_group(&executions,
				   by_process ? store->processes.count : store->engines.count,
				   &store->names);
	vec_free(&executions);
	return spreads;
}

static void add_engines(struct store *store, const struct tally *tally)
{
	struct table *engines = store_table(store, &engines_table);
	struct table *phases = store_table(store, &phases_table);
	struct spread *spreads = execution_spreads(store, tally, false);

	for (size_t index = 0; index < store->engines.count; index++) {
		const struct engine *engine = &store->engines.at[index];
		const struct usage *usage = &tally->engines[index];

		if (!usage_is_listed(store, index, usage))
			continue;
		table_add(engines, { .name = store->sources.at[engine->source].path },
			  { .name = engine->device }, { .name = engine->name },
			  { .integer = usage->requests }, { .integer = usage_busy_ns(usage) },
			  { .real = busy_percent(store, usage) }, SPREAD_CELLS(spreads[index]));
		for (size_t phase = 0; phase < TIMED_PHASES; phase++) {
			const struct stats *stats =
				&tally->phase_stats[index * TIMED_PHASES + phase];

			if (!stats->count || !(usage->phases >> phase & 1))
				continue;
			table_add(phases, { .name = engine->device }, { .name = engine->name },
				  { .name = store_name(store, phase_names[phase]) },
				  { .integer = stats->count }, { .integer = stats->total_ns },
				  { .integer = stats->p50_ns }, { .integer = stats->p99_ns },
				  { .integer = stats->max_ns }, { .integer = stats->slowest });
		}
	}
	free(spreads);
}

static void sort_by_use(struct table *table)
{
	table_sort_descending(table, "requests");
	table_sort_descending(table, "busy_ns");
}

static void add_owners(struct store *store, const struct tally *tally)
{
	struct table *processes = store_table(store, &processes_table);
	struct table *contexts = store_table(store, &contexts_table);
	struct spread *spreads = execution_spreads(store, tally, true);

	vec_for_each(process, &store->processes) {
		const struct usage *usage = &tally->processes[process - store->processes.at];

		if (usage->requests)
			table_add(processes, { .name = process->name }, { .integer = process->pid },
				  { .integer = process->rank }, { .integer = usage->requests },
				  { .integer = usage_busy_ns(usage) },
				  { .real = busy_percent(store, usage) },
				  SPREAD_CELLS(spreads[process - store->processes.at]));
	}
	free(spreads);
	vec_for_each(context, &store->contexts) {
		const struct context_usage *own = &tally->contexts[context - store->contexts.at];
		int64_t pid = context->process == NONE ? UNKNOWN
						       : store->processes.at[context->process].pid;

		if (own->usage.requests)
			table_add(contexts, { .name = context->id },
				  { .name = context_process_name(store, context) },
				  { .integer = pid }, { .integer = own->usage.requests },
				  { .integer = usage_busy_ns(&own->usage) },
				  { .real = busy_percent(store, &own->usage) },
				  { .integer = own->slowest });
	}
	sort_by_use(processes);
	sort_by_use(contexts);
}

void usage_summarise(struct store *store, struct tally *tally)
{
	join_halves(tally);
	store->busy_ns = tally->all.requests ? usage_busy_ns(&tally->all) : UNKNOWN;
	add_engines(store, tally);
	add_owners(store, tally);
	tally_free(tally);
}
