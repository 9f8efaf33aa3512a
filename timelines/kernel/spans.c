/* Turns each request, with its slices, into spans that say how they are known. */
#include "base/prefault.h"
#include "store/recorded.h"
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/lanes.h"
#include "timelines/kernel/passes.h"

/* How a span is known, beyond the ways that a slice can be. */
enum {
	BASIS_RETIRED = BASIS_COUNT,
	BASIS_LONG_RUNNING,
	BASIS_NO_SUBMIT,
	BASIS_DEPENDENCY,
	BASIS_MAYBE_BLOCKED,
	BASIS_TURN,
	BASIS_AFTER_GUESS,
	ALL_BASES,
};

static const struct {
	enum quality quality;
	enum finding_kind finding;
	const char *reason;
} bases[ALL_BASES] = {
	[BASIS_RECORDED] = { QUALITY_MEASURED, FINDING_NONE, "" },
	[BASIS_AFTER_PREDECESSOR] = { QUALITY_SPLIT, FINDING_SPLIT_REQUESTS,
				      "starts when the request before it in its context ended" },
	[BASIS_AFTER_ENGINE] = { QUALITY_SPLIT, FINDING_SPLIT_REQUESTS,
				 "starts when the work ahead of it on the engine ended" },
	[BASIS_SHARED] = { QUALITY_ESTIMATED, FINDING_SHARED_RUNS,
			   "a share of a coalesced run with no completion event inside it" },
	[BASIS_WOKEN] = { QUALITY_ESTIMATED, FINDING_ENDED_BY_WAIT,
			  "ends when a thread that waited for it woke" },
	[BASIS_LOST_EVENT] = { QUALITY_ESTIMATED, FINDING_GUESSED_BOUNDS,
			       "the event that marks its start or end is missing" },
	[BASIS_HANDED_OVER] = { QUALITY_ESTIMATED, FINDING_INFERRED_STARTS,
				"starts when it was handed to the hardware or the firmware" },
	[BASIS_RUNNABLE] = { QUALITY_ESTIMATED, FINDING_INFERRED_STARTS,
			     "starts when it was runnable and the work ahead had ended" },
	[BASIS_OVERTAKEN] = { QUALITY_ESTIMATED, FINDING_INFERRED_STARTS,
			      "later work finished first; it is given the time around that" },
	[BASIS_BETWEEN_BOUNDS] = { QUALITY_ESTIMATED, FINDING_INFERRED_STARTS,
				   "ends midway between its earliest and its latest end" },
	[BASIS_BEHIND_UNSEEN] = { QUALITY_ESTIMATED, FINDING_INFERRED_STARTS,
				  "includes any time that pending work ahead of it took" },
	[BASIS_BEFORE_CAPTURE] = { QUALITY_INCOMPLETE, FINDING_INCOMPLETE_REQUESTS,
				   "the capture lacks its beginning" },
	[BASIS_AFTER_CAPTURE] = { QUALITY_INCOMPLETE, FINDING_INCOMPLETE_REQUESTS,
				  "it had not ended when the capture did" },
	[BASIS_IN_HOLE] = { QUALITY_INCOMPLETE, FINDING_HIDDEN_BY_LOSS,
			    "the events of this time were lost" },
	[BASIS_RETIRED] = { QUALITY_ESTIMATED, FINDING_PENDING_REQUESTS,
			    "it had finished by this time; when it ran is unknown" },
	[BASIS_LONG_RUNNING] = { QUALITY_INCOMPLETE, FINDING_LONG_RUNNING,
				 "on a long-running queue, where nothing marks the end of a job" },
	[BASIS_NO_SUBMIT] = { QUALITY_ESTIMATED, FINDING_NONE,
			      "may include waiting for dependencies, which was not recorded" },
	[BASIS_DEPENDENCY] = { QUALITY_ESTIMATED, FINDING_NONE,
			       "lasts until what it waited for had finished" },
	[BASIS_MAYBE_BLOCKED] = { QUALITY_ESTIMATED, FINDING_PENDING_REQUESTS,
				  "it may have been running, or waiting for a dependency" },
	[BASIS_TURN] = { QUALITY_SPLIT, FINDING_NONE,
			 "lasts from its turn in its context to its turn on the engine" },
	[BASIS_AFTER_GUESS] = { QUALITY_ESTIMATED, FINDING_NONE, "ends at an estimated start" },
};

