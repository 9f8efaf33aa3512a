/*
 * An execlists engine has two ports: the context in port 0 runs, and the one in port 1 follows it.
 * "in" means put in a port, not started. So the ins form a queue, whose head holds the engine.
 *
 * Before Linux 5.4 every request has an in, and only the last in a port has an out. Since then only
 * the last in a port has an in, again at every rewrite of the ports, and each in has one out.
 */
#include "base/parallel.h"
#include "base/units.h"
#include "timelines/kernel/passes.h"

/* Two ports, and two more being written. Any beyond that have lost their outs. */
#define MOST_ENTRIES 8
/* The driver logs the events of one pass over the ports within this time. */
#define ONE_PASS_NS (20 * NS_PER_US)
/* The out of a port 1 that never ran follows that of port 0 within this time. */
#define CANCEL_NS (200 * NS_PER_US)

struct entry {
	int64_t in_ns;
	int64_t cancelled_ns; /* port 0 left unfinished, so this port 1 never ran; or NEVER */
	uint32_t last;
	uint32_t port;
	bool start_lost;
};

struct replay {
	struct capture *capture;
	struct kernel_engine *engine;
	struct entry entries[MOST_ENTRIES + 1];
	size_t count;
	int64_t free_ns; /* when the engine was last given up */
	bool port_1_first;
	bool is_skipping; /* the last out took back an in */
	int64_t unpaired_events;
};

static struct request *request_of(const struct replay *replay, uint32_t index)
{
	return &replay->capture->requests.at[index];
}

static bool same_timeline(const struct replay *replay, uint32_t a, uint32_t b)
{
	return request_of(replay, a)->timeline == request_of(replay, b)->timeline;
}

static uint32_t later_request(const struct replay *replay, uint32_t a, uint32_t b)
{
	return request_of(replay, a)->position > request_of(replay, b)->position ? a : b;
}

static void remove_entry(struct replay *replay, size_t index)
{
	replay->count--;
	memmove(&replay->entries[index], &replay->entries[index + 1],
		(replay->count - index) * sizeof(*replay->entries));
}

static void insert_entry(struct replay *replay, size_t index, struct entry entry)
{
	memmove(&replay->entries[index + 1], &replay->entries[index],
		(replay->count - index) * sizeof(*replay->entries));
	replay->entries[index] = entry;
	replay->count++;
}

static int64_t head_start_ns(const struct replay *replay)
{
	return max_i64(replay->entries[0].in_ns, replay->free_ns);
}

/* Ends the head's turn. @left has the members that tell how: end_ns, end and completed. */
static void pop_head(struct replay *replay, struct residency left)
{
	struct entry head = replay->entries[0];
	struct residency *previous =
		replay->engine->residencies.count ? vec_last(&replay->engine->residencies) : NULL;

	left.start_ns = head_start_ns(replay);
	left.end_ns = left.displaced_ns = max_i64(left.end_ns, left.start_ns);
	remove_entry(replay, 0);
	if (head.cancelled_ns != NEVER)
		return;
	left.in_ns = head.start_lost ? left.start_ns : head.in_ns;
	left.start_lost = head.start_lost ||
			  (previous && previous->end == END_GUESSED && left.start_ns > head.in_ns);
	left.last = head.last;
	left.engine = replay->engine - replay->capture->engines.at;
	for (size_t i = replay->count; i--;)
		if (!replay->entries[i].port)
			left.displaced_ns = min_i64(left.end_ns, replay->entries[i].in_ns);
	replay->free_ns = left.end_ns;

	/* A rewrite of the ports that leaves the same context running does not interrupt it. */
	if (previous && replay->capture->in_for_last_only && previous->end != END_LOST &&
	    previous->end_ns == left.start_ns && same_timeline(replay, previous->last, left.last)) {
		left.start_ns = previous->start_ns;
		left.in_ns = previous->in_ns;
		left.start_lost = previous->start_lost;
		*previous = left;
	} else {
		*vec_push(&replay->engine->residencies) = left;
	}
}

