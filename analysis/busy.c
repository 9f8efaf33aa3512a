#include "analysis/busy.h"

#include "store/stats.h"

/* Bounds further apart than the window over this support no single figure. */
#define WIDEST_RANGE_DIVISOR 20

enum figure {
	FIGURE_LIKELY,
	FIGURE_MIN,
	FIGURE_MAX,
	FIGURE_COUNT,
};

#define FIGURE_BIT(name) (1U << FIGURE_##name)
#define ALL_FIGURES ((1U << FIGURE_COUNT) - 1)

/* A stretch that counts for some figures of an engine, and some of a context and its process. */
struct claim {
	struct extent extent;
	uint32_t engine;
	uint32_t context;
	uint8_t engine_figures;
	uint8_t context_figures;
};

struct claims {
	VEC(struct claim) list;
	keyed_vec by_start;
};

struct account {
	struct coverage figures[FIGURE_COUNT];
	bool has_range; /* until it does, only the likely figure is kept, and stands for all */
	bool has_pending;
};

struct busy_times {
	const struct view *view;
	struct busy_outline *outlines; /* by engine number, or NULL if they are not wanted */
	struct account accounts[];     /* of the tracks, then the processes, then all */
};

static size_t process_account(const struct busy_times *times, uint32_t process)
{
	return times->view->store->tracks.count + process;
}

static size_t overall_account(const struct busy_times *times)
{
	return process_account(times, times->view->store->processes.count);
}

static ALWAYS_INLINE void credit(struct account *account, struct extent extent,
				 unsigned int figures, bool is_pending)
{
	if (figures != ALL_FIGURES && !account->has_range) {
		account->figures[FIGURE_MIN] = account->figures[FIGURE_LIKELY];
		account->figures[FIGURE_MAX] = account->figures[FIGURE_LIKELY];
		account->has_range = true;
	}
	for (size_t figure = 0; figure < (account->has_range ? FIGURE_COUNT : 1); figure++)
		if (figures >> figure & 1)
			coverage_add(&account->figures[figure], extent.start_ns, extent.end_ns);
	account->has_pending |= is_pending;
}

static void outline_claim(struct busy_times *times, const struct claim *claim,
			  struct extent visible)
{
	struct busy_outline *outline =
		&times->outlines[times->view->store->tracks.at[claim->engine].number];

	if (claim->engine_figures & FIGURE_BIT(MIN))
		extents_merge(&outline->certain, visible);
	if (claim->engine_figures & FIGURE_BIT(MAX))
		extents_merge(&outline->possible, visible);
}

/* Claims must come in the order of their starts. */
static void count_claim(struct busy_times *times, const struct claim *claim, bool is_pending)
{
	struct extent visible = extent_overlap(claim->extent, times->view->window);
	uint32_t process;

	credit(&times->accounts[overall_account(times)], visible, claim->engine_figures,
	       is_pending);
	credit(&times->accounts[claim->engine], visible, claim->engine_figures, is_pending);
	if (times->outlines && extent_length_ns(visible))
		outline_claim(times, claim, visible);
	if (claim->context == NONE)
		return;
	credit(&times->accounts[claim->context], visible, claim->context_figures, is_pending);
	process = times->view->store->tracks.at[claim->context].process;
	if (process != NONE)
		credit(&times->accounts[process_account(times, process)], visible,
		       claim->context_figures, is_pending);
}

static void count_span(struct busy_times *times, const struct span *span)
{
	const struct store *store = times->view->store;
	bool is_pending = span->phase == PHASE_PENDING;
	unsigned int figures = is_pending ? FIGURE_BIT(MAX) : ALL_FIGURES;

	if (span->flags & SPAN_BOUNDED || (is_pending && span_source(store, span)->untimed))
		figures &= FIGURE_BIT(LIKELY);
	count_claim(times,
		    &(struct claim){ span_extent(span), span->engine,
				     store->works.at[span->work].track, figures, figures },
		    is_pending);
}

static void add_claim(struct claims *claims, const struct view *view, struct claim claim)
{
	if (!extent_length_ns(extent_overlap(claim.extent, view->window)))
		return;
	keyed_add(&claims->by_start, claim.extent.start_ns, claims->list.count);
	*vec_push(&claims->list) = claim;
}

static void claim_bounds(struct claims *claims, const struct view *view,
			 const struct bounds *bounds)
{
	const struct work *work = &view->store->works.at[bounds->work];
	struct extent recorded = view->store->sources.at[work->source].recorded;

	add_claim(claims, view,
		  (struct claim){ extent_overlap(bounds_possible(bounds), recorded), work->engine,
				  work->track, FIGURE_BIT(MAX), FIGURE_BIT(MAX) });
	add_claim(claims, view,
		  (struct claim){ bounds_certain_for_engine(bounds), work->engine, NONE,
				  FIGURE_BIT(MIN) });
	add_claim(claims, view,
		  (struct claim){ bounds_certain_for_context(bounds), work->engine, work->track, 0,
				  FIGURE_BIT(MIN) });
}