struct emitter {
	struct capture *capture;
	struct store *store;
	bool raw;
	uint8_t span_flags; /* of the request that is being emitted */
	name_t reasons[ALL_BASES];
	int64_t *predecessor_ends_ns; /* by position */
	int64_t counts[FINDING_KIND_COUNT];
	uint32_t counted[FINDING_KIND_COUNT]; /* one more than the work that was last counted */
};

static struct span *add_span(struct emitter *emitter, enum phase phase, int64_t start_ns,
			     int64_t end_ns, int basis)
{
	struct span *span =
		store_add_span(emitter->store, phase, start_ns, max_i64(start_ns, end_ns));

	span->quality = bases[basis].quality;
	span->finding = bases[basis].finding;
	span_set_reason(emitter->store, span, emitter->reasons[basis]);
	span->flags =
		emitter->span_flags | (basis == BASIS_BEHIND_UNSEEN ? SPAN_MAY_HOLD_OTHERS : 0);
	emitter->counts[span->finding] += emitter->counted[span->finding] != span->work + 1;
	emitter->counted[span->finding] = span->work + 1;
	return span;
}

static void set_recorded(struct emitter *emitter, struct span *span, int64_t start_ns,
			 int64_t end_ns)
{
	span_set_recorded(emitter->store, span, start_ns, max_i64(end_ns - start_ns, 0));
}

/*
 * The wait for the engine before @slice. A request is not waiting for the engine while its
 * predecessor is unfinished, so the time that a coalesced group spends runnable is counted for its
 * first member.
 */
static void emit_ready(struct emitter *emitter, const struct request *request,
		       const struct slice *slice, const struct slice *before)
{
	const struct capture *capture = emitter->capture;
	int64_t recorded_ns = before ? before->end_ns : request->runnable_by_ns;
	int64_t start_ns = max_i64(recorded_ns, emitter->predecessor_ends_ns[request->position]);
	int basis = slice->basis > BASIS_AFTER_ENGINE ? BASIS_AFTER_GUESS : BASIS_RECORDED;
	struct span *span;

	if (emitter->raw ? recorded_ns >= slice->raw_start_ns : start_ns >= slice->start_ns)
		return;
	if (!before && request->submit_ns == NEVER &&
	    !has_kind(request->seen, REQUEST_SUBMIT_PROBE))
		basis = request->add_ns == NEVER ? BASIS_BEFORE_CAPTURE : BASIS_NO_SUBMIT;
	else if (basis == BASIS_RECORDED &&
		 (start_ns != recorded_ns || slice->basis != BASIS_RECORDED))
		basis = BASIS_TURN;
	span = add_span(emitter, PHASE_READY, min_i64(start_ns, slice->start_ns), slice->start_ns,
			basis);
	span->engine = capture->engines.at[slice->engine].store_index;
	set_recorded(emitter, span, recorded_ns, slice->raw_start_ns);
}

static void emit_slices(struct emitter *emitter, const struct request *request)
{
	const struct capture *capture = emitter->capture;
	const struct slice *before = NULL;

	for (uint32_t index = request->first_slice; index != NONE; index = before->next) {
		const struct slice *slice = &capture->slices.at[index];
		uint32_t engine = capture->engines.at[slice->engine].store_index;
		struct span *span;

		emit_ready(emitter, request, slice, before);
		span = add_span(emitter,
				slice->basis == BASIS_IN_HOLE ? PHASE_PENDING : PHASE_EXECUTE,
				slice->start_ns, slice->end_ns, slice->basis);
		span->engine = engine;
		set_recorded(emitter, span, slice->raw_start_ns, slice->raw_end_ns);
		if (slice->save_ns)
			add_span(emitter, PHASE_CTXSAVE, slice->end_ns,
				 slice->end_ns + slice->save_ns, BASIS_RECORDED)
				->engine = engine;
		before = slice;
	}
}

