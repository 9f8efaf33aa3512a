/* The summary for people: as text that fits a terminal, and as Markdown. */
#include "base/units.h"
#include "reports/layout.h"
#include "reports/writer.h"

#define STATEMENTS_PER_KIND 8

static const char *device_noun(const struct store *store)
{
	vec_for_each(source, &store->sources)
		if (source->capabilities.may_be_no_gpu)
			return "device";
	return "GPU";
}

static void put_busy(struct sink *out, const struct view *view, double percent_per_ns)
{
	if (view->busy_ns != UNKNOWN)
		sink_printf(out, "; the %s was busy for %s%.2f%% of it", device_noun(view->store),
			    view->busy_is_estimate ? "an estimated " : "",
			    percent_per_ns * (double)view->busy_ns);
	else if (view->busy_min_ns != UNKNOWN)
		sink_printf(out,
			    "; the GPU was busy for between %.1f%% and %.1f%% of it.\n"
			    "The findings say what to record for a single figure",
			    percent_per_ns * (double)view->busy_min_ns,
			    percent_per_ns * (double)view->busy_max_ns);
}

static void put_headline(struct sink *out, const struct view *view)
{
	int64_t duration_ns = view_duration_ns(view);

	if (duration_ns == UNKNOWN) {
		sink_string(out, "The input has no timestamps.\n");
		return;
	}
	if (!duration_ns && !view->narrowed) {
		sink_string(out, "Everything in the input has the same timestamp.\n");
		return;
	}
	sink_printf(out, "%s traced", units_duration(duration_ns).text);
	if (duration_ns && !view->store->has_unrelated_clocks)
		put_busy(out, view, 100.0 / (double)duration_ns);
	sink_string(out, ".\n");
}

/* The run's sentence number @index: its statements, then the advice. NULL after that. */
static char *run_sentence(const struct view *view, struct finding_run run, size_t index)
{
	size_t shown = min_size(run.length, STATEMENTS_PER_KIND);

	/* A statement that starts with a number has given its own count. */
	if (index < shown && run.length > 1 && run.first[index].count > 1 &&
	    !is_digit(*view_string(view, run.first[index].statement)))
		return xasprintf("%s (%s)", view_string(view, run.first[index].statement),
				 units_count(run.first[index].count).text);
	if (index < shown)
		return xstrdup(view_string(view, run.first[index].statement));
	if (index == shown && shown < run.length)
		return xasprintf("The JSON summary has %zu more. %s", run.length - shown,
				 run.info->advice);
	return index == shown ? xstrdup(run.info->advice) : NULL;
}

void write_text(struct sink *out, const struct view *view, const struct report_options *options)
{
	put_headline(out, view);
	vec_for_each(table, &view->tables)
		layout_text_table(out, view->names, *table, options->width);
	if (view->findings.count)
		sink_string(out, "\nFindings\n");
	for (size_t i = 0; i < view->findings.count;) {
		struct finding_run run = findings_run_at(&view->findings, i);
		char *sentence;

		sink_printf(out, "  %s: %s (%s)\n", severity_names[run.info->severity],
			    run.info->code, units_count(run.count).text);
		for (size_t n = 0; (sentence = run_sentence(view, run, n)); n++) {
			layout_paragraph(out, sentence, 4, options->width);
			free(sentence);
		}
		i += run.length;
	}
}

void write_markdown(struct sink *out, const struct view *view, const struct report_options *options)
{
	(void)options;
	put_headline(out, view);
	vec_for_each(table, &view->tables)
		layout_markdown_table(out, view->names, *table);
	if (view->findings.count)
		sink_string(out, "\n### Findings\n\n");
	for (size_t i = 0; i < view->findings.count;) {
		struct finding_run run = findings_run_at(&view->findings, i);
		char *sentence;

		sink_printf(out, "- **%s: %s** (%s)\n", severity_names[run.info->severity],
			    run.info->code, units_count(run.count).text);
		for (size_t n = 0; (sentence = run_sentence(view, run, n)); n++) {
			sink_string(out, "  - ");
			layout_markdown_text(out, sentence);
			sink_char(out, '\n');
			free(sentence);
		}
		i += run.length;
	}
}
