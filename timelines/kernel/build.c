/* The builder for kernel traces: vets the stream of events, then runs the passes over them. */
#include "base/units.h"
#include "timelines/kernel/collect.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/xe.h"

/* A loss with less silence around it than this cannot hide much time. */
#define SHORTEST_HOLE_NS NS_PER_MS

struct kernel_build {
	struct capture capture;
	struct xe xe;
	int64_t event_count;
	int64_t previous_ns;
	int64_t backward_steps;
	int64_t lost_events;
	int64_t damaged_lines;
	bool follows_loss;
	bool is_cut;
	bool has_counter_clock;
	uint16_t usual_fields[KERNEL_EVENT_KIND_COUNT];
	bool holds_first;
	struct kernel_event first; /* held back, in case its timestamp was cut */
};

/* @time_ns is that of the first event after a loss. */
static void note_silence(struct kernel_build *build, int64_t time_ns)
{
	struct capture *capture = &build->capture;
	int64_t latest_ns = max_i64(build->previous_ns,
				    capture->holes.count ? vec_last(&capture->holes)->end_ns : 0);

	if (build->event_count && time_ns - latest_ns >= SHORTEST_HOLE_NS)
		*vec_push(&capture->holes) = (struct blind_spot){ latest_ns, time_ns };
}

static void accept(struct kernel_build *build, const struct kernel_event *event)
{
	if (build->follows_loss)
		note_silence(build, event->time_ns);
	build->follows_loss = false;
	build->event_count++;
	build->backward_steps += event->time_ns < build->previous_ns;
	build->previous_ns = event->time_ns;
	build->has_counter_clock |= event->flags & KERNEL_COUNTER_TIME;
	build->usual_fields[event->kind] = event->present;
	if (event->kind <= KERNEL_FENCE_WAIT_END)
		collect_event(&build->capture, event);
	if (event->kind >= KERNEL_FENCE_INIT)
		xe_collect(&build->xe, &build->capture, event);
}

/*
 * A last line with no newline may be whole. It is not if it lacks a field, or its seqno is short.
 */
static bool is_cut_short(struct kernel_build *build, const struct kernel_event *event)
{
	return event->flags & KERNEL_ENDS_INPUT &&
	       (event->kind == KERNEL_DAMAGED ||
		build->usual_fields[event->kind] & ~event->present ||
		collect_is_stray(&build->capture, event));
}

/* A first line that starts with its timestamp is whole only if the next one starts so too. */
static void release_first(struct kernel_build *build, bool is_whole)
{
	if (is_whole)
		accept(build, &build->first);
	else
		build->damaged_lines++;
	build->holds_first = false;
}

static void vet(struct kernel_build *build, const struct kernel_event *event)
{
	if (build->holds_first)
		release_first(build, !(event->flags & KERNEL_HAS_PREFIX));
	if (event->kind == KERNEL_LOST) {
		build->lost_events += max_i64(event->fields[FIELD_AMOUNT], 1);
		build->follows_loss = true;
	} else if (is_cut_short(build, event)) {
		build->is_cut = true;
	} else if (event->kind == KERNEL_DAMAGED) {
		build->damaged_lines++;
	} else if (event->flags & KERNEL_OPENS_INPUT && event->kind != KERNEL_FENCE_INIT) {
		build->first = *event;
		build->first.task.name = TEXT("");
		build->holds_first = true;
	} else {
		accept(build, event);
	}
}

static int add(struct build *input, void *state, const void *events, size_t count)
{
	struct kernel_build *build = state;

	if (!build->capture.store)
		build->capture = (struct capture){ .store = input->store, .start_ns = NEVER };
	for (size_t i = 0; i < count; i++)
		vet(build, (const struct kernel_event *)events + i);
	return build_check_lanes(input,
				 build->capture.engines.count + build->capture.timelines.count);
}

static const char *describe_kernel(const struct capture *capture)
{
	if (has_kind(capture->seen, KERNEL_OUT))
		return capture->in_for_last_only ? "execlists, Linux 5.4 or later"
						 : "execlists, before Linux 5.4";
	if (has_kind(capture->seen, KERNEL_IN) || !capture->request_fields)
		return "GuC submission";
	return has_kind(capture->seen, KERNEL_EXECUTE) ? "ring submission" : "stock kernel";
}

