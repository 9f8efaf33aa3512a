#include "analysis/slowest.h"

#include <inttypes.h>

#include "base/sink.h"
#include "base/top.h"
#include "base/units.h"

#define LISTED_REQUESTS 20
#define LISTED_HOLDERS 3

static const struct column columns[] = {
	{ "name", "Request", COLUMN_TEXT },
	{ "context", NULL, COLUMN_TEXT },
	{ "device", NULL, COLUMN_TEXT },
	{ "engine", NULL, COLUMN_TEXT },
	{ "total_ns", "Total", COLUMN_DURATION },
	{ "queued_ns", "Queued", COLUMN_DURATION },
	{ "behind_own_ns", "Behind", COLUMN_DURATION },
	{ "ready_ns", "Ready", COLUMN_DURATION },
	{ "execute_ns", "Running", COLUMN_DURATION },
	{ "held_by", "Engine held by", COLUMN_TEXT },
	{ "work", NULL, COLUMN_WORK },
};

static const struct table_kind slowest_table = { "slowest", "Slowest requests",
						 TABLE_COLUMNS(columns), .brief_rows = 3 };

struct request {
	struct extent extent;
	int64_t phase_ns[PHASE_EXECUTE + 1];
	uint32_t work;
	uint32_t engine;
	bool is_start_unknown; /* so waiting for the engine cannot be told from running */
	keyed_vec holders;     /* contexts, keyed by how long they ran on the engine meanwhile */
};

struct ranking {
	unsigned int phases; /* a bit for each that the trace shows at all */
	struct top top;
	struct request requests[LISTED_REQUESTS]; /* in the slots of top */
};

static void offer_request(struct ranking *ranking, const struct request *request)
{
	uint32_t slot = request->engine == NONE
				? NONE
				: top_offer(&ranking->top, extent_length_ns(request->extent));

	if (slot != NONE)
		ranking->requests[slot] = *request;
}

static void find_slowest(const struct view *view, struct ranking *ranking)
{
	for_each_work(shown, view->spans) {
		const struct work *work = &view->store->works.at[shown.at->work];
		struct request request = { NO_EXTENT, .work = shown.at->work, .engine = NONE };
		struct span_list spans;

		if (work->engine == NONE || !view_counts_work(view, request.work))
			continue;
		spans = view_whole_work(view, shown);
		vec_for_each(span, &spans) {
			if (span->phase > PHASE_EXECUTE || span->engine == NONE)
				continue;
			request.is_start_unknown |= span->flags & SPAN_MAY_HOLD_OTHERS;
			ranking->phases |= 1U << span->phase;
			extent_widen(&request.extent, span_extent(span));
			request.phase_ns[span->phase] = add_saturating(
				request.phase_ns[span->phase], span_duration_ns(span));
			if (span->phase == PHASE_EXECUTE && work->kind != WORK_OTHER)
				request.engine = span->engine;
		}
		offer_request(ranking, &request);
	}
}

/*
 * The stretch around @time_ns in which none of the ranked requests is outstanding, if there is one.
 * Nearly all spans lie in such a lull, and need no comparing with the requests.
 */
static struct extent lull_around(const struct ranking *ranking, int64_t time_ns)
{
	struct extent lull = ALL_TIME;

	for (const struct request *request = ranking->requests;
	     request < ranking->requests + ranking->top.items.count; request++) {
		if (request->extent.end_ns <= time_ns)
			lull.start_ns = max_i64(lull.start_ns, request->extent.end_ns);
		else
			lull.end_ns = min_i64(lull.end_ns, request->extent.start_ns);
	}
	return lull;
}

