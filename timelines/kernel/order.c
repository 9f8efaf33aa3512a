/*
 * An engine takes requests in the order in which they become runnable, unless priorities or
 * timeslices intervene. So a request ends no later than those behind it, and starts no earlier than
 * those ahead of it end. A context that is seen to overtake is not trusted to keep its place.
 */
#include "timelines/kernel/passes.h"
#include "timelines/kernel/polls.h"

/* Two times that were not both recorded at submission are in order only if this far apart. */
#define SUBMIT_JITTER_NS (10 * NS_PER_US)
/* One interrupt signals the fences of several contexts in any order, within this time. */
#define ONE_INTERRUPT_NS (20 * NS_PER_US)
#define HELD_UP_SIGNAL_NS (250 * NS_PER_US)
/* A signal that is held up looks like overtaking too. So one request in this many may seem to. */
#define REQUESTS_PER_OVERTAKE 20

/* The requests of one engine, by the earliest and by the latest time that each joined its queue. */
struct queue {
	keyed_vec by_earliest;
	keyed_vec by_latest;
};

static int64_t joined_from_ns(const struct request *request)
{
	return request->handed_ns != NEVER ? request->handed_ns : request->runnable_ns;
}

/* A request that is preempted joins again. */
static int64_t joined_by_ns(const struct request *request)
{
	return request->handed_ns != NEVER
		       ? request->last_handed_ns
		       : add_saturating(request->runnable_by_ns, SUBMIT_JITTER_NS);
}

static struct request *request_of(const struct capture *capture, const struct keyed *item)
{
	return &capture->requests.at[item->index];
}

/* Prefetches the request at @place of @list, if there is one. */
static ALWAYS_INLINE void prefetch_queued(const struct capture *capture, const keyed_vec *list,
					  size_t place)
{
	if (place < list->count)
		prefetch_object(request_of(capture, &list->at[place]), sizeof(struct request));
}

/* The kernel's own requests, which have no add, have priorities of their own. */
static bool keeps_its_place(const struct capture *capture, const struct request *request)
{
	const struct timeline *timeline = &capture->timelines.at[request->timeline];

	return (has_kind(request->seen, REQUEST_ADD) || has_kind(request->seen, REQUEST_QUEUE)) &&
	       timeline->overtakes <= timeline->count / REQUESTS_PER_OVERTAKE;
}

typedef void visitor_fn(struct capture *capture, struct request *request, int64_t time_ns);

/* Tells @visit, for each request, a time before which those ahead of it had not all ended. */
static void visit_with_those_ahead(struct capture *capture, const struct queue *queue,
				   visitor_fn *visit)
{
	int64_t until_ns = 0;
	size_t ahead = 0;

	vec_for_each(item, &queue->by_earliest) {
		prefetch_queued(capture, &queue->by_earliest,
				item - queue->by_earliest.at + FETCH_AHEAD);
		for (; ahead < queue->by_latest.count && queue->by_latest.at[ahead].key < item->key;
		     ahead++)
			until_ns = max_i64(
				until_ns,
				request_of(capture, &queue->by_latest.at[ahead])->earliest_end_ns);
		visit(capture, request_of(capture, item), until_ns);
	}
}

/* Tells @visit, for each request, a time by which one of those behind it had ended. */
static void visit_with_those_behind(struct capture *capture, const struct queue *queue,
				    visitor_fn *visit)
{
	size_t behind = queue->by_earliest.count;
	int64_t bound_ns = NEVER;

	for (size_t i = queue->by_latest.count; i--;) {
		struct request *request = request_of(capture, &queue->by_latest.at[i]);

		prefetch_queued(capture, &queue->by_latest, i - FETCH_AHEAD);
		while (behind &&
		       queue->by_earliest.at[behind - 1].key > queue->by_latest.at[i].key) {
			const struct request *other =
				request_of(capture, &queue->by_earliest.at[--behind]);

			if (keeps_its_place(capture, other))
				bound_ns = min_i64(bound_ns, other->bound_ns);
		}
		visit(capture, request, bound_ns);
	}
}

static void note_overtaking(struct capture *capture, struct request *request,
			    int64_t ahead_until_ns)
{
	if (request->bound_ns < ahead_until_ns - ONE_INTERRUPT_NS)
		capture->timelines.at[request->timeline].overtakes++;
}

/*
 * A late listener's signal is held up if the interrupt work is queued on another CPU, and then
 * looks prompt. That work behind @request had finished by @bound_ns, before the listener came,
 * shows it.
 */
static void distrust_late_signal(struct capture *capture, struct request *request, int64_t bound_ns)
{
	(void)capture;
	if (request->done_ns == NEVER || request->first_wait != NONE ||
	    request->listen_ns == NEVER || bound_ns >= request->listen_ns ||
	    request->done_ns - request->listen_ns > HELD_UP_SIGNAL_NS)
		return;
	request->done_ns = NEVER;
	request->earliest_end_ns = request->last_handed_ns;
}

