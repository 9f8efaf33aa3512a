#include "timelines/kernel/displays.h"

#include "store/recorded.h"
#include "timelines/kernel/lanes.h"

/* The kernel's masks of CRTCs have 32 bits. */
#define MOST_CRTCS 32
#define MOST_UNANSWERED 64

static void note_request(struct displays *displays, struct vblank_request request)
{
	if (displays->unanswered.count == MOST_UNANSWERED)
		memmove(displays->unanswered.at, displays->unanswered.at + 1,
			--displays->unanswered.count * sizeof(request));
	*vec_push(&displays->unanswered) = request;
}

/* drmWaitVBlank() is answered by the same tracepoint as a flip. */
static bool take_request(struct displays *displays, struct vblank_request answer)
{
	vec_for_each(request, &displays->unanswered) {
		if (request->file == answer.file && request->crtc == answer.crtc &&
		    (int32_t)(answer.sequence - request->sequence) >= 0) {
			*request = displays->unanswered.at[--displays->unanswered.count];
			return true;
		}
	}
	return false;
}

uint32_t displays_handle(struct displays *displays, struct capture *capture,
			 const struct kernel_event *event)
{
	const struct display_fields *fields = &event->fields.display;
	uint64_t crtc = fields->pipe_name == ABSENT ? fields->crtc : fields->pipe_name - 'A';
	struct vblank_request about = { or_zero(fields->file), crtc, fields->sequence };
	bool is_update = event->kind == DISPLAY_PIPE_UPDATE;

	if (crtc >= MOST_CRTCS || fields->sequence == ABSENT)
		return NONE;
	if (event->kind == DISPLAY_QUEUED) {
		note_request(displays, about);
		return NONE;
	}
	*vec_push(&displays->events) = (struct display_event){
		.time_ns = event->time_ns,
		.crtc = about.crtc,
		/* An update takes effect on the next vblank. */
		.sequence = about.sequence + is_update,
		.task = is_update ? capture_task(capture, &event->task) : NONE,
		.flip = NONE,
		.kind = event->kind,
		.has_file = about.file,
		.is_answer = event->kind == DISPLAY_DELIVERED && take_request(displays, about),
	};
	return event->kind == DISPLAY_DELIVERED ? displays->events.count - 1 : NONE;
}

/* One display's events, in time order. */
struct display {
	keyed_vec events;
	size_t counts[DISPLAY_KIND_COUNT];
	size_t announced_flips; /* deliveries to a program that answer no request */

	const struct display_event *update; /* the latest, until it is shown */
	const struct display_event *shown;  /* the latest frame's */
	uint32_t vblanks;		    /* since then */
	uint32_t track;
};

/*
 * Pipe updates tell flips from the vblanks that a program asked for with drmCrtcQueueSequence(),
 * which leaves no trace. But an asynchronous flip has no update, so they count only if most have.
 * Without them, a delivery to the kernel alone is a mode set, unless no program is ever told.
 */
static bool shows_frame(const struct display *display, const struct display_event *event)
{
	size_t updates = display->counts[DISPLAY_PIPE_UPDATE];
	enum display_kind best = display->counts[DISPLAY_DELIVERED] ? DISPLAY_DELIVERED
				 : display->counts[DISPLAY_VBLANK]  ? DISPLAY_VBLANK
								    : DISPLAY_PIPE_UPDATE;

	if (event->kind != best || event->is_answer ||
	    (display->shown && display->shown->sequence == event->sequence))
		return false;
	if (updates && updates >= display->announced_flips / 4)
		return display->update;
	return best == DISPLAY_DELIVERED && (event->has_file || !display->announced_flips);
}

static struct span *add_numbered(struct store *store, const struct display *display,
				 enum phase phase, int64_t start_ns,
				 const struct display_event *event)
{
	struct work *work = store_add_work(store, WORK_OTHER, store_name(store, phase_names[phase]),
					   display->track, NONE);

	work->id = event->sequence;
	work->id_kind = ID_NUMBER;
	return store_add_span(store, phase, start_ns, event->time_ns);
}

/* A frame's span lasts from when the one before was shown until it was shown itself. */
static void add_frame(struct displays *displays, struct capture *capture, struct display *display,
		      const struct display_event *event)
{
	const struct display_event *previous = display->shown ? display->shown : event;
	const struct display_event *update = display->update;
	struct span *span =
		add_numbered(capture->store, display, PHASE_FRAME, previous->time_ns, event);
	uint32_t gap = event->sequence - previous->sequence;

	if (capture->lossy && gap > 1 && display->vblanks < gap) {
		span->quality = QUALITY_INCOMPLETE;
		span_set_reason(capture->store, span,
				store_name(capture->store, "frames before it may have been lost"));
	} else if (event == update) {
		span->quality = QUALITY_ESTIMATED;
		span_set_reason(capture->store, span,
				store_name(capture->store, "ends when the pipe was updated"));
	}
	*vec_push(&displays->flips) = (struct flip){
		.previous_ns = previous->time_ns,
		.shown_ns = event->time_ns,
		.commit_ns = update ? update->time_ns : NEVER,
		.task = update ? update->task : NONE,
		.work = span->work,
		.crtc = event->crtc,
	};
	display->shown = event;
	display->update = NULL;
	display->vblanks = 0;
}

