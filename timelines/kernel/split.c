/*
 * Requests of one context that share a port run back to back, and their ins all come before the
 * first has finished. Each one that has a known end closes a run; the next run starts there.
 */
#include "base/units.h"
#include "timelines/kernel/passes.h"
#include "timelines/kernel/run.h"

/* A completion may be logged this long after its context was seen to leave. */
#define LATE_SIGNAL_NS (50 * NS_PER_US)
/* Requests are handed over again just before the ports are rewritten. */
#define REWRITE_NS (20 * NS_PER_US)
/* A context that is promoted from port 1 and cancelled within this time was never started. */
#define SHORTEST_TURN_NS (3 * NS_PER_US)
/* So that a context preempted endlessly behind a long queue costs no more than this a turn. */
#define MOST_LOOKAHEAD 256

struct cursor {
	uint32_t position; /* of the timeline's first request that has not finished */
	int64_t next_turn_ns;
	int64_t now_ns; /* when its last slice ended */
};

struct turn {
	struct capture *capture;
	struct residency *residency;
	struct cursor *cursor;
	uint32_t last;	    /* the position of the residency's last request */
	int64_t horizon_ns; /* a request that finished by then did so in this turn */
	bool begun;
};

static void place_run(struct turn *turn, uint32_t last, int64_t end_ns, enum slice_basis basis,
		      bool finishes)
{
	const struct residency *residency = turn->residency;
	struct cursor *cursor = turn->cursor;
	struct request_run run = {
		.first = cursor->position,
		.last = last,
		.engine = residency->engine,
		.start_ns = max_i64(residency->start_ns, cursor->now_ns),
		.raw_start_ns = turn->begun || residency->start_lost ? NEVER : residency->in_ns,
		.basis = turn->begun		 ? BASIS_AFTER_PREDECESSOR
			 : residency->start_lost ? BASIS_LOST_EVENT
						 : BASIS_AFTER_ENGINE,
		.finishes = finishes,
	};

	run.end_ns = max_i64(end_ns, run.start_ns);
	run.basis = worse_basis(run.basis, basis);
	run_share(turn->capture, &run);
	cursor->position = last + finishes;
	cursor->now_ns = run.end_ns;
	turn->begun = true;
}

/*
 * The first request that had not finished when the turn was cut short, looking on from the cursor.
 * Preemption hands the unfinished requests over again, so those before the first such had finished.
 */
static uint32_t first_unfinished(const struct turn *turn)
{
	uint32_t found = turn->cursor->position,
		 end = min_size(turn->last, (size_t)found + MOST_LOOKAHEAD);

	for (uint32_t position = found; position <= end; position++) {
		const struct request *request = capture_request_at(turn->capture, position);

		if (request->bound_ns <= turn->horizon_ns)
			found = position + 1;
		else if (request->handed_again &&
			 request->last_handed_ns >= turn->residency->displaced_ns - REWRITE_NS)
			return position;
		else if (request->done_ns != NEVER || !request->last_handed_ns)
			break;
	}
	return found;
}

static enum slice_basis end_basis(const struct residency *residency)
{
	if (residency->end == END_RECORDED)
		return BASIS_RECORDED;
	return residency->end == END_CAPTURE ? BASIS_AFTER_CAPTURE : BASIS_LOST_EVENT;
}

/* Places what is left of the turn after the last request with a known end. */
static void place_rest(struct turn *turn)
{
	const struct residency *residency = turn->residency;
	int64_t rest_ns = residency->end_ns - max_i64(residency->start_ns, turn->cursor->now_ns);
	enum slice_basis basis = end_basis(residency);
	const struct request *request;
	uint32_t position;

	if (residency->completed) {
		place_run(turn, turn->last, residency->end_ns, basis, true);
		return;
	}
	position = first_unfinished(turn);
	request = capture_request_at(turn->capture, min_size(position, turn->last));
	if (residency->end == END_LOST || rest_ns <= 0 ||
	    request_earliest_ns(request) >= residency->end_ns)
		return;
	if (rest_ns < SHORTEST_TURN_NS && position == turn->cursor->position &&
	    request->first_slice == NONE)
		return;
	/* Nothing says that this was the only request to run. */
	if (position < turn->last && request->done_ns == NEVER && !request->handed_again)
		basis = worse_basis(basis, BASIS_SHARED);
	place_run(turn, min_size(position, turn->last), residency->end_ns, basis,
		  position > turn->last);
}

