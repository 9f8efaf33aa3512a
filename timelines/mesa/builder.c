/* Turns INTEL_MEASURE rows into timelines of draws, and of the batches and frames around them. */
#include "base/units.h"
#include "store/recorded.h"
#include "timelines/mesa/columns.h"
#include "timelines/mesa/rate.h"

#define TIMESTAMP_BITS 36
#define MOST_NS 0x1p62
/* Both of a row's lengths are rounded, so they may differ by this much with no idle time. */
#define ROUNDING_NS 2

struct draw {
	int64_t start; /* ticks without their wraps; on the CPU, nanoseconds */
	int64_t ticks;
	int64_t busy_ns; /* 0 if not given */
	uint32_t frame;
	uint32_t batch;
	uint32_t event_index;
	name_t type;
};

typedef VEC(struct draw) draw_vec;

/* What the tick rate can be had from, the most trustworthy first. */
enum rate_basis {
	BASIS_SINGLE_EVENTS,
	BASIS_IDLE_TIMES,
	BASIS_MERGED_EVENTS, /* the rate comes out too high if there is idle time inside */
	BASIS_COUNT,
};

struct mesa_input {
	struct mesa_columns columns;
	bool has_header;
	draw_vec on_gpu;
	draw_vec on_cpu;
	mesa_lengths lengths[BASIS_COUNT];
	int64_t damaged;
	int64_t warnings;
};

/* From one timestamp to another, the shorter way round. */
static int64_t ticks_between(uint64_t from, uint64_t to)
{
	return (int64_t)((to - from) << (64 - TIMESTAMP_BITS)) >> (64 - TIMESTAMP_BITS);
}

/* Fills in the times of @draw, unless they are impossible, and notes evidence of the tick rate. */
static bool time_on_gpu(struct mesa_input *input, const uint64_t *values, struct draw *draw)
{
	draw->ticks = ticks_between(values[MESA_START], values[MESA_END]);
	if (draw->ticks < 0 || values[MESA_TIME] >= MOST_NS)
		return false;
	draw->busy_ns = (int64_t)values[MESA_TIME];
	if (input->on_gpu.count) {
		const struct draw *before = vec_last(&input->on_gpu);
		int64_t step = ticks_between((uint64_t)before->start, values[MESA_START]);

		draw->start = add_saturating(before->start, step);
		mesa_add_length(&input->lengths[BASIS_IDLE_TIMES], (uint64_t)(step - before->ticks),
				values[MESA_IDLE]);
	}
	mesa_add_length(&input->lengths[values[MESA_EVENT_COUNT] == 1 ? BASIS_SINGLE_EVENTS
								      : BASIS_MERGED_EVENTS],
			(uint64_t)draw->ticks, values[MESA_TIME]);
	return true;
}

static bool take_row(struct store *store, struct mesa_input *input, const struct mesa_event *event)
{
	struct mesa_row row;
	struct draw draw;

	if (!mesa_read_row(&input->columns, event, &row)) {
		/* Once a row has shown the shape, one of another shape is a torn one. */
		if (input->has_header || input->on_gpu.count)
			return false;
		input->columns = mesa_columns_from_shape(event);
		if (!mesa_read_row(&input->columns, event, &row))
			return false;
	}
	draw = (struct draw){ .start = (int64_t)row.values[MESA_START],
			      .frame = row.values[MESA_FRAME],
			      .batch = row.values[MESA_BATCH],
			      .event_index = row.values[MESA_EVENT_INDEX] };
	if (row.values[MESA_START] >= MOST_NS ||
	    (!row.on_cpu && !time_on_gpu(input, row.values, &draw)))
		return false;
	draw.type = mesa_row_type(&store->names, &input->columns, event);
	*vec_push(row.on_cpu ? &input->on_cpu : &input->on_gpu) = draw;
	return true;
}

static int add(struct build *build, void *data, const void *events, size_t count)
{
	struct mesa_input *input = data;

	for (const struct mesa_event *event = events; count--; event++) {
		if (event->line == MESA_LINE_HEADER) {
			input->columns = mesa_columns_from_header(event->text, event->separator);
			input->has_header = true;
		} else if (event->line == MESA_LINE_WARNING) {
			input->warnings++;
		} else if (event->line == MESA_LINE_TORN || !take_row(build->store, input, event)) {
			input->damaged++;
		}
	}
	return 0;
}

/* The draws of one clock, on their way into the store. */
struct clocked_draws {
	struct store *store;
	const draw_vec *draws;
	double tick_hz;
	uint32_t source;
};

static int64_t ns_of(const struct clocked_draws *clocked, int64_t ticks)
{
	long double ns = (long double)ticks * NS_PER_S / clocked->tick_hz;

	return (int64_t)(ns < -MOST_NS ? -MOST_NS : ns < MOST_NS ? ns : MOST_NS);
}

static uint32_t add_lane(const struct clocked_draws *clocked, const char *id, enum track_kind kind)
{
	return store_add_track(clocked->store, track_named(kind, clocked->source, NONE,
							   store_name(clocked->store, id)));
}

static void add_work(struct store *store, enum work_kind kind, name_t name, uint32_t track,
		     uint32_t engine, uint64_t id)
{
	struct work *work = store_add_work(store, kind, name, track, engine);

	work->id = id;
	work->id_kind = ID_NUMBER;
}

static uint32_t batch_of(const struct draw *draw)
{
	return draw->batch;
}

static uint32_t frame_of(const struct draw *draw)
{
	return draw->frame;
}

