#include "timelines/unitrace/dump.h"

#include <inttypes.h>

#include "timelines/unitrace/repair.h"
#include "timelines/unitrace/tables.h"
#include "timelines/unitrace/twins.h"

struct placement {
	uint32_t context;
	uint32_t engine;
};

struct commit {
	struct store *store;
	const struct dump *dump;
	uint32_t source;
	struct placement *placements; /* by lane */
};

void dump_init(struct dump *dump, const char *format, enum clock clock)
{
	*dump = (struct dump){ .format = format,
			       .variant = "",
			       .clock = clock,
			       .start_ns = UNKNOWN,
			       .drained_ns = UNKNOWN,
			       .run_time_ns = UNKNOWN };
}

void dump_free(struct dump *dump)
{
	vec_free(&dump->lanes);
	vec_free(&dump->calls);
	vec_free(&dump->commands);
	vec_free(&dump->marks);
}

uint32_t dump_process(struct store *store, struct map *known, int64_t pid, int64_t rank,
		      struct text host)
{
	name_t name;
	uint32_t *process;

	if (pid == UNKNOWN && rank == UNKNOWN)
		return NONE;
	name = names_printf(&store->names, "%s %" PRId64 "%s%.*s", rank != UNKNOWN ? "rank" : "pid",
			    rank != UNKNOWN ? rank : pid, host.length ? " on " : "",
			    (int)host.length, host.at);
	process = map_put(known, name);
	if (*process == NONE)
		*process = store_add_process(store, (struct process){ name, pid, rank });
	return *process;
}

static int compare_engines(const void *a, const void *b, void *data)
{
	const struct lane *first = *(struct lane *const *)a, *second = *(struct lane *const *)b;
	const struct store *store = data;

	if (first->device != second->device)
		return strverscmp(store_string(store, first->device),
				  store_string(store, second->device));
	return strverscmp(store_string(store, first->engine), store_string(store, second->engine));
}

static void add_engines(struct commit *commit)
{
	struct store *store = commit->store;
	VEC(const struct lane *) order = { 0 };

	vec_for_each(lane, &commit->dump->lanes) {
		commit->placements[lane - commit->dump->lanes.at].engine = NONE;
		if (lane->engine)
			*vec_push(&order) = lane;
	}
	if (!order.count)
		return;
	qsort_r(order.at, order.count, sizeof(*order.at), compare_engines, store);
	vec_for_each(item, &order) {
		const struct lane *lane = *item;
		struct track engine = engine_named(commit->source, lane->device, lane->engine);

		engine.is_private = !lane->is_physical;
		commit->placements[lane - commit->dump->lanes.at].engine =
			store_track(store, engine);
	}
	vec_free(&order);
}

static void add_contexts(struct commit *commit)
{
	vec_for_each(lane, &commit->dump->lanes) {
		struct track context = track_named(lane->engine ? TRACK_CONTEXT : TRACK_THREAD,
						   commit->source, lane->process, lane->context);

		context.label = lane->label;
		context.is_private = lane->process == NONE;
		commit->placements[lane - commit->dump->lanes.at].context =
			store_track(commit->store, context);
	}
}

static struct work *add_work(const struct commit *commit, enum work_kind kind,
			     const struct slice *slice)
{
	struct placement place = commit->placements[slice->lane];
	struct work *work =
		store_add_work(commit->store, kind, slice->name, place.context, place.engine);

	work->detail = slice->detail;
	return work;
}

static void add_span(struct store *store, enum phase phase, const struct slice *slice)
{
	struct span *span = store_add_span(store, phase, slice->start_ns, slice->start_ns);

	span->raw_duration_ns = slice->duration_ns;
	span->flags = slice->flags;
	span->quality = slice->quality;
	span->start_ns = span_raw_start_ns(span);
	span->end_ns = span_raw_end_ns(span);
	if (slice->quality == QUALITY_ESTIMATED)
		span->finding = FINDING_UNPLACED_COMMANDS;
	else if (slice->quality == QUALITY_INCOMPLETE)
		span->finding = phase == PHASE_CALL ? FINDING_UNPAIRED_RECORDS : FINDING_RAW_TICKS;
}

static void add_command(const struct commit *commit, const struct device_command *command,
			uint32_t first_call)
{
	struct store *store = commit->store;
	const struct slice *slice = &command->slice;
	struct work *work = add_work(commit, WORK_COMMAND, slice);
	int64_t start_ns = slice->flags & START_UNSIGNED ? INT64_MAX : slice->start_ns;

	work->id = command->id;
	work->id_kind = command->id_kind;
	if (command->submitter != NONE)
		store_add_edge(store, EDGE_SUBMIT, first_call + command->submitter,
			       store->works.count - 1, QUALITY_MEASURED);
	if (command->waiter != NONE)
		store_add_edge(store, EDGE_WAIT, store->works.count - 1,
			       first_call + command->waiter, QUALITY_MEASURED);
	if (command->queued_ns != UNKNOWN && command->queued_ns < command->submit_ns)
		store_add_span(store, PHASE_QUEUED, command->queued_ns, command->submit_ns);
	if (command->submit_ns != UNKNOWN)
		store_add_span(store, PHASE_READY, command->submit_ns,
			       max_i64(start_ns, command->submit_ns))
			->quality = slice->quality;
	add_span(store, commit->dump->untimed ? PHASE_PENDING : PHASE_EXECUTE, slice);
}

static void add_works(const struct commit *commit)
{
	const struct dump *dump = commit->dump;
	struct store *store = commit->store;
	uint32_t first_call = store->works.count;

	vec_reserve(&store->works, dump->calls.count + dump->commands.count);
	vec_reserve(&store->spans, dump->calls.count + 2 * dump->commands.count);
	vec_for_each(call, &dump->calls) {
		add_work(commit, WORK_CALL, call);
		add_span(store, PHASE_CALL, call);
	}
	vec_for_each(command, &dump->commands)
		add_command(commit, command, first_call);
	vec_for_each(mark, &dump->marks)
		store_add_mark(store, commit->placements[mark->track].context, mark->time_ns,
			       mark->label, FINDING_NONE);
}

uint32_t dump_commit(struct build *build, struct dump *dump)
{
	struct store *store = build->store;
	struct commit commit = { store, dump };
	size_t first_span;

	twins_resolve(build, dump);
	commit.source = store_add_source(store, build->path, dump->format, dump->clock);
	commit.placements = xcalloc(dump->lanes.count, sizeof(*commit.placements));
	vec_last(&store->sources)->variant = store_name(store, dump->variant);
	vec_last(&store->sources)->untimed = dump->untimed;
	first_span = store->spans.count;
	add_engines(&commit);
	add_contexts(&commit);
	add_works(&commit);
	free(commit.placements);
	if (!dump->untimed)
		repair_spans(build, dump, first_span);
	if (dump->commands.count)
		store_request_analysis(store, tables_add_transfers_and_ranks);
	return commit.source;
}