/* While events were being lost, any engine may have been busy. */
static void claim_blind_spot(struct claims *claims, const struct view *view,
			     const struct blind_spot *spot)
{
	const struct store *store = view->store;
	struct extent lost = extent_overlap((struct extent){ spot->start_ns, spot->end_ns },
					    store->sources.at[spot->source].recorded);

	for (size_t i = 0; extent_length_ns(lost) && i < store->engines.count; i++) {
		const struct track *engine = store_engine_at(store, i);
		bool is_shared =
			!engine->is_private &&
			store->sources.at[engine->source].capabilities.has_exclusive_engines &&
			store->sources.at[engine->source].timebase ==
				store->sources.at[spot->source].timebase;

		if ((engine->source == spot->source || is_shared) &&
		    !view_ignores_engine(view, engine))
			add_claim(claims, view,
				  (struct claim){ lost, store->engines.at[i], NONE,
						  FIGURE_BIT(MAX) });
	}
}

/* What counts besides the spans. */
static struct claims other_claims(const struct view *view)
{
	struct claims claims = { 0 };

	vec_for_each(bounds, &view->store->bounds)
		if (view_selects_work(view, bounds->work))
			claim_bounds(&claims, view, bounds);
	vec_for_each(spot, &view->store->blind_spots)
		claim_blind_spot(&claims, view, spot);
	keyed_sort(&claims.by_start);
	return claims;
}

keyed_vec busy_spans_by_start(const struct view *view)
{
	keyed_vec by_start = { 0 };

	if (!view->store->engines.count)
		return by_start;
	vec_reserve(&by_start, view->spans.count);
	vec_for_each(span, &view->spans)
		if (span->engine != NONE &&
		    (span->phase <= PHASE_EXECUTE || span->phase == PHASE_PENDING))
			keyed_add(&by_start, span->start_ns, span - view->spans.at);
	keyed_sort(&by_start);
	return by_start;
}

static struct busy_times *measure(const struct view *view, const keyed_vec *by_start,
				  struct busy_outline *outlines)
{
	size_t count = view->store->tracks.count + view->store->processes.count + 1, next = 0;
	struct busy_times *times = xcalloc(1, sizeof(*times) + count * sizeof(*times->accounts));
	struct claims claims = other_claims(view);

	times->view = view;
	times->outlines = outlines;
	vec_for_each(item, by_start) {
		const struct span *span = &view->spans.at[item->index];

		if (span->phase < PHASE_EXECUTE)
			continue;
		while (next < claims.list.count && claims.by_start.at[next].key < span->start_ns)
			count_claim(times, &claims.list.at[claims.by_start.at[next++].index],
				    false);
		count_span(times, span);
	}
	while (next < claims.list.count)
		count_claim(times, &claims.list.at[claims.by_start.at[next++].index], false);
	vec_free(&claims.list);
	vec_free(&claims.by_start);
	return times;
}

struct busy_times *busy_measure(const struct view *view, const keyed_vec *by_start)
{
	return measure(view, by_start, NULL);
}

static bool has_busy_range(const struct view *view)
{
	const struct table *engines = tables_find(&view->tables, "engines");

	for (size_t row = 0; engines && row < table_row_count(engines); row++)
		if (table_cell(engines, row, "busy_range").name)
			return true;
	return false;
}

void busy_add_outlines(struct view *view)
{
	keyed_vec by_start;

	if (view->busy_outlines || !has_busy_range(view))
		return;
	view->busy_outlines = xcalloc(view->store->engines.count, sizeof(*view->busy_outlines));
	by_start = busy_spans_by_start(view);
	free(measure(view, &by_start, view->busy_outlines));
	vec_free(&by_start);
}

static struct busy busy_of(const struct busy_times *times, size_t index, struct extent axis)
{
	const struct account *account = &times->accounts[index];
	const struct coverage *likely = &account->figures[FIGURE_LIKELY];
	const struct coverage *least = account->has_range ? &account->figures[FIGURE_MIN] : likely;
	const struct coverage *most = account->has_range ? &account->figures[FIGURE_MAX] : likely;
	struct busy busy = {
		.min_ns = least->covered_ns,
		.max_ns = max_i64(most->covered_ns, least->covered_ns),
		.window_ns = extent_length_ns(view_window_on(times->view, axis)),
	};
	bool is_only_pending = account->has_pending && !likely->begun;

	busy.ns = clamp_i64(likely->covered_ns, busy.min_ns, busy.max_ns);
	if (is_only_pending || busy.max_ns - busy.min_ns > busy.window_ns / WIDEST_RANGE_DIVISOR)
		busy.ns = UNKNOWN;
	/* Work with no times has no bounds either. */
	if (is_only_pending && !most->begun)
		busy.min_ns = busy.max_ns = UNKNOWN;
	return busy;
}

struct busy busy_of_track(const struct busy_times *times, uint32_t track)
{
	return busy_of(times, track, times->view->store->tracks.at[track].axis);
}

struct busy busy_of_process(const struct busy_times *times, uint32_t process)
{
	return busy_of(times, process_account(times, process),
		       times->view->store->processes.at[process].axis);
}

struct busy busy_of_all(const struct busy_times *times)
{
	return busy_of(times, overall_account(times), ALL_TIME);
}
