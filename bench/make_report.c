/*
 * Writes a report of a made-up store, of any size and without parsing a trace, for the page's tests
 * and its benchmark. The same arguments give the same store, so the CSV is the truth for the HTML.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/summary.h"
#include "base/units.h"
#include "bench/random.h"
#include "reports/html.h"
#include "reports/writer.h"
#include "store/recorded.h"
#include "store/seal.h"
#include "store/select.h"

#define EPOCH_NS INT64_C(1760000000123456789)
#define ENGINES 4
#define KERNELS 40

struct maker {
	struct store store;
	uint64_t random;
	size_t span_count;
	uint32_t lanes;
};

static uint32_t add_process(struct store *store, const char *name, int64_t rank)
{
	int64_t pid = 4000 + (int64_t)store->processes.count;

	return store_add_process(store, (struct process){ store_name(store, name), pid, rank });
}

static uint32_t add_context(struct store *store, uint32_t process, enum track_kind kind)
{
	name_t id = names_printf(&store->names, "%zu",
				 100 + store->tracks.count - store->engines.count);

	return store_add_track(store, track_named(kind, 0, process, id));
}

static uint32_t add_engine(struct store *store, name_t device, const char *name)
{
	return store_add_track(store, engine_named(0, device, store_name(store, name)));
}

static void set_id(struct work *work, uint64_t id)
{
	work->id = id;
	work->id_kind = ID_NUMBER;
}

/*
 * Kernel requests from a context per lane, in bursts that queue up. One runs far longer than the
 * rest.
 */
static void make_requests(struct maker *maker)
{
	static const char *const engines[ENGINES] = { "rcs0", "bcs0", "vcs0", "vecs0" };
	static const char *const processes[] = { "compositor", "encoder", "game" };
	struct store *store = &maker->store;
	int64_t now_ns = 1000 * NS_PER_S, free_ns[ENGINES] = { 0 };

	for (size_t i = 0; i < ENGINES; i++)
		add_engine(store, store_name(store, "card0"), engines[i]);
	for (size_t i = 0; i < ARRAY_SIZE(processes); i++)
		add_process(store, processes[i], UNKNOWN);
	for (uint32_t i = 0; i < maker->lanes; i++)
		add_context(store, i % ARRAY_SIZE(processes), TRACK_CONTEXT);
	for (size_t i = 0; i < maker->span_count / 3; i++) {
		uint32_t context = random_between(&maker->random, 0, maker->lanes - 1);
		uint32_t engine = context % ENGINES;
		int64_t ready_ns = now_ns + random_between(&maker->random, 2000, 90000);
		int64_t start_ns = max_i64(ready_ns + 4000, free_ns[engine]);
		int64_t run_ns = random_between(&maker->random, 20000, 400000 / (engine + 1));
		struct span *span;

		free_ns[engine] = start_ns + (i == maker->span_count / 5 ? 20 * NS_PER_MS : run_ns);
		set_id(store_add_work(store, WORK_REQUEST, 0, ENGINES + context, engine), i + 1);
		store_add_span(store, PHASE_QUEUED, now_ns, ready_ns);
		store_add_span(store, PHASE_READY, ready_ns, start_ns);
		span = store_add_span(store, PHASE_EXECUTE, ready_ns + 4000, free_ns[engine]);
		if (span->start_ns != start_ns)
			span->quality = i % 7 ? QUALITY_SPLIT : QUALITY_ESTIMATED;
		span_keep_recorded(store, span);
		span->start_ns = start_ns;
		now_ns += random_between(&maker->random, 1000,
					 i * 20 / maker->span_count % 2 ? 400000 : 160000);
	}
}

static void recover(struct store *store, struct span *span)
{
	span_keep_recorded(store, span)->duration_ns += 600 * NS_PER_S;
	span->quality = QUALITY_RECOVERED;
	span->finding = FINDING_UNREADABLE_RECORDS;
	span_set_reason(store, span, store_name(store, "made-up damage"));
	finding_count(store, FINDING_UNREADABLE_RECORDS, 1);
}