static void emit_display(struct displays *displays, struct capture *capture,
			 struct display *display)
{
	keyed_sort(&display->events);
	vec_for_each(item, &display->events) {
		struct display_event *event = &displays->events.at[item->index];

		if (event->kind == DISPLAY_PIPE_UPDATE)
			display->update = event;
		if (event->kind == DISPLAY_VBLANK) {
			add_numbered(capture->store, display, PHASE_VBLANK, event->time_ns, event);
			display->vblanks++;
		}
		if (shows_frame(display, event))
			add_frame(displays, capture, display, event);
		if (!event->is_answer && display->shown &&
		    display->shown->sequence == event->sequence)
			event->flip = displays->flips.count - 1;
	}
}

void displays_emit(struct displays *displays, struct capture *capture, uint32_t source)
{
	struct display all[MOST_CRTCS] = { 0 };
	struct store *store = capture->store;

	vec_for_each(event, &displays->events) {
		struct display *display = &all[event->crtc];

		keyed_add(&display->events, event->time_ns, event - displays->events.at);
		display->counts[event->kind]++;
		display->announced_flips += event->has_file && !event->is_answer;
	}
	for (uint32_t crtc = 0; crtc < MOST_CRTCS; crtc++) {
		struct track track = track_named(TRACK_DISPLAY, source, NONE, 0);

		if (!all[crtc].events.count)
			continue;
		track.name = names_printf(&store->names, "%u", crtc);
		track.label = names_printf(&store->names, "crtc %u", crtc);
		all[crtc].track = lanes_track(capture, track);
		emit_display(displays, capture, &all[crtc]);
		vec_free(&all[crtc].events);
	}
}

/* The request of @timeline, or of any if that is NONE, that was the last to end before @flip. */
static uint32_t last_request(const struct capture *capture, const keyed_vec *by_end,
			     const struct flip *flip, uint32_t timeline)
{
	for (size_t i = keyed_search(by_end, flip->shown_ns);
	     i-- && by_end->at[i].key > flip->previous_ns;)
		if (timeline == NONE ||
		    capture->requests.at[by_end->at[i].index].timeline == timeline)
			return by_end->at[i].index;
	return NONE;
}

/* The context that presents is taken to be the one that most often ends last before a flip. */
static void link_display(const struct capture *capture, const keyed_vec *by_end,
			 const struct flip *first, const struct flip *end, uint32_t first_work)
{
	uint32_t *votes = xcalloc(capture->timelines.count, sizeof(*votes)), presenter = 0;

	for (const struct flip *flip = first; flip < end; flip++) {
		uint32_t request = last_request(capture, by_end, flip, NONE), timeline;

		if (request == NONE)
			continue;
		timeline = capture->requests.at[request].timeline;
		if (++votes[timeline] > votes[presenter])
			presenter = timeline;
	}
	for (const struct flip *flip = first; flip < end; flip++) {
		uint32_t request =
			flip->has_origin ? NONE : last_request(capture, by_end, flip, presenter);

		if (request != NONE)
			store_add_edge(capture->store, EDGE_DEPENDENCY, first_work + request,
				       flip->work, QUALITY_ESTIMATED);
	}
	free(votes);
}

void displays_link_requests(const struct displays *displays, const struct capture *capture,
			    uint32_t first_work)
{
	keyed_vec by_end = { 0 };

	if (!displays->flips.count)
		return;
	/* The kernel's own requests, which have no submitter, draw nothing. */
	vec_for_each(request, &capture->requests)
		if (request->submitter != NONE)
			keyed_add(&by_end,
				  request->done_ns != NEVER ? request->done_ns : request->add_ns,
				  request - capture->requests.at);
	keyed_sort(&by_end);
	for (const struct flip *first = displays->flips.at, *end = first;
	     first <= vec_last(&displays->flips); first = end) {
		while (end <= vec_last(&displays->flips) && end->crtc == first->crtc)
			end++;
		link_display(capture, &by_end, first, end, first_work);
	}
	vec_free(&by_end);
}

void displays_free(struct displays *displays)
{
	vec_free(&displays->events);
	vec_free(&displays->unanswered);
	vec_free(&displays->flips);
}
