/*
 * The builder for kernel traces. It finds the captures in the inputs: one input may hold several,
 * as after a reboot, and one capture may have been cut into several inputs. So its state stays in
 * the store, and a capture is concluded only once it is clear that no input continues it.
 */
#include "store/parts.h"
#include "timelines/kernel/stream.h"

#define MOST_RESTARTS 1000
#define MOST_NAMES_LISTED 8

/* What is known of the input that is being read. */
struct reading {
	bool has_begun;
	bool has_part;
	bool has_new_events; /* in the capture, since the input last became a source */
	bool has_log_lines;
	bool has_source;
	int restarts;
	struct notices notices;		     /* since the last event */
	name_t names[MOST_NAMES_LISTED + 1]; /* of its events, as long as none is of a GPU */
	size_t name_count;
};

struct inputs {
	struct stream stream;
	struct timestamps stamps;
	struct failures failures;
	VEC(uint32_t) sources; /* that the capture is in */
	size_t first_part;     /* of the capture, in the store's */
	bool has_own_clock;
	bool raw;
	uint32_t count;
};

static void release_inputs(void *state)
{
	struct inputs *inputs = state;

	stream_free(&inputs->stream);
	timestamps_free(&inputs->stamps);
	failures_free(&inputs->failures);
	vec_free(&inputs->sources);
}

static const struct annex_kind inputs_annex = { sizeof(struct inputs), release_inputs };

static void end_capture(struct inputs *inputs)
{
	struct store *store = inputs->stream.capture.store;
	part_vec *parts = store_parts(store);

	for (; inputs->first_part < parts->count; inputs->first_part++)
		parts->at[inputs->first_part].is_used = inputs->sources.count;
	if (inputs->sources.count)
		stream_conclude(&inputs->stream, inputs->sources.at[0], inputs->raw);
	vec_for_each(source, &inputs->sources)
		store->sources.at[*source].variant =
			store->sources.at[inputs->sources.at[0]].variant;
	vec_free(&inputs->sources);
	stream_free(&inputs->stream);
	memset(&inputs->stream, 0, sizeof(inputs->stream));
	stream_begin(&inputs->stream, store, &inputs->failures);
	inputs->has_own_clock = false;
}

static void conclude(struct store *store)
{
	struct inputs *inputs = store_annex(store, &inputs_annex);

	end_capture(inputs);
	inputs->stamps.has_events = false;
	failures_report(&inputs->failures, &inputs->stream.capture, 0);
}

/* Makes the input a source of the capture, if that is of a GPU and has events in the input. */
static void add_source(struct build *build, struct inputs *inputs, struct reading *reading)
{
	struct store *store = build->store;
	uint32_t source;

	if (!reading->has_new_events || !stream_is_of_gpu(&inputs->stream))
		return;
	source = store_add_source(store, build->path, stream_format(&inputs->stream),
				  inputs->stream.has_counter_clock ? CLOCK_KIND_NONE
								   : CLOCK_KIND_KERNEL);
	store->sources.at[source].offset_ns = build->offset_ns;
	if (inputs->has_own_clock)
		store->sources.at[source].timebase = source;
	*vec_push(&inputs->sources) = source;
	reading->has_new_events = false;
	reading->has_source = true;
}

static void restart(struct build *build, struct inputs *inputs, struct reading *reading)
{
	add_source(build, inputs, reading);
	end_capture(inputs);
	inputs->has_own_clock = reading->has_source;
	reading->restarts++;
}

static void note_name(struct store *store, struct reading *reading,
		      const struct kernel_event *event)
{
	static const char *const families[SUBSYSTEM_COUNT] = {
		[SUBSYSTEM_LOG] = "console",	   [SUBSYSTEM_I915] = "a few of i915's",
		[SUBSYSTEM_FENCE] = "dma_fence_*", [SUBSYSTEM_SCHEDULER] = "drm_sched_*",
		[SUBSYSTEM_XE] = "a few of xe's",  [SUBSYSTEM_DISPLAY] = "the display's",
		[SUBSYSTEM_MARKER] = "markers",	   [SUBSYSTEM_CPU] = "wake-ups",
	};
	struct text name = event->subsystem == SUBSYSTEM_OTHER ? event->fields.other.name
			   : families[event->subsystem]	       ? text_of(families[event->subsystem])
							       : TEXT("");

	if (event->subsystem == SUBSYSTEM_CPU && event->kind == CPU_SWITCH)
		name = TEXT("sched_switch");
	for (size_t i = 0; i < reading->name_count; i++)
		if (text_equal(name, names_text(&store->names, reading->names[i])))
			return;
	if (name.length && reading->name_count < ARRAY_SIZE(reading->names))
		reading->names[reading->name_count++] = names_add(&store->names, name);
}

static inline void pass_on(struct inputs *inputs, struct reading *reading,
			   const struct kernel_event *event)
{
	stream_add(&inputs->stream, event);
	reading->has_new_events = true;
	if (!inputs->stream.capture.requests.count)
		note_name(inputs->stream.capture.store, reading, event);
}

static void pass_on_held(struct build *build, struct inputs *inputs, struct reading *reading,
			 bool has_ended)
{
	struct held_event held;

	while (reading->restarts <= MOST_RESTARTS &&
	       timestamps_take(&inputs->stamps, has_ended, &held)) {
		if (held.place == PLACE_OPENS_INPUT)
			end_capture(inputs);
		else if (held.place == PLACE_RESTARTS)
			restart(build, inputs, reading);
		if (!reading->has_part)
			*vec_push(store_parts(build->store)) =
				(struct part){ { held.event.time_ns },
					       build->offset_ns,
					       held.place == PLACE_CONTINUES };
		reading->has_part = true;
		if (held.event.time_ns != held.recorded_ns)
			*vec_push(&inputs->stream.clamps) =
				(struct clamp){ held.event.time_ns, held.recorded_ns };
		stream_add_notices(&inputs->stream, held.before);
		pass_on(inputs, reading, &held.event);
		free(held.texts);
	}
}

