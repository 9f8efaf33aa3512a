#include "timelines/kernel/stream.h"

#include "timelines/kernel/fence.h"
#include "timelines/kernel/i915.h"
#include "timelines/kernel/polls.h"

/* A loss with less silence around it than this cannot hide much time. */
#define SHORTEST_HOLE_NS NS_PER_MS

static void handle(struct stream *stream, const struct kernel_event *event)
{
	struct capture *capture = &stream->capture;

	switch ((enum kernel_subsystem)event->subsystem) {
	case SUBSYSTEM_I915:
		i915_handle(capture, event);
		break;
	case SUBSYSTEM_I915_GUC:
		xe_handle_i915_guc(&stream->xe, event);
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
		xe_handle(&stream->xe, &stream->jobs, capture, event);
		break;
	case SUBSYSTEM_NOTICE:
	case SUBSYSTEM_OTHER:
	case SUBSYSTEM_COUNT:
		break;
	}
}

static char *copy_text(char *to, struct text *text)
{
	memcpy(to, text->at, text->length);
	to[text->length] = '\0';
	text->at = to;
	return to + text->length + 1;
}

static void hold(struct held_event *held, const struct kernel_event *event)
{
	size_t size = event->task.name.length + 1;
	char *at;

	for (size_t i = 0; i < event->text_count; i++)
		size += event->fields.texts[i].length + 1;
	*held = (struct held_event){ *event, xcalloc(size, 1) };
	at = copy_text(held->texts, &held->event.task.name);
	for (size_t i = 0; i < event->text_count; i++)
		at = copy_text(at, &held->event.fields.texts[i]);
}

static void let_go(struct held_event *held)
{
	free(held->texts);
	held->texts = NULL;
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

static void accept(struct stream *stream, const struct kernel_event *event)
{
	struct capture *capture = &stream->capture;

	capture->first_event_ns = min_i64(capture->first_event_ns, event->time_ns);
	capture->last_event_ns = max_i64(capture->last_event_ns, event->time_ns);
	polls_watch(capture, event);
	if (event->subsystem == SUBSYSTEM_OTHER)
		return;
	if (stream->follows_loss)
		note_silence(stream, event->time_ns);
	stream->follows_loss = false;
	stream->event_count++;
	stream->backward_steps += event->time_ns < stream->previous_ns;
	stream->previous_ns = event->time_ns;
	stream->has_counter_clock |= event->has_counter_time;
	stream->usual_field_counts[event->subsystem][event->kind] = event->field_count;
	handle(stream, event);
}

/* A last line with no newline may be whole. It is not if it lacks a field, or its seqno is short.
 */
static bool is_cut_short(const struct stream *stream, const struct kernel_event *event)
{
	return event->ends_input &&
	       (event->subsystem == SUBSYSTEM_NOTICE ||
		event->field_count < stream->usual_field_counts[event->subsystem][event->kind] ||
		(event->subsystem == SUBSYSTEM_I915 && i915_is_stray(&stream->capture, event)));
}

/* A first line that starts with its timestamp is whole only if the next one starts so too. */
static void release_first(struct stream *stream, bool is_whole)
{
	if (is_whole)
		accept(stream, &stream->first.event);
	else
		stream->damaged_lines += stream->first.event.subsystem != SUBSYSTEM_OTHER;
	let_go(&stream->first);
}

static void vet(struct stream *stream, const struct kernel_event *event)
{
	if (stream->first.texts)
		release_first(stream, !event->has_prefix);
	if (event->subsystem == SUBSYSTEM_NOTICE && event->kind == NOTICE_LOST) {
		stream->lost_events += max_i64((uint32_t)event->fields.notice.lost_count, 1);
		stream->follows_loss = true;
	} else if (is_cut_short(stream, event)) {
		stream->is_cut = true;
	} else if (event->subsystem == SUBSYSTEM_NOTICE) {
		stream->damaged_lines++;
	} else if (event->opens_input) {
		hold(&stream->first, event);
	} else {
		accept(stream, event);
	}
}

void stream_begin(struct stream *stream, struct store *store)
{
	stream->capture =
		(struct capture){ .store = store, .first_event_ns = NEVER, .start_ns = NEVER };
}

void stream_add(struct stream *stream, const struct kernel_event *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		vet(stream, &events[i]);
}

void stream_end(struct stream *stream)
{
	if (stream->first.texts)
		release_first(stream, true);
	fence_settle(&stream->capture);
	polls_settle(&stream->capture);
	scheduler_settle(&stream->scheduler, &stream->jobs, &stream->capture);
	xe_settle(&stream->xe, &stream->capture);
	stream->capture.lossy = stream->lost_events || stream->damaged_lines;
}

bool stream_has_gaps_for_times(const struct stream *stream)
{
	return stream->capture.start_ns < NS_PER_MS &&
	       stream->backward_steps > max_i64(stream->event_count / 8, 2);
}

void stream_report(const struct stream *stream, uint32_t first_work)
{
	struct store *store = stream->capture.store;

	xe_report(&stream->xe, &stream->capture, first_work);
	finding_count(store, FINDING_LOST_EVENTS, stream->lost_events);
	finding_count(store, FINDING_CUT_INPUT, stream->is_cut);
	finding_count(store, FINDING_UNREADABLE_RECORDS, stream->damaged_lines);
	finding_count(store, FINDING_OUT_OF_ORDER, stream->backward_steps);
	finding_count(store, FINDING_COUNTER_CLOCK, stream->has_counter_clock);
}

void stream_free(struct stream *stream)
{
	let_go(&stream->first);
	capture_free(&stream->capture);
	jobs_release(&stream->jobs);
	scheduler_free(&stream->scheduler);
	xe_free(&stream->xe);
}
