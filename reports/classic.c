/* The lines that IGT's trace.pl printed, which scripts still parse. */
#include "analysis/usage.h"
#include "base/units.h"
#include "reports/writer.h"

static double percent(const struct view *view, int64_t ns)
{
	int64_t duration_ns = extent_length_ns(view->window);

	return duration_ns && ns != UNKNOWN ? 100.0 * (double)ns / (double)duration_ns : 0;
}

static double mean_us(const struct usage *usage, enum phase phase)
{
	int64_t count = phase == PHASE_QUEUED ? usage->requests : usage->executed;

	return count ? (double)usage->whole_ns[phase] / (double)count / NS_PER_US : 0;
}

static void put_ring(struct sink *out, const struct view *view, const struct track *engine,
		     const struct usage *usage, bool delay_stats)
{
	double busy = percent(view, usage->busy.covered_ns);

	sink_printf(out, "Ring%s: ", view_string(view, engine->ring ? engine->ring : engine->name));
	sink_signed(out, usage->requests);
	sink_printf(out, " batches, %.2f (%.2f) avg batch us, %.2f%% idle, %.2f%% busy, ",
		    mean_us(usage, PHASE_EXECUTE),
		    mean_us(usage, PHASE_EXECUTE) + mean_us(usage, PHASE_CTXSAVE), 100 - busy,
		    busy);
	sink_printf(out, "%.2f%% runnable, %.2f%% queued, %.2f%% wait",
		    percent(view, usage->phase_ns[PHASE_READY]),
		    percent(view, usage->phase_ns[PHASE_QUEUED]),
		    percent(view, usage->phase_ns[PHASE_WAIT]));
	if (delay_stats)
		sink_printf(out, ", submit/execute/save-avg=(%.2f/%.2f/%.2f)",
			    mean_us(usage, PHASE_QUEUED), mean_us(usage, PHASE_READY),
			    mean_us(usage, PHASE_CTXSAVE));
	sink_char(out, '\n');
}

void write_classic(struct sink *out, const struct view *view, const struct report_options *options)
{
	struct usage *usages = usage_of_engines(view);
	double busy = percent(view, view->busy_ns);

	sink_printf(out, "GPU: %.2f%% idle, %.2f%% busy\n", 100 - busy, busy);
	for (size_t i = 0; i < view->store->engines.count; i++)
		if (usage_is_listed(view, store_engine_at(view->store, i), &usages[i]))
			put_ring(out, view, store_engine_at(view->store, i), &usages[i],
				 options->delay_stats);
	free(usages);
}
