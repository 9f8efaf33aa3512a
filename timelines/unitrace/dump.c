#include "timelines/unitrace/dump.h"

#include <inttypes.h>

#include "base/prefault.h"
#include "store/recorded.h"
#include "timelines/unitrace/repair.h"
#include "timelines/unitrace/tiles.h"
#include "timelines/unitrace/twins.h"

struct placement {
	uint32_t context;
	uint32_t engine;
	int64_t tile; /* or UNKNOWN */
	bool is_used;
};

struct commit {
	struct store *store;
	struct dump *dump;
	uint32_t source;
	struct map tiled_arguments;   /* a list with a tile added, by the list and the tile */
	struct placement *placements; /* by lane */
};

void dump_init(struct dump *dump, const char *format, enum clock clock)
{
	*dump = (struct dump){ .format = format,
			       .variant = "",
			       .clock = clock,
			       .source = NONE,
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
	vec_free(&dump->arguments[0]);
	vec_free(&dump->arguments[1]);
	meanings_free(&dump->meanings);
}

uint32_t *dump_arguments(struct store *store, struct dump *dump, enum work_kind kind, size_t index)
{
	__auto_type lists = &dump->arguments[kind == WORK_COMMAND];
	name_t name = kind == WORK_COMMAND ? dump->commands.at[index].slice.name
					   : dump->calls.at[index].name;

	while (lists->count <= index)
		*vec_push(lists) = NONE;
	if (lists->at[index] == NONE)
		lists->at[index] = meaning_of(store, &dump->meanings, kind, name).arguments;
	return &lists->at[index];
}

struct process dump_name_process(struct store *store, int64_t pid, int64_t rank, struct text host)
{
	return (struct process){ names_printf(&store->names, "%s %" PRId64 "%s%.*s",
					      rank != UNKNOWN ? "rank" : "pid",
					      rank != UNKNOWN ? rank : pid,
					      host.length ? " on " : "", (int)host.length, host.at),
				 pid, rank };
}

uint32_t dump_process(struct store *store, struct map *known, int64_t pid, int64_t rank,
		      struct text host)
{
	struct process named;
	uint32_t *process;

	if (pid == UNKNOWN && rank == UNKNOWN)
		return NONE;
	named = dump_name_process(store, pid, rank, host);
	process = map_put(known, named.name);
	if (*process == NONE)
		*process = store_add_process(store, named);
	return *process;
}

/* A file may name tracks that it never uses: Kineto names sixteen GPUs. */
static void find_used_lanes(struct commit *commit)
{
	vec_for_each(call, &commit->dump->calls)
		commit->placements[call->lane].is_used = true;
	vec_for_each(command, &commit->dump->commands)
		commit->placements[command->slice.lane].is_used = true;
	vec_for_each(mark, &commit->dump->marks)
		commit->placements[mark->track].is_used = true;
}

/* unitrace ends the name of a tile with `#device.tile`. */
static int64_t tile_of(const char *device)
{
	const char *number = strrchr(device, '#');
	uint64_t tile;

	if (!number || *(number = scan_decimal(number + 1, &tile)) != '.')
		return UNKNOWN;
	scan_decimal(number + 1, &tile);
	return (uint32_t)tile;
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
		struct placement *place = &commit->placements[lane - commit->dump->lanes.at];

		place->engine = NONE;
		place->tile = tile_of(store_string(store, lane->device));
		if (lane->engine && place->is_used)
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

		if (!commit->placements[lane - commit->dump->lanes.at].is_used)
			continue;
		context.label = lane->label;
		context.is_private = lane->process == NONE;
		commit->placements[lane - commit->dump->lanes.at].context =
			store_track(commit->store, context);
	}
}

/* A tool's category is surer than a name, but less exact: every wait is also an API call. */
static enum role choose_role(enum role recorded, enum role named)
{
	if (!recorded || (recorded == ROLE_API && named == ROLE_SYNC))
		return named;
	if ((recorded == ROLE_OPERATOR || recorded == ROLE_RANGE) &&
	    (named == ROLE_STEP || named == ROLE_COMMUNICATION))
		return named;
	return recorded;
}

static struct work *add_work(const struct commit *commit, enum work_kind kind,
			     const struct slice *slice, size_t index)
{
	struct dump *dump = commit->dump;
	struct placement place = commit->placements[slice->lane];
	struct meaning meaning = meaning_of(commit->store, &dump->meanings, kind, slice->name);
	struct work *work =
		store_add_work(commit->store, kind, slice->name, place.context, place.engine);
	__auto_type lists = &dump->arguments[kind == WORK_COMMAND];

	work->detail = slice->detail;
	work->role = choose_role(slice->role, meaning.role);
	work->arguments = index < lists->count && lists->at[index] != NONE ? lists->at[index]
									   : meaning.arguments;
	if (work->role == ROLE_OVERHEAD)
		work->kind = WORK_OTHER;
	return work;
}

static void add_tile(struct commit *commit, struct work *work, int64_t tile)
{
	uint32_t *tiled =
		map_put(&commit->tiled_arguments, map_key(work->arguments, (uint32_t)tile));

	if (*tiled == NONE) {
		*tiled = work->arguments;
		store_add_argument(commit->store, tiled, KEY_TILE,
				   (union argument_value){ .integer = tile });
	}
	work->arguments = *tiled;
}