/* A first line that starts with its timestamp is whole only if the next one starts so too. */
static void drop_cut_first(struct inputs *inputs, struct reading *reading,
			   const struct kernel_event *next)
{
	const struct kernel_event *first = &inputs->stamps.held[0].event;

	if (inputs->stamps.held_count == 1 && first->opens_input && next->has_prefix) {
		reading->notices.damaged_lines += first->subsystem != SUBSYSTEM_OTHER;
		timestamps_free(&inputs->stamps);
	}
}

static void take_untimed(struct store *store, struct inputs *inputs, struct reading *reading,
			 const struct kernel_event *event)
{
	if (event->subsystem == SUBSYSTEM_LOG) {
		failures_handle_log(&inputs->failures, store, event, inputs->count);
		reading->has_log_lines = true;
	} else if (event->kind == NOTICE_LOST) {
		reading->notices.lost_events +=
			max_i64((uint32_t)event->fields.notice.lost_count, 1);
	} else if (event->ends_input) {
		reading->notices.is_cut = true;
	} else {
		reading->notices.damaged_lines++;
	}
}

static int check_limits(struct build *build, const struct inputs *inputs,
			const struct reading *reading)
{
	const struct capture *capture = &inputs->stream.capture;

	if (reading->restarts > MOST_RESTARTS)
		return error_set(build->error,
				 "its clock starts again more than %s times, which is the limit",
				 units_count(MOST_RESTARTS).text);
	return build_check_lanes(build, capture->engines.count + capture->timelines.count);
}

static void begin_input(struct build *build, struct inputs *inputs)
{
	const part_vec *parts = store_parts(build->store);

	if (!inputs->count++)
		stream_begin(&inputs->stream, build->store, &inputs->failures);
	timestamps_begin_input(&inputs->stamps);
	/* Inputs that are to be moved apart are not one capture. */
	if (parts->count && vec_last(parts)->offset_ns != build->offset_ns)
		inputs->stamps.has_events = false;
	inputs->raw = build->raw;
	build->store->conclude = NULL;
}

static int add(struct build *build, void *state, const void *events, size_t count)
{
	struct inputs *inputs = store_annex(build->store, &inputs_annex);
	struct reading *reading = state;

	if (!reading->has_begun)
		begin_input(build, inputs);
	reading->has_begun = true;
	for (const struct kernel_event *event = events; count--; event++) {
		if (event->is_untimed) {
			take_untimed(build->store, inputs, reading, event);
		} else if (!(reading->notices.lost_events | reading->notices.damaged_lines) &&
			   timestamps_pass(&inputs->stamps, event)) {
			pass_on(inputs, reading, event);
		} else {
			drop_cut_first(inputs, reading, event);
			timestamps_hold(&inputs->stamps, event, reading->notices);
			reading->notices = (struct notices){ 0 };
			pass_on_held(build, inputs, reading, false);
			if (reading->restarts > MOST_RESTARTS)
				break;
		}
	}
	return check_limits(build, inputs, reading);
}

static void describe_other_events(struct build *build, const struct reading *reading)
{
	struct error *remark = &build->refusal;

	for (size_t i = 0; i < min_size(reading->name_count, MOST_NAMES_LISTED); i++)
		error_set(remark, "%s%s%.48s", remark->message, i ? ", " : "",
			  store_string(build->store, reading->names[i]));
	error_set(remark,
		  "is a kernel trace with no GPU requests. Its events: %s%s. Record "
		  "i915:i915_request_* and dma_fence:*, or on xe xe:xe_sched_job_*, "
		  "xe:xe_hw_fence_* and xe:xe_exec_queue_*, as gtline record does",
		  remark->message, reading->name_count > MOST_NAMES_LISTED ? " and more" : "");
}

static int finish(struct build *build, void *state)
{
	struct inputs *inputs = store_annex(build->store, &inputs_annex);
	struct reading *reading = state;
	uint32_t source;

	pass_on_held(build, inputs, reading, true);
	if (check_limits(build, inputs, reading))
		return -1;
	if (reading->has_part)
		vec_last(store_parts(build->store))->extent.end_ns =
			reading->restarts ? INT64_MAX : inputs->stamps.previous_ns;
	if (reading->has_new_events)
		stream_add_notices(&inputs->stream, reading->notices);
	if (inputs->stream.capture.start_ns < NS_PER_MS &&
	    timestamps_are_unordered(&inputs->stamps))
		return error_set(build->error, "its timestamps are the gaps between events; "
					       "run perf script without --deltatime");
	add_source(build, inputs, reading);
	if (reading->has_source) {
		finding_count(build->store, FINDING_CLOCK_RESTARTED, reading->restarts);
	} else if (reading->has_log_lines) {
		source = store_add_source(build->store, build->path, "kernel-log", CLOCK_KIND_NONE);
		build->store->sources.at[source].untimed = true;
	} else if (reading->name_count && !inputs->stream.notices.damaged_lines) {
		describe_other_events(build, reading);
	}
	build->store->conclude = conclude;
	return 0;
}

const struct builder kernel_builder = {
	sizeof(struct kernel_event), sizeof(struct reading), add, finish, .spans_inputs = true,
};