/* A rank per lane, each submitting commands and waiting for them. Three have been repaired. */
static void make_commands(struct maker *maker)
{
	struct store *store = &maker->store;
	name_t append = store_name(store, "zeCommandListAppendLaunchKernel");
	name_t wait = store_name(store, "zeEventHostSynchronize"), kernels[KERNELS];
	size_t total = maker->span_count / 3, made = 0;

	for (int i = 0; i < KERNELS; i++)
		kernels[i] = names_printf(&store->names, "stencil_%d", i);
	for (uint32_t rank = 0; rank < maker->lanes; rank++) {
		uint32_t process = add_process(store, "solver", rank);
		uint32_t thread = add_context(store, process, TRACK_THREAD);
		uint32_t queue = add_context(store, process, TRACK_CONTEXT);
		uint32_t engine = add_engine(
			store, names_printf(&store->names, "GPU %" PRIu32, rank), "compute");
		int64_t now_ns = EPOCH_NS;

		for (uint64_t id = 1; made < total * (rank + 1) / maker->lanes; made++) {
			int64_t kernel = random_between(&maker->random, 0, KERNELS - 1);
			int64_t sent_ns = now_ns + random_between(&maker->random, 3000, 9000);
			int64_t end_ns = sent_ns +
					 random_between(&maker->random, 8000, 12000) * (kernel + 2);
			struct work *work;
			struct span *span;

			store_add_work(store, WORK_CALL, append, thread, NONE);
			store_add_span(store, PHASE_CALL, now_ns, sent_ns);
			work = store_add_work(store, WORK_COMMAND, kernels[kernel], queue, engine);
			set_id(work, id++);
			store_add_edge(store, EDGE_SUBMIT, store->works.count - 2,
				       store->works.count - 1, QUALITY_MEASURED);
			store_add_edge(store, EDGE_WAIT, store->works.count - 1, store->works.count,
				       QUALITY_MEASURED);
			span = store_add_span(store, PHASE_EXECUTE, sent_ns + 6000, end_ns);
			if (made % (total / 3 + 1) == total / 6)
				recover(store, span);
			store_add_work(store, WORK_CALL, wait, thread, NONE);
			store_add_span(store, PHASE_CALL, sent_ns + 500, end_ns + 2000);
			now_ns = end_ns + random_between(&maker->random, 3000, 200000);
		}
	}
}

static const struct column pause_columns[] = {
	{ "start_ns", "Start", COLUMN_TIME },
	{ "duration_ns", "Length", COLUMN_DURATION },
	{ "start", NULL, COLUMN_START },
	{ "end", NULL, COLUMN_END },
};

static const struct table_kind pauses_table = { "pauses", "Pauses", TABLE_COLUMNS(pause_columns) };

/* A test per lane, a minute apart, each logging ten calls a millisecond. The last has a mark. */
static void make_log(struct maker *maker)
{
	struct store *store = &maker->store;
	struct mark mark = { .label = store_name(store, "Stopped here"),
			     .finding = FINDING_CUT_INPUT };

	for (uint32_t lane = 0; lane < maker->lanes; lane++) {
		int64_t start_ns = 60 * NS_PER_S * lane;

		mark.track = add_context(store, add_process(store, "test", UNKNOWN), TRACK_THREAD);
		for (size_t i = 0; i < maker->span_count / maker->lanes; i++) {
			mark.time_ns = start_ns + (int64_t)(i / 10) * NS_PER_MS;
			store_add_work(store, WORK_CALL,
				       names_printf(&store->names, "call_%zu", i % 1000),
				       mark.track, NONE);
			store_add_span(store, PHASE_CALL, mark.time_ns, mark.time_ns)->flags =
				SPAN_INSTANT;
		}
		table_add(store_table(store, &pauses_table), { .integer = start_ns + NS_PER_S },
			  { .integer = 40 * NS_PER_S }, { .integer = start_ns + NS_PER_S },
			  { .integer = start_ns + 41 * NS_PER_S });
	}
	*vec_push(&store->marks) = mark;
	finding_count(store, FINDING_CUT_INPUT, 1);
}

/* A plot per lane, with a point for each span asked for, and a gap in the middle. */
static void make_counters(struct maker *maker)
{
	struct store *store = &maker->store;

	for (uint32_t lane = 0; lane < maker->lanes; lane++) {
		uint32_t series = store_add_series(
			store, 0, names_printf(&store->names, "Counter %" PRIu32, lane), "MHz");

		for (size_t i = 0; i < maker->span_count; i++) {
			double wave = sin((double)i * (lane + 9) / (double)maker->span_count);
			double value =
				700 + 300 * wave + (double)random_between(&maker->random, 0, 90);

			*vec_push(&store->series.at[series].points) =
				(struct point){ (int64_t)i * 10 * NS_PER_US,
						i * 20 / maker->span_count == 10 ? NAN : value };
		}
	}
}

/* Adds a work of one span, with times in microseconds, and returns its index. */
static uint32_t add_simple(struct store *store, const char *name, uint32_t track, enum phase phase,
			   int64_t start_us, int64_t end_us)
{
	store_add_work(store, WORK_OTHER, store_name(store, name), track, NONE);
	store_add_span(store, phase, start_us * NS_PER_US, end_us * NS_PER_US);
	return store->works.count - 1;
}

