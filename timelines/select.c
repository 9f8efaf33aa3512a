#include "timelines/select.h"

#include "base/sort.h"
#include "base/units.h"

typedef bool span_test_fn(const struct model *model, const struct span *span, const void *data);

static void keep_spans(struct model *model, span_test_fn *keep, const void *data)
{
	size_t kept = 0;

	vec_for_each(span, &model->spans)
		if (keep(model, span, data))
			model->spans.at[kept++] = *span;
	model->spans.count = kept;
}

static void restore_recorded(struct model *model)
{
	vec_for_each(span, &model->spans) {
		if (span->start_ns == span_raw_start_ns(span) &&
		    span->end_ns == span_raw_end_ns(span))
			continue;
		span->start_ns = span_raw_start_ns(span);
		span->end_ns = span_raw_end_ns(span);
		span->quality = QUALITY_MEASURED;
		span->finding = FINDING_NONE;
		span->reason = 0;
	}
}

static bool is_on_kept_engine(const struct model *model, const struct span *span, const void *data)
{
	(void)data;
	return span->engine == NONE || !model->engines.at[span->engine].is_ignored;
}

/* A bare class, such as "2", also names the class's first engine, "2:0". */
static bool engine_is_called(const struct model *model, const struct engine *engine,
			     const char *name)
{
	struct text ring = names_text(&model->names, engine->ring);

	return !strcmp(model_string(model, engine->name), name) ||
	       (*name && text_skip(&ring, text_of(name)) &&
		(!ring.length || text_equal(ring, TEXT(":0"))));
}

static void ignore_engines(struct model *model, const struct selection *selection)
{
	vec_for_each(name, &selection->ignored_engines) {
		bool found = false;

		vec_for_each(engine, &model->engines)
			if (engine_is_called(model, engine, *name))
				found = engine->is_ignored = true;
		finding_state(model, FINDING_UNMATCHED_OPTION, !found, NONE,
			      "There is no engine \"%s\" to ignore.", *name);
	}
	keep_spans(model, is_on_kept_engine, NULL);
}

static bool has_kept_process(const struct model *model, const struct span *span, const void *data)
{
	uint32_t process = span_context(model, span)->process;

	return process != NONE && ((const bool *)data)[process];
}

static bool process_is_called(const struct model *model, const struct process *process,
			      const char *name)
{
	uint64_t pid;

	return !strcmp(model_string(model, process->name), name) ||
	       (*name && !*scan_decimal(name, &pid) && (int64_t)pid == process->pid);
}

static void keep_processes(struct model *model, const struct selection *selection)
{
	bool *kept = xcalloc(model->processes.count, sizeof(*kept));

	vec_for_each(name, &selection->processes) {
		bool found = false;

		vec_for_each(process, &model->processes)
			if (process_is_called(model, process, *name))
				found = kept[process - model->processes.at] = true;
		finding_state(model, FINDING_UNMATCHED_OPTION, !found, NONE,
			      "There is no process \"%s\".", *name);
	}
	keep_spans(model, has_kept_process, kept);
	free(kept);
}

/* A kernel request has no name, so it goes by those of its process, context and engine. */
static bool has_matching_name(const struct model *model, const struct span *span, const void *data)
{
	const struct work *work = &model->works.at[span->work];
	const struct context *context = span_context(model, span);
	const bool *matches = data;

	if (work->name)
		return matches[work->name];
	return matches[context_process_name(model, context)] || matches[context->id] ||
	       (work->engine != NONE && matches[model->engines.at[work->engine].name]);
}

static void keep_matches(struct model *model, const struct match *match)
{
	bool *matches = match_names(match, &model->names);
	size_t totals = 0;

	keep_spans(model, has_matching_name, matches);
	vec_for_each(total, &model->totals)
		if (matches[total->name])
			model->totals.at[totals++] = *total;
	model->totals.count = totals;
	finding_state(model, FINDING_UNMATCHED_OPTION, !model->spans.count && !totals, NONE,
		      "Nothing matches --match.");
	free(matches);
}

/*
 * Counters may run on long before and after the work, so they count only if there is nothing else.
 */