/* Ends the head's turn although its out is missing. It had left by @now_ns. */
static void pop_head_unseen(struct replay *replay, int64_t now_ns)
{
	const struct request *last = request_of(replay, replay->entries[0].last);
	const struct entry *next = replay->count > 1 ? &replay->entries[1] : NULL;
	struct residency left = { .end_ns = now_ns, .end = END_LOST };

	for (size_t i = replay->count; i-- > 1;)
		if (!replay->entries[i].port)
			left.end_ns = min_i64(now_ns, replay->entries[i].in_ns);
	replay->unpaired_events += replay->entries[0].cancelled_ns == NEVER;
	if (last->done_ns <= left.end_ns) {
		left = (struct residency){ .end_ns = last->done_ns, .completed = true };
	} else if (last->unfinished_ns >= left.end_ns ||
		   last->last_handed_ns >= left.end_ns - ONE_PASS_NS ||
		   (last->done_ns != NEVER && left.end_ns < now_ns)) {
		/* It was preempted, so it ran until then; and port 1 did not run. */
		left.end = END_GUESSED;
	} else if (next && next->port) {
		/* Port 1 followed with no break, at some time between. */
		int64_t from_ns = max_i64(head_start_ns(replay), next->in_ns);

		left.end_ns = min_i64(from_ns + (left.end_ns - from_ns) / 2, last->bound_ns);
		left.end = END_GUESSED;
		left.completed = true;
	}
	pop_head(replay, left);
}

static void replay_in(struct replay *replay, const struct moment *moment,
		      const struct moment *before)
{
	struct entry *tail = replay->count ? &replay->entries[replay->count - 1] : NULL;
	size_t place = replay->count;

	if (!replay->capture->in_for_last_only && tail && tail->cancelled_ns == NEVER &&
	    same_timeline(replay, tail->last, moment->subject)) {
		tail->last = later_request(replay, tail->last, moment->subject);
		return;
	}
	if (replay->port_1_first && !moment->value && tail && tail->port && before &&
	    before->kind == REQUEST_IN && moment->time_ns - before->time_ns <= ONE_PASS_NS)
		place--;
	insert_entry(replay, place,
		     (struct entry){ moment->time_ns, NEVER, moment->subject, moment->value });
	if (replay->count > MOST_ENTRIES)
		pop_head_unseen(replay, moment->time_ns);
}

/* The entry that an out of @request ends. If its own in is missing, one for an earlier request. */
static size_t find_entry(const struct replay *replay, uint32_t request)
{
	size_t found = replay->count;

	for (size_t i = 0; i < replay->count; i++) {
		uint32_t last = replay->entries[i].last;

		if (last == request)
			return i;
		if (same_timeline(replay, last, request) &&
		    later_request(replay, last, request) == request)
			found = i;
	}
	return found;
}

/* An out with no in. Unless the engine is known to have been another's, it was this context's. */
static bool adopt_out(struct replay *replay, const struct moment *moment)
{
	const struct request *request = request_of(replay, moment->subject);
	const struct entry *head = &replay->entries[0];

	replay->unpaired_events += request->add_ns != NEVER && request->in_ns == NEVER;
	if (replay->count && !head->port && head->in_ns < moment->time_ns - ONE_PASS_NS)
		return false;
	insert_entry(replay, 0,
		     (struct entry){ replay->capture->start_ns, NEVER, moment->subject, 0, true });
	return true;
}

/*
 * Linux 5.10 may log the ins of a write that changes nothing, skip it, and take them back at once,
 * port 1 first. So this out is for the newest entry, not for the one at @index.
 */
static bool take_back(struct replay *replay, const struct moment *moment, size_t index)
{
	const struct entry *tail =
		index + 1 < replay->count ? &replay->entries[replay->count - 1] : NULL;

	replay->is_skipping =
		tail && !moment->value && tail->last == moment->subject &&
		moment->time_ns - tail->in_ns <= ONE_PASS_NS &&
		(replay->is_skipping ||
		 (tail->port && index && replay->entries[index].cancelled_ns == NEVER));
	replay->count -= replay->is_skipping;
	return replay->is_skipping;
}