static void split_turn(struct turn *turn)
{
	struct capture *capture = turn->capture;
	struct residency *residency = turn->residency;
	struct cursor *cursor = turn->cursor;

	/* Those that had finished before this turn ran in one that the capture lacks. */
	while (cursor->position <= turn->last &&
	       capture_request_at(capture, cursor->position)->bound_ns < residency->start_ns)
		cursor->position++;

	for (uint32_t position = cursor->position; position <= turn->last; position++) {
		const struct request *request = capture_request_at(capture, position);

		if (!residency->completed && request->bound_ns > turn->horizon_ns)
			break;
		if (request->done_ns <=
			    (residency->completed ? residency->end_ns : turn->horizon_ns) &&
		    (position < turn->last || request->end_basis == BASIS_RECORDED ||
		     !residency->completed))
			place_run(turn, position, min_i64(request->done_ns, residency->end_ns),
				  request->end_basis, true);
	}
	if (cursor->position <= turn->last)
		place_rest(turn);
	else if (turn->begun && residency->completed && residency->end == END_RECORDED)
		vec_last(&capture->slices)->save_ns =
			min_i64(residency->end_ns - cursor->now_ns, UINT32_MAX);
	/* The rest of a turn whose end is only a bound is free for other evidence to fill. */
	if (residency->end == END_LOST)
		residency->end_ns = turn->begun ? cursor->now_ns : residency->start_ns;
}

static int64_t horizon_ns(const struct residency *residency)
{
	if (residency->end != END_RECORDED)
		return residency->end_ns;
	return clamp_i64(residency->resumes_ns, residency->end_ns,
			 residency->end_ns + LATE_SIGNAL_NS);
}

/*
 * A context on a virtual engine moves between engines, so all their turns are taken in time order.
 */
void pass_split_residencies(struct capture *capture)
{
	struct cursor *cursors = xcalloc(capture->timelines.count, sizeof(*cursors));
	VEC(struct residency *) all = { 0 };
	keyed_vec order = { 0 };

	for (size_t i = 0; i < capture->timelines.count; i++)
		cursors[i] = (struct cursor){ capture->timelines.at[i].first, NEVER };
	vec_for_each(engine, &capture->engines) {
		vec_for_each(residency, &engine->residencies) {
			keyed_add(&order, residency->end_ns, all.count);
			*vec_push(&all) = residency;
		}
	}
	keyed_sort(&order);
	vec_reserve(&capture->slices, capture->requests.count + all.count);
	for (size_t i = all.count; i--;) {
		struct residency *residency = all.at[order.at[i].index];
		struct cursor *cursor = &cursors[capture->requests.at[residency->last].timeline];

		residency->resumes_ns = cursor->next_turn_ns;
		cursor->next_turn_ns = residency->start_ns;
	}
	for (size_t i = 0; i < all.count; i++) {
		struct residency *residency = all.at[order.at[i].index];
		const struct request *last = &capture->requests.at[residency->last];
		struct turn turn = { capture, residency, &cursors[last->timeline], last->position,
				     horizon_ns(residency) };

		if (i + FETCH_AHEAD < all.count)
			prefetch_object(&capture->requests
						 .at[all.at[order.at[i + FETCH_AHEAD].index]->last],
					sizeof(*last));
		split_turn(&turn);
	}
	vec_free(&order);
	vec_free(&all);
	free(cursors);
}
