#include "timelines/kernel/stream.h"

#include "base/parallel.h"
#include "store/recorded.h"
#include "timelines/kernel/fence.h"
#include "timelines/kernel/i915.h"
#include "timelines/kernel/lanes.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/polls.h"
#include "timelines/kernel/threads.h"

/* A loss with less silence around it than this cannot hide much time. */
#define SHORTEST_HOLE_NS NS_PER_MS

static void handle(struct stream *stream, const struct kernel_event *event)
{
	struct capture *capture = &stream->capture;

	switch ((enum kernel_subsystem)event->subsystem) {
	case SUBSYSTEM_LOG:
		failures_handle_log(stream->failures, capture->store, event, NONE);
		break;
	case SUBSYSTEM_I915:
		i915_handle(capture, event);
		break;
	case SUBSYSTEM_I915_GUC:
		failures_handle_i915_guc(stream->failures, event);
		break;
	case SUBSYSTEM_FENCE:
		fence_handle(capture, event);
		jobs_handle_fence(&stream->jobs, capture, event);
		xe_handle_fence(&stream->xe, event);
		break;
	case SUBSYSTEM_SCHEDULER:
		scheduler_handle(&stream->scheduler, &stream->jobs, capture, event);
		break;
	case SUBSYSTEM_XE:
		xe_handle(&stream->xe, &stream->jobs, stream->failures, capture, event);
		break;
	case SUBSYSTEM_CPU:
		cpu_handle(&stream->cpu, capture, event);
		return;
	case SUBSYSTEM_DISPLAY:
		cpu_watch(&stream->cpu, capture, event,
			  displays_handle(&stream->displays, capture, event));
		return;
	case SUBSYSTEM_MARKER:
		markers_handle(&stream->markers, capture, event);
		break;
	case SUBSYSTEM_NOTICE:
	case SUBSYSTEM_OTHER:
	case SUBSYSTEM_COUNT:
		break;
	}
	if (stream->cpu.entries.count)
		cpu_watch(&stream->cpu, capture, event, NONE);
}

/* @time_ns is that of the first event after a loss. */
static void note_silence(struct stream *stream, int64_t time_ns)
{
	struct capture *capture = &stream->capture;
	int64_t latest_ns = max_i64(stream->previous_ns,
				    capture->holes.count ? vec_last(&capture->holes)->end_ns : 0);

	if (stream->event_count && time_ns - latest_ns >= SHORTEST_HOLE_NS)
		*vec_push(&capture->holes) = (struct blind_spot){ latest_ns, time_ns };
}

/* A last line with no newline counts as whole unless it lacks a field or its seqno is short. */
static bool is_cut_short(const struct stream *stream, const struct kernel_event *event)
{
	return event->ends_input &&
	       (event->field_count < stream->usual_field_counts[event->subsystem][event->kind] ||
		(event->subsystem == SUBSYSTEM_I915 && i915_is_stray(&stream->capture, event)));
}

void stream_begin(struct stream *stream, struct store *store, struct failures *failures)
{
	stream->capture = (struct capture){ .store = store,
					    .first_event_ns = NEVER,
					    .start_ns = NEVER,
					    .poller.retires = NO_EXTENT };
	stream->failures = failures;
}

void stream_add_notices(struct stream *stream, struct notices notices)
{
	stream->notices.lost_events += notices.lost_events;
	stream->notices.damaged_lines += notices.damaged_lines;
	stream->notices.is_cut |= notices.is_cut;
	stream->follows_loss |= notices.lost_events > 0;
}

/* The GPU's events may be missing from a stretch in which other CPUs went on logging theirs. */
static void count_gpu_event(struct stream *stream, const struct kernel_event *event)
{
	if (stream->follows_loss)
		note_silence(stream, event->time_ns);
	stream->follows_loss = false;
	stream->event_count++;
	stream->backward_steps += event->time_ns < stream->previous_ns;
	stream->previous_ns = event->time_ns;
	stream->has_counter_clock |= event->has_counter_time;
}

void stream_add(struct stream *stream, const struct kernel_event *event)
{
	struct capture *capture = &stream->capture;

	capture->first_event_ns = min_i64(capture->first_event_ns, event->time_ns);
	capture->last_event_ns = max_i64(capture->last_event_ns, event->time_ns);
	polls_watch(capture, event);
	if (event->subsystem == SUBSYSTEM_OTHER)
		return;
	if (is_cut_short(stream, event)) {
		stream->notices.is_cut = true;
		return;
	}
	if (event->subsystem < SUBSYSTEM_CPU)
		count_gpu_event(stream, event);
	stream->usual_field_counts[event->subsystem][event->kind] = event->field_count;
	handle(stream, event);
}

bool stream_is_of_gpu(const struct stream *stream)
{
	return stream->capture.requests.count || stream->scheduler.unclaimed.count ||
	       stream->failures->has_traced;
}

const char *stream_format(const struct stream *stream)
{
	if (stream->capture.has_i915)
		return "i915-tracepoints";
	return stream->xe.has_events || stream->scheduler.unclaimed.count ? "xe-tracepoints"
									  : "kernel-log";
}

