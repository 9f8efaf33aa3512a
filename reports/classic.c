/* The lines that IGT's trace.pl printed, which scripts still parse. */
#include "base/units.h"
#include "reports/writer.h"

/* trace.pl knew only requests, so its window is from the first of those to the last. */
static struct extent window_of_requests(const struct view *view)
{
	const struct store *store = view->store;
	struct extent window = NO_EXTENT;

	vec_for_each(span, &store->spans) {
		bool is_open = span->quality == QUALITY_INCOMPLETE &&
			       span->phase != PHASE_EXECUTE &&
			       span->end_ns == span_source(store, span)->recorded.end_ns;

		/* A kernel trace also has threads, displays and markers. */
		if (span->phase > PHASE_WAIT &&
		    span_source(store, span)->capabilities.has_exclusive_engines)
			continue;
		if (span->engine == NONE || store->tracks.at[span->engine].kind != TRACK_ENGINE ||
		    !view_ignores_engine(view, &store->tracks.at[span->engine]))
			extent_widen(&window,
				     (struct extent){ span->start_ns,
						      is_open ? span->start_ns : span->end_ns });
	}
	window = extent_overlap(window, view->window);
	return extent_length_ns(window) ? window : view->window;
}

/* What trace.pl summed for a ring. The summary has no use for these, nor for its window. */
struct sums {
	int64_t executed;	/* requests */
	uint32_t last_executed; /* the latest of them, plus 1 */
	int64_t overrun_ns;	/* how far past the window the engine may have been busy */
	int64_t inside_ns[PHASE_COUNT];
	int64_t whole_ns[PHASE_COUNT]; /* with the parts of spans that reach outside the window */
};

/* By engine number. The caller frees it. */
static struct sums *sum_phases(const struct view *view, struct extent window)
{
	const struct store *store = view->store;
	struct sums *all = xcalloc(store->engines.count, sizeof(*all));

	vec_for_each(span, &view->spans) {
		int64_t inside_ns = extent_length_ns(extent_overlap(span_extent(span), window));
		struct sums *sums;

		if (span->engine == NONE || store->tracks.at[span->engine].kind != TRACK_ENGINE)
			continue;
		sums = &all[store->tracks.at[span->engine].number];
		sums->inside_ns[span->phase] =
			add_saturating(sums->inside_ns[span->phase], inside_ns);
		sums->whole_ns[span->phase] =
			add_saturating(sums->whole_ns[span->phase], span_duration_ns(span));
		if (span->phase == PHASE_EXECUTE && view_counts_work(view, span->work)) {
			sums->executed += sums->last_executed != span->work + 1;
			sums->last_executed = span->work + 1;
		}
	}
	vec_for_each(bounds, &store->bounds) {
		const struct work *work = &store->works.at[bounds->work];
		struct extent after = { window.end_ns, view->window.end_ns };
		struct extent possible = extent_overlap(bounds_possible(bounds),
							store->sources.at[work->source].recorded);
		struct sums *sums;

		if (work->engine == NONE || !view_selects_work(view, bounds->work))
			continue;
		sums = &all[store->tracks.at[work->engine].number];
		sums->overrun_ns = max_i64(sums->overrun_ns,
					   extent_length_ns(extent_overlap(possible, after)));
	}
	return all;
}

struct classic {
	struct sink *out;
	const struct view *view;
	const struct table *engines;
	int64_t window_ns;
	bool delay_stats;
};

static const struct track *engine_at(const struct classic *classic, size_t row)
{
	return &classic->view->store->tracks.at[table_cell(classic->engines, row, "track").integer];
}

static double percent(const struct classic *classic, int64_t ns)
{
	return classic->window_ns ? 100.0 * (double)ns / (double)classic->window_ns : 0;
}

static double mean_us(int64_t total_ns, int64_t count)
{
	return count ? (double)total_ns / (double)count / NS_PER_US : 0;
}