static void add_argument(struct store *store, uint32_t *list, const char *key,
			 enum argument_type type, union argument_value value)
{
	store_add_argument(store, list, store_argument_key(store, store_name(store, key), type),
			   value);
}

/*
 * Every kind of track, and edges and arguments, at 60 frames a second. In each frame the game's
 * request waits for an upload, then for the encoder, and is then preempted by the compositor.
 */
static void make_frames(struct maker *maker)
{
	struct store *store = &maker->store;
	name_t card = store_name(store, "card0");
	uint32_t render = add_engine(store, card, "rcs0"), copy = add_engine(store, card, "bcs0");
	uint32_t game = add_process(store, "game", UNKNOWN), shared = NONE;
	uint32_t thread = add_context(store, game, TRACK_THREAD),
		 own = add_context(store, game, TRACK_CONTEXT);
	uint32_t encoder =
		add_context(store, add_process(store, "encoder", UNKNOWN), TRACK_CONTEXT);
	uint32_t compositor =
		add_context(store, add_process(store, "compositor", UNKNOWN), TRACK_CONTEXT);
	uint32_t cpu =
		store_add_track(store, track_named(TRACK_CPU, 0, NONE, store_name(store, "0")));
	uint32_t display = store_add_track(
		store, track_named(TRACK_DISPLAY, 0, NONE, store_name(store, "pipe A")));
	uint32_t markers = store_add_track(
		store, track_named(TRACK_OBJECT, 0, game, store_name(store, "Markers")));
	const struct {
		uint32_t track, engine;
		int64_t start_us, end_us;
	} others[] = {
		{ own, copy, 1000, 1500 },
		{ encoder, render, 1200, 2200 },
		{ compositor, render, 4000, 4300 },
	};

	store->tracks.at[markers].parent = thread;
	add_argument(store, &shared, "pass", ARGUMENT_TEXT,
		     (union argument_value){ .name = store_name(store, "shadows") });
	add_argument(store, &shared, "heap", ARGUMENT_ADDRESS,
		     (union argument_value){ .integer = -4095 });
	for (int64_t frame = 0; frame < (int64_t)maker->span_count / 11; frame++) {
		int64_t us = frame * 50000 / 3, ns = us * NS_PER_US;
		uint32_t call =
			add_simple(store, "vkQueueSubmit", thread, PHASE_CALL, us + 800, us + 1000);
		uint32_t request = call + 1 + ARRAY_SIZE(others);
		struct work *work;

		for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
			set_id(store_add_work(store, WORK_REQUEST, 0, others[i].track,
					      others[i].engine),
			       2 * frame + 1);
			store_add_span(store, PHASE_EXECUTE, ns + others[i].start_us * NS_PER_US,
				       ns + others[i].end_us * NS_PER_US);
		}
		work = store_add_work(store, WORK_REQUEST, 0, own, render);
		set_id(work, 2 * frame + 2);
		work->thread = thread;
		work->arguments = shared;
		add_argument(store, &work->arguments, "frame", ARGUMENT_INTEGER,
			     (union argument_value){ .integer = frame - 1 });
		add_argument(store, &work->arguments, "scale", ARGUMENT_REAL,
			     (union argument_value){ .real = 0.25 * (double)frame });
		add_argument(store, &work->arguments, "scene", ARGUMENT_TEXT,
			     (union argument_value){
				     .name = store_name(store, frame == 7 ? "cave" : "field") });
		store_add_span(store, PHASE_QUEUED, ns + 1000 * NS_PER_US, ns + 1500 * NS_PER_US);
		store_add_span(store, PHASE_READY, ns + 1500 * NS_PER_US, ns + 2200 * NS_PER_US);
		store_add_span(store, PHASE_EXECUTE, ns + 2200 * NS_PER_US, ns + 4000 * NS_PER_US);
		store_add_span(store, PHASE_EXECUTE, ns + 4300 * NS_PER_US, ns + 6000 * NS_PER_US);
		store_add_edge(store, EDGE_DEPENDENCY, call + 1, request, QUALITY_ESTIMATED);
		store_add_edge(store, EDGE_SUBMIT, call, request, QUALITY_MEASURED);
		store_add_edge(store, EDGE_SUBMIT, call, call + 1, QUALITY_MEASURED);
		add_simple(store, "game", cpu, PHASE_RANGE, us, us + 1100);
		add_simple(store, "update", markers, PHASE_RANGE, us, us + 700);
		add_simple(store, "frame", display, PHASE_RANGE, us, us + 16666);
	}
}