static void add_span(struct store *store, enum phase phase, const struct slice *slice)
{
	struct extent extent = recorded_extent(slice->start_ns, slice->duration_ns, slice->flags);
	struct span *span = store_add_span(store, phase, extent.start_ns, extent.end_ns);

	span_set_recorded(store, span, slice->start_ns, slice->duration_ns);
	span->flags = slice->flags;
	span->quality = slice->quality;
	if (slice->quality == QUALITY_ESTIMATED)
		span->finding = FINDING_UNPLACED_COMMANDS;
	else if (slice->quality == QUALITY_INCOMPLETE)
		span->finding =
			phase == PHASE_PENDING ? FINDING_RAW_TICKS : FINDING_UNPAIRED_RECORDS;
}

static bool was_queued(const struct device_command *command)
{
	return command->queued_ns != UNKNOWN && command->queued_ns < command->submit_ns;
}

/* Adds the work, with its links and the phases before it ran. */
static void begin_command(struct commit *commit, const struct device_command *command)
{
	struct store *store = commit->store;
	const struct dump *dump = commit->dump;
	const struct slice *slice = &command->slice;
	struct work *work = add_work(commit, WORK_COMMAND, slice, command - dump->commands.at);
	bool is_spread = command < vec_last(&dump->commands) && command[1].continues;
	uint32_t first_call = dump->first_work;
	int64_t start_ns = slice->flags & START_UNSIGNED ? INT64_MAX : slice->start_ns;

	if (commit->placements[slice->lane].tile != UNKNOWN && !is_spread)
		add_tile(commit, work, commit->placements[slice->lane].tile);
	work->id = command->id;
	work->id_kind = command->id_kind;
	if (command->submitter != NONE)
		store_add_edge(store, EDGE_SUBMIT, first_call + command->submitter,
			       store->works.count - 1, QUALITY_MEASURED);
	if (command->waiter != NONE)
		store_add_edge(store, EDGE_WAIT, store->works.count - 1,
			       first_call + command->waiter, QUALITY_MEASURED);
	if (was_queued(command))
		store_add_span(store, PHASE_QUEUED, command->queued_ns, command->submit_ns);
	if (command->submit_ns != UNKNOWN)
		store_add_span(store, PHASE_READY, command->submit_ns,
			       max_i64(start_ns, command->submit_ns))
			->quality = slice->quality;
}

static void add_works(void *data)
{
	struct commit *commit = data;
	const struct dump *dump = commit->dump;
	struct store *store = commit->store;

	vec_for_each(call, &dump->calls) {
		const struct work *work = add_work(commit, WORK_CALL, call, call - dump->calls.at);

		add_span(store, work->kind == WORK_CALL ? PHASE_CALL : PHASE_RANGE, call);
	}
	vec_for_each(command, &dump->commands) {
		if (!command->continues)
			begin_command(commit, command);
		command->work = store->works.count - 1;
		add_span(store, dump->untimed ? PHASE_PENDING : PHASE_EXECUTE, &command->slice);
		vec_last(&store->spans)->engine = commit->placements[command->slice.lane].engine;
	}
	vec_for_each(mark, &dump->marks)
		store_add_mark(store, commit->placements[mark->track].context, mark->time_ns,
			       mark->label, FINDING_NONE);
}

static void fill_store(struct commit *commit, size_t threads)
{
	const struct dump *dump = commit->dump;
	struct store *store = commit->store;
	size_t works = dump->calls.count, spans = works + dump->commands.count, edges = 0;
	struct room rooms[3];

	vec_for_each(command, &dump->commands) {
		if (command->continues)
			continue;
		works++;
		spans += was_queued(command) + (command->submit_ns != UNKNOWN);
		edges += (command->submitter != NONE) + (command->waiter != NONE);
	}
	rooms[0] = vec_room(&store->works, works);
	rooms[1] = vec_room(&store->spans, spans);
	rooms[2] = vec_room(&store->edges, edges);
	prefault_during(add_works, commit, rooms, ARRAY_SIZE(rooms), threads);
}

struct source *dump_add_source(const struct build *build, struct dump *dump)
{
	struct source *source;

	dump->source = store_add_source(build->store, build->path, dump->format, dump->clock);
	source = vec_last(&build->store->sources);
	source->variant = store_name(build->store, dump->variant);
	source->untimed = dump->untimed;
	source->capabilities.may_be_no_gpu = dump->may_be_no_gpu;
	return source;
}

uint32_t dump_commit(struct build *build, struct dump *dump)
{
	struct store *store = build->store;
	struct commit commit = { store, dump };
	size_t first_span = store->spans.count;

	if (dump->source == NONE)
		dump_add_source(build, dump);
	dump->first_work = store->works.count;
	dump->first_edge = store->edges.count;
	tiles_separate(store, dump);
	commit.source = dump->source;
	commit.placements = xcalloc(dump->lanes.count, sizeof(*commit.placements));
	find_used_lanes(&commit);
	add_engines(&commit);
	add_contexts(&commit);
	fill_store(&commit, build->threads);
	free(commit.placements);
	map_free(&commit.tiled_arguments);
	if (!dump->untimed && !dump->is_trusted)
		repair_spans(build, dump, first_span);
	twins_request(store);
	return dump->source;
}