/* Time that may have been busy is not idle. */
static void put_busy(const struct classic *classic, int64_t ns, int64_t min_ns, int64_t max_ns,
		     int64_t overrun_ns)
{
	double most = percent(classic,
			      clamp_i64(sub_saturating(max_ns, overrun_ns), 0, classic->window_ns));

	if (ns != UNKNOWN) {
		sink_printf(classic->out, "%.2f%% idle, %.2f%% busy", 100 - most,
			    percent(classic, min_i64(ns, classic->window_ns)));
		return;
	}
	sink_string(classic->out, "unknown idle, unknown busy");
	if (min_ns != UNKNOWN)
		sink_printf(classic->out, " (%.2f%% to %.2f%%)", percent(classic, min_ns), most);
}

static void put_ring(const struct classic *classic, size_t row, const struct sums *all_sums)
{
	const struct table *engines = classic->engines;
	const struct track *engine = engine_at(classic, row);
	const struct sums *sums = &all_sums[engine->number];
	int64_t requests = table_cell(engines, row, "requests").integer;
	int64_t busy_ns = table_cell(engines, row, "busy_ns").integer;
	double queued_us = mean_us(sums->whole_ns[PHASE_QUEUED], requests);
	double execute_us = mean_us(sums->whole_ns[PHASE_EXECUTE], sums->executed);
	double save_us = mean_us(sums->whole_ns[PHASE_CTXSAVE], sums->executed);
	bool is_known = busy_ns != UNKNOWN;
	struct sink *out = classic->out;

	sink_printf(out, "Ring%s: ",
		    view_string(classic->view, engine->ring ? engine->ring : engine->name));
	sink_signed(out, requests);
	if (is_known)
		sink_printf(out, " batches, %.2f (%.2f) avg batch us, ", execute_us,
			    execute_us + save_us);
	else
		sink_string(out, " batches, unknown avg batch us, ");
	put_busy(classic, busy_ns, table_cell(engines, row, "busy_min_ns").integer,
		 table_cell(engines, row, "busy_max_ns").integer, sums->overrun_ns);
	if (is_known)
		sink_printf(out, ", %.2f%% runnable",
			    percent(classic, sums->inside_ns[PHASE_READY]));
	else
		sink_string(out, ", unknown runnable");
	sink_printf(out, ", %.2f%% queued, %.2f%% wait",
		    percent(classic, sums->inside_ns[PHASE_QUEUED]),
		    percent(classic, sums->inside_ns[PHASE_WAIT]));
	if (classic->delay_stats && is_known)
		sink_printf(out, ", submit/execute/save-avg=(%.2f/%.2f/%.2f)", queued_us,
			    mean_us(sums->whole_ns[PHASE_READY], sums->executed), save_us);
	else if (classic->delay_stats)
		sink_printf(out, ", submit/execute/save-avg=(%.2f/unknown/unknown)", queued_us);
	sink_char(out, '\n');
}

void write_classic(struct sink *out, const struct view *view, const struct report_options *options)
{
	struct extent window = window_of_requests(view);
	struct classic classic = { out, view, tables_find(&view->tables, "engines"),
				   extent_length_ns(window), options->delay_stats };
	struct sums *sums = sum_phases(view, window);
	int64_t overrun_ns = 0;
	bool has_requests = false;

	for (size_t row = 0; row < table_row_count(classic.engines); row++) {
		has_requests |= table_cell(classic.engines, row, "requests").integer > 0;
		overrun_ns = max_i64(overrun_ns, sums[engine_at(&classic, row)->number].overrun_ns);
	}
	sink_string(out, "GPU: ");
	if (!table_row_count(classic.engines))
		put_busy(&classic, UNKNOWN, UNKNOWN, UNKNOWN, 0);
	else if (has_requests)
		put_busy(&classic, view->busy_ns, view->busy_min_ns, view->busy_max_ns, overrun_ns);
	else
		put_busy(&classic, 0, 0, 0, 0);
	sink_char(out, '\n');
	for (size_t row = 0; row < table_row_count(classic.engines); row++)
		put_ring(&classic, row, sums);
	free(sums);
}