/* Markup in every text, and values at the ends of their ranges. */
static void make_extremes(struct maker *maker)
{
	static const char markup[] =
		"</script><!--<script><img src=x onerror=\"hacked=1\">&amp;\\{{names}}";
	struct store *store = &maker->store;
	name_t name = store_name(store, markup);
	uint32_t process = add_process(store, markup, UNKNOWN);
	uint32_t context = store_add_track(store, (struct track){ TRACK_CONTEXT, 0, process, NONE,
								  .name = name, .label = name });
	uint32_t engine = add_engine(store, name, markup);

	store->sources.at[0].path = store->sources.at[0].variant = name;
	store->sources.at[0].shift_ns = -12345;
	store->sources.at[0].offset_ns = 678;
	store_add_series(store, 0, name, markup);
	*vec_push(&store->series.at[0].points) = (struct point){ EPOCH_NS, -1e300 };
	*vec_push(&store->series.at[0].points) = (struct point){ EPOCH_NS + 1, -7 };
	*vec_push(&store->marks) =
		(struct mark){ EPOCH_NS + 900, context, name, FINDING_CUT_INPUT };
	finding_state(store, FINDING_CUT_INPUT, 1, 0, "%s", markup);
	for (size_t i = 0; i < maker->span_count; i++) {
		struct work *work = store_add_work(store, WORK_COMMAND, name, context, engine);
		int64_t start_ns =
			EPOCH_NS + (int64_t)(random_next(&maker->random) >> (2 + i % 62));
		int64_t run_ns = (int64_t)(random_next(&maker->random) >> (3 + i * 7 % 61));
		struct span *span =
			store_add_span(store, PHASE_EXECUTE, start_ns, start_ns + run_ns);
		struct recorded *recorded = span_keep_recorded(store, span);

		set_id(work, random_next(&maker->random) >> i % 64);
		work->detail = recorded->reason = name;
		span->quality = i % QUALITY_COUNT;
		recorded->start_ns = (int64_t)(random_next(&maker->random) >> i % 3) | 1 << 20;
		recorded->duration_ns = (int64_t)random_next(&maker->random);
		span->flags = (recorded->start_ns < 0 && i % 2 ? SPAN_RAW_START_UNSIGNED : 0) |
			      (recorded->duration_ns < 0 && i % 5 ? SPAN_RAW_DURATION_UNSIGNED : 0);
	}
}

static const struct {
	const char *name;
	void (*make)(struct maker *maker);
} shapes[] = {
	{ "requests", make_requests }, { "commands", make_commands }, { "log", make_log },
	{ "counters", make_counters }, { "frames", make_frames },     { "extremes", make_extremes },
};

static int usage(void)
{
	fputs("usage: make_report requests|commands|log|counters|frames|extremes SPANS LANES "
	      "FORMAT "
	      "[VIEWER_URL]\n"
	      "       make_report viewer\n",
	      stderr);
	return 2;
}

static int write_report(struct sink *out, char **arguments)
{
	const struct writer *writer = writer_by_name(arguments[3]);
	struct report_options options = { .width = 100, .viewer_url = arguments[4] };
	struct maker maker = { .span_count = strtoul(arguments[1], NULL, 10),
			       .lanes = strtoul(arguments[2], NULL, 10) };
	struct error error;
	struct view view;
	size_t shape = 0;

	while (shape < ARRAY_SIZE(shapes) && strcmp(shapes[shape].name, arguments[0]) != 0)
		shape++;
	if (shape == ARRAY_SIZE(shapes) || !writer || !maker.lanes)
		return usage();
	store_init(&maker.store);
	store_add_source(&maker.store, arguments[0], "made-up", CLOCK_KIND_NONE);
	shapes[shape].make(&maker);
	store_seal(&maker.store, &(struct seal_options){ 0 }, &error);
	select_view(&view, &maker.store, &SELECT_ALL, &error);
	summarise(&view, 1);
	writer->write(out, &view, &options);
	view_free(&view);
	store_free(&maker.store);
	return 0;
}

int main(int argc, char **argv)
{
	struct sink out = sink_to(STDOUT_FILENO);
	int status = 0;

	if (argc == 2 && !strcmp(argv[1], "viewer"))
		write_viewer_script(&out);
	else
		status = argc == 5 || argc == 6 ? write_report(&out, argv + 1) : usage();
	if (sink_flush(&out))
		status = 1;
	sink_free(&out);
	return status;
}