/* Whoever held the engine did so whether or not they are selected. */
static void find_holders(const struct store *store, struct ranking *ranking)
{
	struct map places = { 0 };
	struct extent lull = { 0 };

	vec_for_each(span, &store->spans) {
		if (span->phase != PHASE_EXECUTE ||
		    (span->start_ns >= lull.start_ns && span->end_ns <= lull.end_ns))
			continue;
		lull = lull_around(ranking, span->start_ns);
		for (uint32_t slot = 0; slot < ranking->top.items.count; slot++) {
			struct request *request = &ranking->requests[slot];
			uint32_t context, *place;

			if (span->start_ns >= request->extent.end_ns ||
			    span->end_ns <= request->extent.start_ns ||
			    span->engine != request->engine || span->work == request->work)
				continue;
			context = store->works.at[span->work].track;
			place = map_put(&places, map_key(slot, context));
			if (*place == NONE) {
				*place = request->holders.count;
				keyed_add(&request->holders, 0, context);
			}
			request->holders.at[*place].key =
				add_saturating(request->holders.at[*place].key,
					       extent_length_ns(extent_overlap(span_extent(span),
									       request->extent)));
		}
	}
	map_free(&places);
}

static void put_context(struct sink *out, const struct store *store, uint32_t index)
{
	const struct track *context = &store->tracks.at[index];
	name_t process = track_process_name(store, context);

	sink_printf(out, "%s%s%s", store_string(store, process), process ? " " : "",
		    store_string(store, context->name));
}

static name_t take_name(struct view *view, struct sink *text)
{
	name_t name = names_add(view->names, sink_contents(text));

	sink_free(text);
	return name;
}

static name_t describe_holders(struct view *view, struct request *request)
{
	const struct store *store = view->store;
	struct sink text = sink_to(SINK_MEMORY);

	keyed_sort(&request->holders);
	for (size_t i = 0; i < min_size(request->holders.count, LISTED_HOLDERS); i++) {
		const struct keyed *holder = vec_last(&request->holders) - i;

		sink_string(&text, i ? ", " : "");
		if (holder->index == store->works.at[request->work].track)
			sink_string(&text, "own context");
		else
			put_context(&text, store, holder->index);
		sink_printf(&text, " (%s)", units_duration(holder->key).text);
	}
	return take_name(view, &text);
}

static name_t describe_work(struct view *view, const struct work *work)
{
	struct sink text = sink_to(SINK_MEMORY);

	if (work->name)
		return work->name;
	put_context(&text, view->store, work->track);
	if (work->id_kind == ID_NUMBER)
		sink_printf(&text, " #%" PRIu64, work->id);
	return take_name(view, &text);
}

void slowest_summarise(struct view *view)
{
	const struct store *store = view->store;
	struct ranking ranking = { .top.limit = LISTED_REQUESTS };
	struct table *table = view_table(view, &slowest_table);

	find_slowest(view, &ranking);
	find_holders(store, &ranking);
	top_sort(&ranking.top);
	vec_for_each(item, &ranking.top.items) {
		struct request *request = &ranking.requests[item->index];
		const struct work *work = &store->works.at[request->work];
		const struct track *engine = &store->tracks.at[request->engine];
		int64_t *phase_ns = request->phase_ns;
		/* In no phase, it waits for the requests before it in its context. */
		int64_t behind_ns = item->key;

		for (size_t phase = 0; phase <= PHASE_EXECUTE; phase++) {
			behind_ns = max_i64(behind_ns - phase_ns[phase], 0);
			if (!(ranking.phases >> phase & 1) ||
			    (request->is_start_unknown && phase != PHASE_QUEUED))
				phase_ns[phase] = UNKNOWN;
		}
		table_add(
			table, { .name = describe_work(view, work) },
			{ .name = store->tracks.at[work->track].name }, { .name = engine->device },
			{ .name = engine->name }, { .integer = item->key },
			{ .integer = phase_ns[PHASE_QUEUED] },
			{ .integer = request->is_start_unknown ? UNKNOWN : behind_ns },
			{ .integer = phase_ns[PHASE_READY] },
			{ .integer = phase_ns[PHASE_EXECUTE] },
			{ .name = request->is_start_unknown ? 0 : describe_holders(view, request) },
			{ .integer = request->work });
		vec_free(&request->holders);
	}
	vec_free(&ranking.top.items);
}