static void replay_out(struct replay *replay, const struct moment *moment)
{
	struct request *request = request_of(replay, moment->subject);
	/* Before Linux 4.18 only being handed over again shows that a request was preempted. */
	bool completed = moment->value == NONE ? !request->handed_again ||
							 request->last_handed_ns < moment->time_ns
					       : moment->value;
	size_t index = find_entry(replay, moment->subject);

	if (take_back(replay, moment, index))
		return;
	if (completed)
		request->bound_ns = min_i64(request->bound_ns, moment->time_ns);
	if (index == replay->count) {
		if (!adopt_out(replay, moment))
			return;
		index = 0;
	}
	while (index--)
		pop_head_unseen(replay, moment->time_ns);
	replay->entries[0].last = moment->subject;
	if (completed)
		replay->entries[0].cancelled_ns = NEVER;
	else if (replay->count > 1 && replay->entries[1].port &&
		 replay->entries[0].cancelled_ns == NEVER)
		replay->entries[1].cancelled_ns = moment->time_ns;
	pop_head(replay, (struct residency){ .end_ns = moment->time_ns, .completed = completed });
}

static void finish_engine(struct replay *replay)
{
	const struct capture *capture = replay->capture;

	while (replay->count) {
		if (request_of(replay, replay->entries[0].last)->bound_ns != NEVER ||
		    replay->unpaired_events || capture->lossy) {
			int64_t unpaired_events = replay->unpaired_events;

			/* The capture may just have ended before the out. */
			pop_head_unseen(replay, capture->end_ns);
			replay->unpaired_events = unpaired_events;
		} else {
			pop_head(replay, (struct residency){ .end_ns = capture->end_ns,
							     .end = END_CAPTURE });
		}
	}
}

/* From Linux 5.12 a write of both ports logs port 1 first. */
static bool logs_port_1_first(const struct kernel_engine *engine)
{
	int64_t votes = 0;

	for (size_t i = 1; i < engine->ports.count; i++) {
		const struct moment *moment = &engine->ports.at[i];

		if (moment->kind == REQUEST_IN && moment[-1].kind == REQUEST_IN &&
		    moment->time_ns - moment[-1].time_ns <= 2 * NS_PER_US)
			votes += !moment->value - !moment[-1].value;
	}
	return votes > 0;
}

static void replay_engine(size_t index, void *data)
{
	struct capture *capture = data;
	struct kernel_engine *engine = &capture->engines.at[index];
	struct replay replay = { .capture = capture, .engine = engine };

	if (!engine->has_outs)
		return;
	moments_sort(&engine->ports);
	replay.port_1_first = capture->in_for_last_only && logs_port_1_first(engine);
	vec_for_each(moment, &engine->ports) {
		if (vec_last(&engine->ports) - moment >= FETCH_AHEAD)
			prefetch_object(request_of(&replay, moment[FETCH_AHEAD].subject),
					sizeof(struct request));
		if (replay.count && replay.entries[0].cancelled_ns < moment->time_ns - CANCEL_NS)
			remove_entry(&replay, 0);
		if (moment->kind == REQUEST_IN)
			replay_in(&replay, moment, moment == engine->ports.at ? NULL : moment - 1);
		else
			replay_out(&replay, moment);
	}
	finish_engine(&replay);
	vec_free(&engine->ports);
	engine->unpaired_events = replay.unpaired_events;
}

/*
 * The fields tell, except from Linux 5.2 to 5.4. There, which requests lack an in or an out does.
 */
static bool has_in_for_last_only(const struct capture *capture)
{
	int64_t votes = 0;

	if (capture->has_global_numbers)
		return false;
	if (!capture->has_hw_ids)
		return true;
	vec_for_each(request, &capture->requests) {
		if (!capture->engines.at[request->engine].has_outs)
			continue;
		if (has_kind(request->seen, REQUEST_IN))
			votes -= !has_kind(request->seen, REQUEST_OUT);
		else
			votes += request->handed_ns != NEVER;
		votes += request->unfinished_ns > request->last_handed_ns;
	}
	return votes > 0;
}

void pass_replay_ports(struct capture *capture)
{
	capture->in_for_last_only = has_in_for_last_only(capture);
	parallel_for(capture->engines.count, capture->has_migrations ? 1 : capture->store->threads,
		     replay_engine, capture);
	vec_for_each(engine, &capture->engines)
		finding_count(capture->store, FINDING_UNPAIRED_PORT_EVENTS,
			      engine->unpaired_events);
}
