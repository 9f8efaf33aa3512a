#include "store/select.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/units.h"

typedef bool span_test_fn(const struct view *view, const struct span *span, const void *data);

/* The first call copies from the store, and later ones close up the copy. */
static void keep_spans(struct view *view, span_test_fn *keep, const void *data)
{
	view->own_spans.count = 0;
	vec_for_each(span, &view->spans)
		if (keep(view, span, data))
			*vec_push(&view->own_spans) = *span;
	view->spans = (struct span_list){ view->own_spans.at, view->own_spans.count };
}

static bool is_on_kept_engine(const struct view *view, const struct span *span, const void *data)
{
	(void)data;
	return span->engine == NONE || view->store->tracks.at[span->engine].kind != TRACK_ENGINE ||
	       !view_ignores_engine(view, &view->store->tracks.at[span->engine]);
}

/* A bare class, such as "2", also names the class's first engine, "2:0". */
static bool engine_is_called(const struct view *view, const struct track *engine, const char *name)
{
	struct text ring = names_text(view->names, engine->ring);

	return !strcmp(view_string(view, engine->name), name) ||
	       (*name && text_skip(&ring, text_of(name)) &&
		(!ring.length || text_equal(ring, TEXT(":0"))));
}

static void ignore_engines(struct view *view, const struct selection *selection)
{
	const struct store *store = view->store;

	view->ignored_engines = xcalloc(store->engines.count, sizeof(bool));
	vec_for_each(name, &selection->ignored_engines) {
		bool found = false;

		for (size_t i = 0; i < store->engines.count; i++)
			if (engine_is_called(view, store_engine_at(store, i), *name))
				found = view->ignored_engines[i] = true;
		view_state(view, FINDING_UNMATCHED_OPTION, !found, NONE,
			   "There is no engine \"%s\" to ignore.", *name);
	}
	keep_spans(view, is_on_kept_engine, NULL);
}

static bool has_kept_process(const struct view *view, const struct span *span, const void *data)
{
	const struct store *store = view->store;
	uint32_t process = work_process(store, span_subject(store, span));

	return process != NONE && ((const bool *)data)[process];
}

static bool process_is_called(const struct view *view, const struct process *process,
			      const char *name)
{
	uint64_t pid;

	return !strcmp(view_string(view, process->name), name) ||
	       (*name && !*scan_decimal(name, &pid) && (int64_t)pid == process->pid);
}

static void keep_processes(struct view *view, const struct selection *selection)
{
	const struct store *store = view->store;
	bool *kept = xcalloc(store->processes.count, sizeof(*kept));

	vec_for_each(name, &selection->processes) {
		bool found = false;

		vec_for_each(process, &store->processes)
			if (process_is_called(view, process, *name))
				found = kept[process - store->processes.at] = true;
		view_state(view, FINDING_UNMATCHED_OPTION, !found, NONE,
			   "There is no process \"%s\".", *name);
	}
	vec_for_each(rank, &selection->ranks) {
		bool found = false;

		vec_for_each(process, &store->processes)
			if (process->rank == *rank)
				found = kept[process - store->processes.at] = true;
		view_state(view, FINDING_UNMATCHED_OPTION, !found, NONE,
			   "There is no rank %" PRId64 ".", *rank);
	}
	keep_spans(view, has_kept_process, kept);
	view->selected_processes = kept;
}

/* A kernel request has no name, so it goes by those of its process, context and engine. */
static bool has_matching_name(const struct view *view, const struct span *span, const void *data)
{
	const struct store *store = view->store;
	const struct work *work = &store->works.at[span_subject(store, span)];
	const struct track *track = &store->tracks.at[work->track];
	const bool *matches = view->matching_names;

	(void)data;
	if (work->name)
		return matches[work->name];
	return matches[track_process_name(store, track)] || matches[track->name] ||
	       (work->engine != NONE && matches[store->tracks.at[work->engine].name]);
}

static void keep_matches(struct view *view, const struct match *match)
{
	bool found;

	view->matching_names = match_names(match, view->names);
	keep_spans(view, has_matching_name, NULL);
	found = view->spans.count;
	vec_for_each(total, &view->store->totals)
		found |= view->matching_names[total->name];
	view_state(view, FINDING_UNMATCHED_OPTION, !found, NONE, "Nothing matches --match.");
}

static bool is_in_window(const struct view *view, const struct span *span, const void *data)
{
	struct extent window = view->window;

	(void)data;
	if (span->start_ns == span->end_ns)
		return span->start_ns >= window.start_ns && span->start_ns <= window.end_ns;
	return span->end_ns > window.start_ns && span->start_ns < window.end_ns;
}