/* Adds a lane with a span around each run of draws that have the same @number. */
static void add_ranges(const struct clocked_draws *clocked, const char *lane, const char *title,
		       uint32_t (*number)(const struct draw *))
{
	struct store *store = clocked->store;
	uint32_t track = add_lane(clocked, lane, TRACK_OBJECT);
	name_t name = store_name(store, title);
	const struct draw *end = clocked->draws->at + clocked->draws->count;

	for (const struct draw *draw = clocked->draws->at; draw < end;) {
		const struct draw *first = draw;
		int64_t from = INT64_MAX, to = INT64_MIN;

		for (; draw < end && number(draw) == number(first) && draw->frame == first->frame;
		     draw++) {
			from = min_i64(from, draw->start);
			to = max_i64(to, add_saturating(draw->start, draw->ticks));
		}
		add_work(store, WORK_OTHER, name, track, NONE, number(first));
		store_add_span(store, PHASE_RANGE, ns_of(clocked, from), ns_of(clocked, to));
	}
}

/* A row of merged events says how long they took in all, but not where the idle time lay. */
static bool shorten_to_busy_time(struct store *store, struct span *span, int64_t busy_ns)
{
	int64_t length_ns = span_duration_ns(span);

	/* The thousandth allows for a tick rate that is a little off. */
	if (!busy_ns || busy_ns >= length_ns - length_ns / 1000 - ROUNDING_NS)
		return false;
	span_keep_recorded(store, span);
	span->end_ns = span->start_ns + busy_ns;
	span->quality = QUALITY_ESTIMATED;
	span->finding = FINDING_MESA_MERGED_ROWS;
	span_set_reason(store, span,
			store_name(store, "the row sums events with idle time between them"));
	return true;
}

static void add_gpu_draws(const struct clocked_draws *clocked, bool raw)
{
	struct store *store = clocked->store;
	uint32_t context = add_lane(clocked, "draws", TRACK_CONTEXT);
	uint32_t engine =
		store_add_track(store, engine_named(clocked->source, 0, store_name(store, "gpu")));
	int64_t shortened = 0;

	vec_for_each(draw, clocked->draws) {
		add_work(store, WORK_COMMAND, draw->type, context, engine, draw->event_index);
		shortened += shorten_to_busy_time(
			store,
			store_add_span(store, PHASE_EXECUTE, ns_of(clocked, draw->start),
				       ns_of(clocked, add_saturating(draw->start, draw->ticks))),
			draw->busy_ns);
	}
	finding_count(store, FINDING_MESA_MERGED_ROWS, raw ? 0 : shortened);
}

static void add_cpu_draws(const struct clocked_draws *clocked)
{
	uint32_t thread = add_lane(clocked, "draws", TRACK_THREAD);

	vec_for_each(draw, clocked->draws) {
		add_work(clocked->store, WORK_CALL, draw->type, thread, NONE, draw->event_index);
		store_add_span(clocked->store, PHASE_CALL, draw->start, draw->start)->flags =
			SPAN_INSTANT;
	}
}

static void add_source(struct build *build, const draw_vec *draws, double tick_hz, bool on_cpu)
{
	struct store *store = build->store;
	struct clocked_draws clocked = { store, draws, tick_hz,
					 store_add_source(store, build->path, "intel-measure",
							  on_cpu ? CLOCK_KIND_KERNEL
								 : CLOCK_KIND_NONE) };

	vec_last(&store->sources)->variant =
		store_name(store, on_cpu ? "Mesa, CPU times" : "Mesa, GPU times");
	add_ranges(&clocked, "frames", "frame", frame_of);
	add_ranges(&clocked, "batches", "batch", batch_of);
	vec_reserve(&store->works, draws->count);
	vec_reserve(&store->spans, draws->count);
	if (on_cpu)
		add_cpu_draws(&clocked);
	else
		add_gpu_draws(&clocked, build->raw);
}

static int add_gpu_source(struct build *build, const struct mesa_input *input)
{
	double tick_hz = 0;

	for (size_t basis = 0; !tick_hz && basis < BASIS_COUNT; basis++)
		tick_hz = mesa_tick_hz(&input->lengths[basis]);
	if (!tick_hz)
		return error_set(build->error, "has INTEL_MEASURE rows, but none with a time_us or "
					       "time_ns to tell the length of a tick from");
	add_source(build, &input->on_gpu, tick_hz, false);
	finding_state(build->store, FINDING_MESA_TICK_RATE, 1, NONE,
		      "The rows of %s fit a GPU clock of %.6g MHz.", build->path, tick_hz / 1e6);
	return 0;
}

static int finish(struct build *build, void *data)
{
	const struct mesa_input *input = data;

	if (input->has_header && !input->on_gpu.count && !input->on_cpu.count) {
		/* With no row to lose, the rest of the input may still be a trace. */
		error_set(
			input->damaged ? build->error : &build->refusal,
			"has an INTEL_MEASURE header, but no row that fits it: each needs a type, "
			"and numbers with no exponent or thousands separator");
		return input->damaged ? -1 : 0;
	}
	if (!input->on_gpu.count && !input->on_cpu.count)
		return 0;
	if (input->on_gpu.count && add_gpu_source(build, input))
		return -1;
	if (input->on_cpu.count)
		add_source(build, &input->on_cpu, NS_PER_S, true);
	finding_count(build->store, FINDING_UNREADABLE_RECORDS, input->damaged);
	finding_count(build->store, FINDING_MESA_DROPPED, input->warnings);
	return 0;
}

static void release(void *data)
{
	struct mesa_input *input = data;

	vec_free(&input->on_gpu);
	vec_free(&input->on_cpu);
	for (size_t basis = 0; basis < BASIS_COUNT; basis++)
		vec_free(&input->lengths[basis]);
}

const struct builder mesa_builder = {
	sizeof(struct mesa_event), sizeof(struct mesa_input), add, finish, release,
};
