#include "store/select.h"

#include "base/sort.h"
#include "base/units.h"

typedef bool span_test_fn(const struct store *store, const struct span *span, const void *data);

static void keep_spans(struct store *store, span_test_fn *keep, const void *data)
{
	size_t kept = 0;

	vec_for_each(span, &store->spans)
		if (keep(store, span, data))
			store->spans.at[kept++] = *span;
	store->spans.count = kept;
}

static void restore_recorded(struct store *store)
{
	vec_for_each(span, &store->spans) {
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

static bool is_on_kept_engine(const struct store *store, const struct span *span, const void *data)
{
	(void)data;
	return span->engine == NONE || !store->engines.at[span->engine].is_ignored;
}

/* A bare class, such as "2", also names the class's first engine, "2:0". */
static bool engine_is_called(const struct store *store, const struct engine *engine,
			     const char *name)
{
	struct text ring = names_text(&store->names, engine->ring);

	return !strcmp(store_string(store, engine->name), name) ||
	       (*name && text_skip(&ring, text_of(name)) &&
		(!ring.length || text_equal(ring, TEXT(":0"))));
}

static void ignore_engines(struct store *store, const struct selection *selection)
{
	vec_for_each(name, &selection->ignored_engines) {
		bool found = false;

		vec_for_each(engine, &store->engines)
			if (engine_is_called(store, engine, *name))
				found = engine->is_ignored = true;
		finding_state(store, FINDING_UNMATCHED_OPTION, !found, NONE,
			      "There is no engine \"%s\" to ignore.", *name);
	}
	keep_spans(store, is_on_kept_engine, NULL);
}

static bool has_kept_process(const struct store *store, const struct span *span, const void *data)
{
	uint32_t process = span_context(store, span)->process;

	return process != NONE && ((const bool *)data)[process];
}

static bool process_is_called(const struct store *store, const struct process *process,
			      const char *name)
{
	uint64_t pid;

	return !strcmp(store_string(store, process->name), name) ||
	       (*name && !*scan_decimal(name, &pid) && (int64_t)pid == process->pid);
}

static void keep_processes(struct store *store, const struct selection *selection)
{
	bool *kept = xcalloc(store->processes.count, sizeof(*kept));

	vec_for_each(name, &selection->processes) {
		bool found = false;

		vec_for_each(process, &store->processes)
			if (process_is_called(store, process, *name))
				found = kept[process - store->processes.at] = true;
		finding_state(store, FINDING_UNMATCHED_OPTION, !found, NONE,
			      "There is no process \"%s\".", *name);
	}
	keep_spans(store, has_kept_process, kept);
	free(kept);
}

/* A kernel request has no name, so it goes by those of its process, context and engine. */
static bool has_matching_name(const struct store *store, const struct span *span, const void *data)
{
	const struct work *work = &store->works.at[span->work];
	const struct context *context = span_context(store, span);
	const bool *matches = data;

	if (work->name)
		return matches[work->name];
	return matches[context_process_name(store, context)] || matches[context->id] ||
	       (work->engine != NONE && matches[store->engines.at[work->engine].name]);
}

static void keep_matches(struct store *store, const struct match *match)
{
	bool *matches = match_names(match, &store->names);
	size_t totals = 0;

	keep_spans(store, has_matching_name, matches);
	vec_for_each(total, &store->totals)
		if (matches[total->name])
			store->totals.at[totals++] = *total;
	store->totals.count = totals;
	finding_state(store, FINDING_UNMATCHED_OPTION, !store->spans.count && !totals, NONE,
		      "Nothing matches --match.");
	free(matches);
}

/*
 * Counters may run on long before and after the work, so they count only if there is nothing else.
 */
static void measure_extent(struct store *store)
{
	int64_t start_ns = INT64_MAX, end_ns = INT64_MIN;
	bool all_continuous = true;

	vec_for_each(source, &store->sources)
		all_continuous &= source->is_continuous;
	vec_for_each(span, &store->spans) {
		start_ns = min_i64(start_ns, span->start_ns);
		end_ns = max_i64(end_ns, span->end_ns);
	}
	vec_for_each(series, &store->series) {
		if ((store->spans.count && !all_continuous) || !series->points.count)
			continue;
		start_ns = min_i64(start_ns, series->points.at[0].time_ns);
		end_ns = max_i64(end_ns, vec_last(&series->points)->time_ns);
	}
	store->start_ns = start_ns <= end_ns ? start_ns : 0;
	store->end_ns = start_ns <= end_ns ? end_ns : 0;
}

static bool is_in_window(const struct store *store, const struct span *span, const void *data)
{
	(void)data;
	if (span->start_ns == span->end_ns)
		return span->start_ns >= store->start_ns && span->start_ns <= store->end_ns;
	return span->end_ns > store->start_ns && span->start_ns < store->end_ns;
}

static int64_t resolve_bound(const struct store *store, int64_t bound_ns)
{
	if (bound_ns > sub_saturating(store->end_ns, store->start_ns) &&
	    bound_ns >= store->start_ns)
		return bound_ns;
	return add_saturating(store->start_ns, bound_ns);
}

static int narrow_window(struct store *store, const struct selection *selection,
			 struct error *error)
{
	int64_t start_ns = store->start_ns, end_ns = store->end_ns;

	if (selection->from_ns != UNKNOWN)
		start_ns = max_i64(start_ns, resolve_bound(store, selection->from_ns));
	if (selection->to_ns != UNKNOWN)
		end_ns = min_i64(end_ns, resolve_bound(store, selection->to_ns));
	if (start_ns > end_ns)
		return error_set(
			error, "--from and --to leave nothing of this trace, which lasts %s",
			units_duration(sub_saturating(store->end_ns, store->start_ns)).text);
	store->start_ns = start_ns;
	store->end_ns = end_ns;
	store->narrowed = true;
	keep_spans(store, is_in_window, NULL);
	return 0;
}

int select_spans(struct store *store, const struct selection *selection, struct error *error)
{
	if (selection->raw)
		restore_recorded(store);
	if (clocks_align(store, &selection->offsets, error))
		return -1;
	if (selection->ignored_engines.count)
		ignore_engines(store, selection);
	/* Times and percentages stay those of the whole trace when it is narrowed to some work. */
	measure_extent(store);
	store->is_filtered = selection->processes.count || selection->match;
	if (selection->processes.count)
		keep_processes(store, selection);
	if (selection->match)
		keep_matches(store, selection->match);
	if (selection->from_ns == UNKNOWN && selection->to_ns == UNKNOWN)
		return 0;
	return narrow_window(store, selection, error);
}

static bool has_shown_phase(const struct store *store, const struct span *span, const void *data)
{
	(void)store;
	return !(*(const unsigned int *)data >> span->phase & 1);
}

static bool has_kept_work(const struct store *store, const struct span *span, const void *data)
{
	(void)store;
	return ((const bool *)data)[span->work];
}

static void keep_first_works(struct store *store, size_t count)
{
	bool *kept = xcalloc(store->works.count, sizeof(*kept));
	keyed_vec starts = { 0 };

	vec_for_each(span, &store->spans)
		if (span == store->spans.at || span->work != span[-1].work)
			keyed_add(&starts, span->start_ns, span->work);
	keyed_sort(&starts);
	for (size_t i = 0; i < min_size(count, starts.count); i++)
		kept[starts.at[i].index] = true;
	keep_spans(store, has_kept_work, kept);
	finding_count(store, FINDING_NOT_DRAWN,
		      (int64_t)(starts.count - min_size(count, starts.count)));
	vec_free(&starts);
	free(kept);
}

void select_drawn(struct store *store, unsigned int hidden_phases, size_t max_works)
{
	if (max_works)
		keep_first_works(store, max_works);
	if (hidden_phases)
		keep_spans(store, has_shown_phase, &hidden_phases);
}