static int64_t resolve_bound(struct extent whole, int64_t bound_ns)
{
	if (bound_ns > extent_length_ns(whole) && bound_ns >= whole.start_ns)
		return bound_ns;
	return add_saturating(whole.start_ns, bound_ns);
}

static int narrow_window(struct view *view, const struct selection *selection, struct error *error)
{
	struct extent whole = view->window, wanted = ALL_TIME;

	if (selection->from_ns != UNKNOWN)
		wanted.start_ns = resolve_bound(whole, selection->from_ns);
	if (selection->to_ns != UNKNOWN)
		wanted.end_ns = resolve_bound(whole, selection->to_ns);
	view->window = extent_overlap(whole, wanted);
	if (extent_is_empty(view->window))
		return error_set(error,
				 "--from and --to leave nothing of this trace, which lasts %s",
				 units_duration(extent_length_ns(whole)).text);
	view->narrowed = true;
	keep_spans(view, is_in_window, NULL);
	return 0;
}

/* A work that only queued in the window, and ran outside it, is drawn but not counted. */
static void mark_counted_works(struct view *view)
{
	const struct store *store = view->store;
	bool *counted = view_works_shown(view);

	vec_for_each(span, &store->spans)
		if (span->phase == PHASE_EXECUTE)
			counted[span->work] = false;
	vec_for_each(span, &view->spans)
		counted[span->work] |= span->phase == PHASE_EXECUTE;
	view->counted_works = counted;
}

static bool keeps_row(const struct view *view, const struct table *table, const union cell *row)
{
	for (size_t i = 0; table->kind->follows_selection && i < table->kind->column_count; i++)
		if (table->kind->columns[i].type == COLUMN_WORK &&
		    (uint64_t)row[i].integer < view->store->works.count)
			return view_counts_work(view, (uint32_t)row[i].integer);
	return true;
}

static void copy_tables(struct view *view)
{
	vec_for_each(table, &view->store->tables) {
		struct table *copy = tables_get(&view->tables, (*table)->kind);

		for (size_t i = 0; i < table_row_count(*table); i++)
			if (keeps_row(view, *table, table_row(*table, i)))
				table_add_cells(copy, table_row(*table, i),
						copy->kind->column_count);
	}
}

int select_view(struct view *view, struct store *store, const struct selection *selection,
		struct error *error)
{
	bool by_process = selection->processes.count || selection->ranks.count;

	view_init(view, store);
	view->is_filtered = by_process || selection->match;
	if (selection->ignored_engines.count)
		ignore_engines(view, selection);
	if (by_process)
		keep_processes(view, selection);
	if (selection->match)
		keep_matches(view, selection->match);
	if (view->spans.count < store->spans.count)
		view->selected_works = view_works_shown(view);
	if ((selection->from_ns != UNKNOWN || selection->to_ns != UNKNOWN) &&
	    narrow_window(view, selection, error))
		return -1;
	if (view->spans.count < store->spans.count)
		mark_counted_works(view);
	copy_tables(view);
	return 0;
}

static bool has_shown_phase(const struct view *view, const struct span *span, const void *data)
{
	(void)view;
	return !(*(const unsigned int *)data >> span->phase & 1);
}

static bool has_kept_work(const struct view *view, const struct span *span, const void *data)
{
	return ((const bool *)data)[span_subject(view->store, span)];
}

static void keep_first_works(struct view *view, size_t count)
{
	bool *kept = xcalloc(view->store->works.count, sizeof(*kept));
	keyed_vec starts = { 0 };

	vec_for_each(span, &view->spans)
		if ((span == view->spans.at || span->work != span[-1].work) &&
		    span_subject(view->store, span) == span->work && phase_is_of_work(span->phase))
			keyed_add(&starts, span->start_ns, span->work);
	keyed_sort(&starts);
	for (size_t i = 0; i < min_size(count, starts.count); i++)
		kept[starts.at[i].index] = true;
	/* Threads and displays are drawn up to the first work that is not. */
	vec_for_each(span, &view->spans)
		if (!phase_is_of_work(span->phase))
			kept[span->work] =
				count >= starts.count || span->start_ns < starts.at[count].key;
	keep_spans(view, has_kept_work, kept);
	view_count(view, FINDING_NOT_DRAWN,
		   (int64_t)(starts.count - min_size(count, starts.count)));
	vec_free(&starts);
	free(kept);
}

void select_drawn(struct view *view, unsigned int hidden_phases, size_t max_works)
{
	size_t count;

	if (max_works)
		keep_first_works(view, max_works);
	count = view->spans.count;
	if (hidden_phases)
		keep_spans(view, has_shown_phase, &hidden_phases);
	view_state(view, FINDING_NOT_DRAWN, (int64_t)(count - view->spans.count), NONE,
		   "Spans were left out by --skip-box.");
}