static void measure_extent(struct model *model)
{
	int64_t start_ns = INT64_MAX, end_ns = INT64_MIN;
	bool all_continuous = true;

	vec_for_each(source, &model->sources)
		all_continuous &= source->is_continuous;
	vec_for_each(span, &model->spans) {
		start_ns = min_i64(start_ns, span->start_ns);
		end_ns = max_i64(end_ns, span->end_ns);
	}
	vec_for_each(series, &model->series) {
		if ((model->spans.count && !all_continuous) || !series->points.count)
			continue;
		start_ns = min_i64(start_ns, series->points.at[0].time_ns);
		end_ns = max_i64(end_ns, vec_last(&series->points)->time_ns);
	}
	model->start_ns = start_ns <= end_ns ? start_ns : 0;
	model->end_ns = start_ns <= end_ns ? end_ns : 0;
}

static bool is_in_window(const struct model *model, const struct span *span, const void *data)
{
	(void)data;
	if (span->start_ns == span->end_ns)
		return span->start_ns >= model->start_ns && span->start_ns <= model->end_ns;
	return span->end_ns > model->start_ns && span->start_ns < model->end_ns;
}

static int64_t resolve_bound(const struct model *model, int64_t bound_ns)
{
	if (bound_ns > sub_saturating(model->end_ns, model->start_ns) &&
	    bound_ns >= model->start_ns)
		return bound_ns;
	return add_saturating(model->start_ns, bound_ns);
}

static int narrow_window(struct model *model, const struct selection *selection,
			 struct error *error)
{
	int64_t start_ns = model->start_ns, end_ns = model->end_ns;

	if (selection->from_ns != UNKNOWN)
		start_ns = max_i64(start_ns, resolve_bound(model, selection->from_ns));
	if (selection->to_ns != UNKNOWN)
		end_ns = min_i64(end_ns, resolve_bound(model, selection->to_ns));
	if (start_ns > end_ns)
		return error_set(
			error, "--from and --to leave nothing of this trace, which lasts %s",
			units_duration(sub_saturating(model->end_ns, model->start_ns)).text);
	model->start_ns = start_ns;
	model->end_ns = end_ns;
	model->narrowed = true;
	keep_spans(model, is_in_window, NULL);
	return 0;
}

int select_spans(struct model *model, const struct selection *selection, struct error *error)
{
	if (selection->raw)
		restore_recorded(model);
	if (clocks_align(model, &selection->offsets, error))
		return -1;
	if (selection->ignored_engines.count)
		ignore_engines(model, selection);
	/* Times and percentages stay those of the whole trace when it is narrowed to some work. */
	measure_extent(model);
	model->is_filtered = selection->processes.count || selection->match;
	if (selection->processes.count)
		keep_processes(model, selection);
	if (selection->match)
		keep_matches(model, selection->match);
	if (selection->from_ns == UNKNOWN && selection->to_ns == UNKNOWN)
		return 0;
	return narrow_window(model, selection, error);
}

static bool has_shown_phase(const struct model *model, const struct span *span, const void *data)
{
	(void)model;
	return !(*(const unsigned int *)data >> span->phase & 1);
}

static bool has_kept_work(const struct model *model, const struct span *span, const void *data)
{
	(void)model;
	return ((const bool *)data)[span->work];
}

static void keep_first_works(struct model *model, size_t count)
{
	bool *kept = xcalloc(model->works.count, sizeof(*kept));
	keyed_vec starts = { 0 };

	vec_for_each(span, &model->spans)
		if (span == model->spans.at || span->work != span[-1].work)
			keyed_add(&starts, span->start_ns, span->work);
	keyed_sort(&starts);
	for (size_t i = 0; i < min_size(count, starts.count); i++)
		kept[starts.at[i].index] = true;
	keep_spans(model, has_kept_work, kept);
	finding_count(model, FINDING_NOT_DRAWN,
		      (int64_t)(starts.count - min_size(count, starts.count)));
	vec_free(&starts);
	free(kept);
}

void select_drawn(struct model *model, unsigned int hidden_phases, size_t max_works)
{
	if (max_works)
		keep_first_works(model, max_works);
	if (hidden_phases)
		keep_spans(model, has_shown_phase, &hidden_phases);
}