static void end_before_those_behind(struct capture *capture, struct request *request,
				    int64_t bound_ns)
{
	(void)capture;
	request->bound_ns = clamp_i64(bound_ns, request->earliest_end_ns, request->bound_ns);
}

static void start_after_those_ahead(struct capture *capture, struct request *request,
				    int64_t ahead_until_ns)
{
	const struct request *predecessor = request_predecessor(capture, request);
	int64_t start_ns = max_i64(request->runnable_ns, joined_from_ns(request));

	if (keeps_its_place(capture, request))
		start_ns = max_i64(start_ns, ahead_until_ns);
	if (predecessor)
		start_ns = max_i64(start_ns, predecessor->earliest_end_ns);
	request->earliest_start_ns = min_i64(start_ns, request->bound_ns);
	if (request->done_ns == NEVER && start_ns != NEVER)
		request->earliest_end_ns =
			max_i64(request->earliest_end_ns, request->earliest_start_ns);
}

/* Sets until when each request may have been kept from the engine by another context. */
static void find_latest_starts(struct capture *capture, const struct queue *queue)
{
	/* The latest bound of those that may be ahead, and the latest of any other context. */
	int64_t latest_ns = 0, runner_up_ns = 0;
	uint32_t timeline = NONE;
	size_t ahead = 0;

	vec_for_each(item, &queue->by_latest) {
		struct request *request = request_of(capture, item);

		prefetch_queued(capture, &queue->by_latest,
				item - queue->by_latest.at + FETCH_AHEAD);
		for (; ahead < queue->by_earliest.count &&
		       queue->by_earliest.at[ahead].key <= item->key;
		     ahead++) {
			const struct request *other =
				request_of(capture, &queue->by_earliest.at[ahead]);

			if (other->timeline != timeline)
				runner_up_ns =
					max_i64(runner_up_ns, min_i64(latest_ns, other->bound_ns));
			if (other->bound_ns > latest_ns) {
				latest_ns = other->bound_ns;
				timeline = other->timeline;
			}
		}
		request->context_holds_ns =
			timeline == request->timeline ? runner_up_ns : latest_ns;
	}
}

/* Only those of the engines that lack some request's end. The caller frees them. */
static struct queue *gather_queues(struct capture *capture)
{
	struct queue *queues = xcalloc(capture->engines.count, sizeof(*queues));

	vec_for_each(request, &capture->requests) {
		struct kernel_engine *engine = &capture->engines.at[request->engine];
		/* Outs name the engine that a virtual one stood for. */
		bool has_outs = engine->id.instance == VIRTUAL_INSTANCE
					? has_kind(capture->seen, REQUEST_OUT)
					: engine->has_outs;

		engine->lacks_ends |=
			!has_outs && request->done_ns == NEVER && request->runnable_ns != NEVER;
		capture->lacks_ends |= engine->lacks_ends;
	}
	for (uint32_t index = 0; capture->lacks_ends && index < capture->requests.count; index++) {
		const struct request *request = &capture->requests.at[index];
		struct queue *queue = &queues[request->engine];

		if (!capture->engines.at[request->engine].lacks_ends)
			continue;
		keyed_add(&queue->by_earliest, joined_from_ns(request), index);
		keyed_add(&queue->by_latest, joined_by_ns(request), index);
	}
	return queues;
}

static void apply_order(struct capture *capture, const struct queue *queue)
{
	visit_with_those_behind(capture, queue, distrust_late_signal);
	visit_with_those_ahead(capture, queue, note_overtaking);
	visit_with_those_behind(capture, queue, end_before_those_behind);
	/* Only now: the poller may have been held up, which is no overtaking. */
	for (size_t i = 0; capture_is_polled(capture) && i < queue->by_earliest.count; i++)
		polls_raise_earliest_end(capture, request_of(capture, &queue->by_earliest.at[i]));
	visit_with_those_ahead(capture, queue, start_after_those_ahead);
	find_latest_starts(capture, queue);
}

/* The requests on a virtual engine may run at once, so only their contexts order them. */
static void apply_no_order(struct capture *capture, const struct queue *queue)
{
	vec_for_each(item, &queue->by_earliest) {
		polls_raise_earliest_end(capture, request_of(capture, item));
		start_after_those_ahead(capture, request_of(capture, item), 0);
	}
}

void pass_bound_by_order(struct capture *capture)
{
	struct queue *queues = gather_queues(capture);

	for (size_t i = 0; i < capture->engines.count; i++) {
		keyed_sort(&queues[i].by_earliest);
		keyed_sort(&queues[i].by_latest);
		if (capture->engines.at[i].id.instance == VIRTUAL_INSTANCE)
			apply_no_order(capture, &queues[i]);
		else
			apply_order(capture, &queues[i]);
		vec_free(&queues[i].by_earliest);
		vec_free(&queues[i].by_latest);
	}
	free(queues);
}