static void emit_frequencies(struct capture *capture, uint32_t source)
{
	struct store *store = capture->store;
	keyed_vec order = { 0 };

	if (!capture->frequencies.count)
		return;
	store_add_series(store, source, store_name(store, "Frequency"), "MHz");
	vec_for_each(point, &capture->frequencies)
		keyed_add(&order, point->time_ns, point - capture->frequencies.at);
	keyed_sort(&order);
	vec_for_each(item, &order)
		*vec_push(&vec_last(&store->series)->points) = capture->frequencies.at[item->index];
	vec_free(&order);
}

static void report_requests(const struct capture *capture)
{
	int64_t on_virtual = 0, wraps = 0, inferred = 0;

	vec_for_each(request, &capture->requests) {
		const struct kernel_engine *engine = &capture->engines.at[request->engine];

		on_virtual += engine->id.instance == VIRTUAL_INSTANCE &&
			      request->bound_ns != NEVER && !has_kind(capture->seen, KERNEL_OUT);
		inferred += !engine->has_outs && request->first_slice != NONE;
	}
	/* Every xe queue is made to wrap, which is no news. */
	vec_for_each(timeline, &capture->timelines)
		wraps += timeline->count && !timeline->is_xe &&
			 capture_request_at(capture, timeline->first)->seqno >
				 capture_request_at(capture, timeline->first + timeline->count - 1)
					 ->seqno;
	finding_count(capture->store, FINDING_VIRTUAL_ENGINE, on_virtual);
	finding_count(capture->store, FINDING_SEQNO_WRAPPED, wraps);
	capture->store->busy_is_estimate |= inferred > 0;
}

static void report_stream(const struct kernel_build *build)
{
	struct store *store = build->capture.store;

	finding_count(store, FINDING_LOST_EVENTS, build->lost_events);
	finding_count(store, FINDING_CUT_INPUT, build->is_cut);
	finding_count(store, FINDING_UNREADABLE_RECORDS, build->damaged_lines);
	finding_count(store, FINDING_OUT_OF_ORDER, build->backward_steps);
	finding_count(store, FINDING_COUNTER_CLOCK, build->has_counter_clock);
}

static int finish(struct build *input, void *state)
{
	struct kernel_build *build = state;
	struct capture *capture = &build->capture;
	uint32_t first_work = input->store->works.count, source;

	if (build->holds_first)
		release_first(build, true);
	collect_early_fences(capture);
	xe_settle(&build->xe, capture);
	if (!capture->requests.count)
		return 0;
	if (capture->start_ns < NS_PER_MS &&
	    build->backward_steps > max_i64(build->event_count / 8, 2))
		return error_set(input->error, "its timestamps are the gaps between events; "
					       "run perf script without --deltatime");
	capture->lossy = build->lost_events || build->damaged_lines;
	source = store_add_source(input->store, input->path,
				  capture->request_fields ? "i915-tracepoints" : "xe-tracepoints",
				  build->has_counter_clock ? CLOCK_KIND_NONE : CLOCK_KIND_KERNEL);

	capture_order_requests(capture);
	pass_pair_waits(capture);
	pass_find_completions(capture);
	pass_replay_ports(capture);
	pass_split_residencies(capture);
	pass_place_by_completion(capture);
	pass_doubt_holes(capture, source);
	pass_emit_lanes(capture, source);
	pass_emit_spans(capture, input->raw);

	emit_frequencies(capture, source);
	input->store->sources.at[source].variant =
		store_name(input->store, describe_kernel(capture));
	input->store->sources.at[source].has_submissions =
		has_kind(capture->seen, KERNEL_ADD) || has_kind(capture->seen, KERNEL_QUEUE);
	xe_report(&build->xe, capture, first_work);
	report_requests(capture);
	report_stream(build);
	return 0;
}

static void release(void *state)
{
	struct kernel_build *build = state;

	capture_free(&build->capture);
	xe_free(&build->xe);
}

const struct builder kernel_builder = {
	sizeof(struct kernel_event), sizeof(struct kernel_build), add, finish, release,
};
