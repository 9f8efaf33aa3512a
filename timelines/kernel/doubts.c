/*
 * Without the submit probe, a request that waits for a fence which already has a listener leaves no
 * event, and its wait passes for busy time. Any request may have done so if such a fence signalled
 * while it seemed to run. It is likely if its submitter had already made another request wait for
 * that fence, as when one decoded frame goes to two engines.
 */
#include "base/search.h"
#include "timelines/kernel/dependencies.h"
#include "timelines/kernel/passes.h"

/* This bounds the work for one request, however the trace is made. */
#define MOST_COMPLETIONS_SEARCHED 64
/* Fences signal during other work by chance. Under 1/200 of the capture, that is all it shows. */
#define NEGLIGIBLE_DIVISOR 200

struct wait_search {
	struct capture *capture;
	keyed_vec completions;
	size_t earlier; /* how many of them came before the end of the last request looked at */
	struct map consumers; /* has each request with each task that made another wait for it */
};

struct engine_doubt {
	int64_t requests;
	int64_t possible_ns;
	int64_t likely_ns;
	uint32_t first_request;
};

static void find_consumers(struct wait_search *search)
{
	const struct capture *capture = search->capture;

	vec_for_each(request, &capture->requests) {
		for_each_dependency(dependency, capture, request - capture->requests.at)
			if (dependency->request != NONE && request->submitter != NONE)
				*map_put(&search->consumers,
					 map_key(dependency->request, request->submitter)) = true;
	}
}

static int64_t start_of(const struct capture *capture, const struct request *request)
{
	return capture->slices.at[request->first_slice].start_ns;
}

/* For how long after it seemed to start @request may have waited, or is @likely to have. */
static int64_t unseen_wait_ns(struct wait_search *search, const struct request *request,
			      bool likely)
{
	const struct capture *capture = search->capture;
	const struct keyed *completions = search->completions.at;
	int64_t start_ns;
	size_t end;

	if (request->first_slice == NONE || request->add_ns == NEVER ||
	    (likely && !search->consumers.count))
		return 0;
	start_ns = start_of(capture, request);
	end = search->earlier = search_near(i, search->completions.count, search->earlier,
					    completions[i].key < request->done_ns);
	for (size_t i = end;
	     i-- && end - i <= MOST_COMPLETIONS_SEARCHED && completions[i].key > start_ns;) {
		const struct request *other = &capture->requests.at[completions[i].index];
		int64_t listened_ns = has_kind(capture->seen, REQUEST_FENCE_LISTEN)
					      ? other->listen_ns
					      : other->add_ns;

		if (other->engine != request->engine && listened_ns < request->add_ns &&
		    (!likely || map_get(&search->consumers,
					map_key(completions[i].index, request->submitter)) != NONE))
			return completions[i].key - start_ns;
	}
	return 0;
}

static void add_up(struct wait_search *search, struct engine_doubt *doubts)
{
	vec_for_each(request, &search->capture->requests) {
		struct engine_doubt *doubt = &doubts[request->engine];
		int64_t ns = unseen_wait_ns(search, request, false);

		if (vec_last(&search->capture->requests) - request >= FETCH_AHEAD)
			prefetch_object(request + FETCH_AHEAD, sizeof(*request));
		if (!ns)
			continue;
		if (!doubt->requests++)
			doubt->first_request = request - search->capture->requests.at;
		doubt->possible_ns = add_saturating(doubt->possible_ns, ns);
		doubt->likely_ns =
			add_saturating(doubt->likely_ns, unseen_wait_ns(search, request, true));
	}
}

/* The time before @until_ns becomes pending: the request may have been waiting or running. */
static void make_start_pending(struct capture *capture, struct request *request, int64_t until_ns)
{
	struct slice *first = &capture->slices.at[request->first_slice];

	first->start_ns = min_i64(until_ns, first->end_ns);
	request->runnable_by_ns = max_i64(request->runnable_by_ns, first->start_ns);
}

/* Takes the likely waits out of the time for which their engines were certainly busy. */
static void widen_bounds(struct wait_search *search, const struct engine_doubt *doubts,
			 int64_t negligible_ns)
{
	struct capture *capture = search->capture;

	vec_for_each(request, &capture->requests) {
		int64_t start_ns, wait_ns;

		if (doubts[request->engine].likely_ns <= negligible_ns)
			continue;
		start_ns = request->first_slice == NONE ? NEVER : start_of(capture, request);
		/* An engine with all its ends had no need of bounds until now. */
		if (!request_is_bounded(capture, request))
			request->earliest_start_ns = request->context_holds_ns = start_ns;
		wait_ns = unseen_wait_ns(search, request, true);
		if (wait_ns)
			make_start_pending(capture, request, start_ns + wait_ns);
	}
	for (size_t i = 0; i < capture->engines.count; i++)
		capture->engines.at[i].lacks_ends |= doubts[i].likely_ns > negligible_ns;
}

void pass_doubt_dependencies(struct capture *capture, uint32_t first_work)
{
	int64_t negligible_ns =
		(capture->last_event_ns - capture->first_event_ns) / NEGLIGIBLE_DIVISOR;
	struct store *store = capture->store;
	struct wait_search search = { capture };
	struct engine_doubt *doubts;

	if (capture_shows_submissions(capture))
		return;
	doubts = xcalloc(capture->engines.count, sizeof(*doubts));
	search.completions = recorded_completions(capture);
	find_consumers(&search);
	add_up(&search, doubts);
	widen_bounds(&search, doubts, negligible_ns);
	for (size_t i = 0; i < capture->engines.count; i++)
		if (doubts[i].possible_ns > negligible_ns)
			finding_state(
				store, FINDING_UNSEEN_DEPENDENCIES, doubts[i].requests,
				first_work + doubts[i].first_request,
				"Up to %s of the busy time of %s may be waiting for another "
				"engine, on a dependency that left no event.",
				units_duration(doubts[i].possible_ns).text,
				store_string(
					store,
					store->tracks.at[capture->engines.at[i].store_index].name));
	vec_free(&search.completions);
	map_free(&search.consumers);
	free(doubts);
}
