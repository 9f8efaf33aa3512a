/* The lines that IGT's trace.pl printed, which scripts still parse. */
#include "analysis/usage.h"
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

static double percent(const struct view *view, int64_t ns)
{
	int64_t duration_ns = extent_length_ns(view->window);

	return duration_ns ? 100.0 * (double)ns / (double)duration_ns : 0;
}

static double mean_us(const struct usage *usage, enum phase phase)
{
	int64_t count = phase == PHASE_QUEUED ? usage->requests : usage->executed;

	return count ? (double)usage->whole_ns[phase] / (double)count / NS_PER_US : 0;
}

/* Time that may have been busy is not idle. */
static void put_busy(struct sink *out, const struct view *view, struct busy busy)
{
	if (busy.ns != UNKNOWN) {
		sink_printf(out, "%.2f%% idle, %.2f%% busy", 100 - percent(view, busy.max_ns),
			    percent(view, busy.ns));
		return;
	}
	sink_string(out, "unknown idle, unknown busy");
	if (busy.min_ns != UNKNOWN)
		sink_printf(out, " (%.2f%% to %.2f%%)", percent(view, busy.min_ns),
			    percent(view, busy.max_ns));
}

static void put_ring(struct sink *out, const struct view *view, const struct track *engine,
		     const struct usage *usage, bool delay_stats)
{
	bool is_known = usage->busy.ns != UNKNOWN;

	sink_printf(out, "Ring%s: ", view_string(view, engine->ring ? engine->ring : engine->name));
	sink_signed(out, usage->requests);
	if (is_known)
		sink_printf(out, " batches, %.2f (%.2f) avg batch us, ",
			    mean_us(usage, PHASE_EXECUTE),
			    mean_us(usage, PHASE_EXECUTE) + mean_us(usage, PHASE_CTXSAVE));
	else
		sink_string(out, " batches, unknown avg batch us, ");
	put_busy(out, view, usage->busy);
	if (is_known)
		sink_printf(out, ", %.2f%% runnable", percent(view, usage->phase_ns[PHASE_READY]));
	else
		sink_string(out, ", unknown runnable");
	sink_printf(out, ", %.2f%% queued, %.2f%% wait",
		    percent(view, usage->phase_ns[PHASE_QUEUED]),
		    percent(view, usage->phase_ns[PHASE_WAIT]));
	if (delay_stats && is_known)
		sink_printf(out, ", submit/execute/save-avg=(%.2f/%.2f/%.2f)",
			    mean_us(usage, PHASE_QUEUED), mean_us(usage, PHASE_READY),
			    mean_us(usage, PHASE_CTXSAVE));
	else if (delay_stats)
		sink_printf(out, ", submit/execute/save-avg=(%.2f/unknown/unknown)",
			    mean_us(usage, PHASE_QUEUED));
	sink_char(out, '\n');
}

void write_classic(struct sink *out, const struct view *view, const struct report_options *options)
{
	struct view own = *view;
	struct usage *usages;
	struct busy all;

	own.window = window_of_requests(view);
	usages = usage_of_engines(&own, &all);
	sink_string(out, "GPU: ");
	put_busy(out, &own, all);
	sink_char(out, '\n');
	for (size_t i = 0; i < view->store->engines.count; i++)
		if (usage_is_listed(view, store_engine_at(view->store, i), &usages[i]))
			put_ring(out, &own, store_engine_at(view->store, i), &usages[i],
				 options->delay_stats);
	free(usages);
}