/* Returns whether @span begins or ends at a clamped time. @clamps has those by their times. */
static bool mark_if_clamped(const struct stream *stream, const struct map *clamps,
			    struct span *span)
{
	uint32_t start = map_get(clamps, span->start_ns), end = map_get(clamps, span->end_ns);
	struct store *store = stream->capture.store;
	struct extent recorded;

	if (start == NONE && end == NONE)
		return false;
	recorded = span_recorded_extent(store, span);
	if (start != NONE && recorded.start_ns == span->start_ns)
		recorded.start_ns = stream->clamps.at[start].recorded_ns;
	if (end != NONE)
		recorded.end_ns = stream->clamps.at[end].recorded_ns;
	span_set_recorded(store, span, recorded.start_ns, recorded.end_ns - recorded.start_ns);
	span->quality = QUALITY_CLAMPED;
	span->finding = FINDING_IMPOSSIBLE_TIMESTAMPS;
	if (span->phase != PHASE_WAIT)
		span_set_reason(
			store, span,
			store_name(store,
				   "an event's impossible time was cut to that of its neighbour"));
	return true;
}

static void report_clamps(const struct stream *stream, size_t first_span, bool raw)
{
	struct store *store = stream->capture.store;
	const struct clamp *first = stream->clamps.at;
	struct map clamps = { 0 };
	uint32_t work = NONE;

	vec_for_each(clamp, &stream->clamps)
		*map_put(&clamps, clamp->time_ns) = clamp - stream->clamps.at;
	for (size_t i = first_span; i < store->spans.count; i++)
		if (mark_if_clamped(stream, &clamps, &store->spans.at[i]) && work == NONE)
			work = store->spans.at[i].work;
	map_free(&clamps);
	if (!raw)
		finding_state(store, FINDING_IMPOSSIBLE_TIMESTAMPS, (int64_t)stream->clamps.count,
			      work,
			      "Events are stamped far from the lines around them, the first by %s. "
			      "Their times were clamped to their neighbours'.",
			      units_duration(llabs(first->recorded_ns - first->time_ns)).text);
}

static void report(const struct stream *stream)
{
	struct store *store = stream->capture.store;

	xe_report(&stream->xe, &stream->jobs, &stream->capture);
	finding_count(store, FINDING_TLB_INVALIDATIONS, stream->scheduler.invalidation_count);
	finding_count(store, FINDING_LOST_EVENTS, stream->notices.lost_events);
	finding_count(store, FINDING_CUT_INPUT, stream->notices.is_cut);
	finding_count(store, FINDING_UNREADABLE_RECORDS, stream->notices.damaged_lines);
	finding_count(store, FINDING_OUT_OF_ORDER, stream->backward_steps);
	finding_count(store, FINDING_COUNTER_CLOCK, stream->has_counter_clock);
}

static void infer_requests(void *threads)
{
	passes_infer(((struct threads *)threads)->capture);
}

static void replay_threads(void *threads)
{
	threads_replay(threads);
}

/* Adds the requests, as the works from @first_work on, and then what went on around them. */
static void emit(struct stream *stream, uint32_t source, uint32_t first_work, bool raw)
{
	struct capture *capture = &stream->capture;
	struct threads threads;

	threads_init(&threads, capture, &stream->cpu);
	parallel_tasks(TASKS(infer_requests, replay_threads),
		       stream->cpu.entries.count ? capture->store->threads : 1, &threads);
	passes_emit(capture, source, raw,
		    threads_least_kept(&threads) + stream->displays.events.count);
	displays_emit(&stream->displays, capture, source);
	threads_emit(&threads, &stream->displays, source, first_work);
	threads_free(&threads);
	displays_link_requests(&stream->displays, capture, first_work);
	markers_emit(&stream->markers, capture, source);
}

void stream_conclude(struct stream *stream, uint32_t source, bool raw)
{
	struct capture *capture = &stream->capture;
	struct store *store = capture->store;
	size_t first_work = store->works.count, first_span = store->spans.count;

	fence_settle(capture);
	polls_settle(capture);
	scheduler_settle(&stream->scheduler, &stream->jobs, capture);
	xe_settle(&stream->xe, &stream->jobs, capture);
	capture->lossy = stream->notices.lost_events || stream->notices.damaged_lines;
	store->sources.at[source].recorded =
		(struct extent){ capture->first_event_ns, capture->last_event_ns };
	if (capture->requests.count)
		emit(stream, source, first_work, raw);
	/* A work is added as the newest source's, which may be a later part of the capture. */
	for (size_t i = first_work; source + 1 < store->sources.count && i < store->works.count;
	     i++)
		store->works.at[i].source = source;
	lanes_give_shared(capture, first_work);
	failures_report(stream->failures, capture, first_work);
	if (stream->clamps.count)
		report_clamps(stream, first_span, raw);
	report(stream);
}

void stream_free(struct stream *stream)
{
	vec_free(&stream->clamps);
	capture_free(&stream->capture);
	jobs_release(&stream->jobs);
	scheduler_free(&stream->scheduler);
	xe_free(&stream->xe);
	cpu_free(&stream->cpu);
	displays_free(&stream->displays);
	markers_free(&stream->markers);
}