/* The time until @request could run. */
static void emit_queued(struct emitter *emitter, const struct request *request)
{
	int basis = request->runnable_ns == request_submitted_ns(request) ? BASIS_RECORDED
									  : BASIS_DEPENDENCY;

	if (request->runnable_ns == NEVER)
		add_span(emitter, PHASE_QUEUED, min_i64(request->add_ns, emitter->capture->end_ns),
			 emitter->capture->last_event_ns, BASIS_AFTER_CAPTURE);
	else if (request->add_ns < request->runnable_ns)
		add_span(emitter, PHASE_QUEUED, request->add_ns, request->runnable_ns, basis);
	if (request->first_slice != NONE && request->runnable_ns < request->runnable_by_ns)
		add_span(emitter, PHASE_PENDING, request->runnable_ns, request->runnable_by_ns,
			 BASIS_MAYBE_BLOCKED);
}

/* What is left of a runnable request that was not seen to run to its end. */
static void emit_outstanding(struct emitter *emitter, const struct request *request)
{
	const struct capture *capture = emitter->capture;
	int64_t start_ns = request->runnable_ns,
		end_ns = min_i64(request->bound_ns, capture->last_event_ns);
	int basis = request->bound_ns == NEVER ? BASIS_AFTER_CAPTURE : BASIS_RETIRED;

	if (request->first_slice != NONE) {
		start_ns = capture->slices.at[request->last_slice].end_ns;
		if (start_ns >= end_ns)
			return;
	} else if (request->is_long_running) {
		basis = BASIS_LONG_RUNNING;
	} else if (request->add_ns == NEVER && request->submit_ns == NEVER) {
		basis = BASIS_BEFORE_CAPTURE;
	}
	add_span(emitter, PHASE_PENDING, start_ns, end_ns, basis);
}

static void emit_request(struct emitter *emitter, const struct request *request)
{
	const struct capture *capture = emitter->capture;
	uint32_t engine = request->first_slice == NONE
				  ? request->engine
				  : capture->slices.at[request->last_slice].engine;
	struct work *work = store_add_work(emitter->store, WORK_REQUEST, 0,
					   capture->timelines.at[request->timeline].store_index,
					   capture->engines.at[engine].store_index);

	emitter->span_flags = request_is_bounded(capture, request) ? SPAN_BOUNDED : 0;
	if (request->submitter != NONE)
		work->thread = lanes_thread(emitter->capture, request->submitter,
					    &capture->timelines.at[request->timeline], true);
	work->id = request->seqno;
	work->id_kind = ID_NUMBER;
	emit_queued(emitter, request);
	emit_slices(emitter, request);
	if (!request->finished && request->runnable_ns != NEVER)
		emit_outstanding(emitter, request);
	bounds_emit(capture, request, emitter->store->works.count - 1);
}

static void emit_requests(void *data)
{
	struct emitter *emitter = data;
	const struct capture *capture = emitter->capture;

	vec_for_each(request, &capture->requests) {
		if (vec_last(&capture->requests) - request >= FETCH_AHEAD &&
		    request[FETCH_AHEAD].first_slice != NONE)
			prefetch_object(&capture->slices.at[request[FETCH_AHEAD].first_slice],
					sizeof(struct slice));
		emit_request(emitter, request);
	}
}

void pass_emit_spans(struct capture *capture, bool raw, size_t later_works)
{
	struct store *store = capture->store;
	struct emitter emitter = {
		.capture = capture,
		.store = store,
		.raw = raw,
		.predecessor_ends_ns = capture_predecessor_ends(capture),
	};
	size_t works = capture->requests.count + capture->waits.count + later_works;
	struct room rooms[3];

	for (size_t i = 0; i < ALL_BASES; i++)
		emitter.reasons[i] = store_name(store, bases[i].reason);
	/* Room for the most that may come, and pages for what usually does. */
	vec_reserve(&store->works, works + later_works / 4);
	vec_reserve(&store->spans, works + later_works / 4 + 3 * capture->slices.count);
	rooms[0] = vec_room(&store->works, works);
	rooms[1] = vec_room(&store->spans, works + capture->slices.count / 2);
	rooms[2] = vec_room(&store->bounds, capture->lacks_ends ? capture->requests.count : 0);
	prefault_during(emit_requests, &emitter, rooms, ARRAY_SIZE(rooms), store->threads);

	if (raw)
		emitter.counts[FINDING_SPLIT_REQUESTS] = emitter.counts[FINDING_SHARED_RUNS] = 0;
	for (enum finding_kind kind = FINDING_NONE + 1; kind < FINDING_KIND_COUNT; kind++)
		finding_count(store, kind, emitter.counts[kind]);
	free(emitter.predecessor_ends_ns);
}
