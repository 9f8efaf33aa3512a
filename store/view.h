/*
 * A window and a selection over a sealed store, and the figures that were taken from them.
 * Analyses read a view and add tables to it; writers show it. A store can have any number.
 *
 * Selecting changes what is shown, not what is true: @spans are what the user asked for, and
 * whatever explains them is looked up in @store.
 */
#pragma once

#include "store/route.h"
#include "store/store.h"

/* When an engine was certainly busy, and when it may have been. Each is disjoint and in order. */
struct busy_outline {
	extent_vec certain;
	extent_vec possible;
};

struct view {
	const struct store *store;
	struct names *names; /* the store's. Tables and findings add to it, which changes no fact */

	int64_t origin_ns;    /* the start of the whole trace, from which times in tables count */
	struct extent window; /* the stretch that is reported on. Spans may reach outside it */
	struct extent worked; /* from the first span of the store to its last */
	bool narrowed;	      /* the user chose the window */
	bool is_filtered;     /* some of the work on an engine may have been left out */
	struct span_list spans;
	VEC(struct span) own_spans; /* what @spans points into, unless it is all of the store's */
	/* Each of these is NULL if nothing is left out. */
	bool *ignored_engines; /* by number */
	bool *selected_works;  /* whatever the window */
	bool *selected_processes;
	bool *counted_works;
	bool *matching_names;

	VEC(struct route) routes; /* of each display, and then of the whole run */
	table_vec tables;
	struct findings findings;
	int64_t busy_ns; /* how long any engine was executing; UNKNOWN if the input cannot tell */
	int64_t busy_min_ns; /* what the evidence allows; both UNKNOWN if there is none */
	int64_t busy_max_ns;
	struct busy_outline *busy_outlines; /* by engine number, for the page to draw; or NULL */
	bool busy_is_estimate;
};

/* A view of all of @store, with a copy of its findings and no tables yet. */
void view_init(struct view *view, struct store *store);
void view_free(struct view *view);

static inline name_t view_name(const struct view *view, const char *string)
{
	return names_add(view->names, text_of(string));
}

static inline const char *view_string(const struct view *view, name_t name)
{
	return names_string(view->names, name);
}

/*
 * The table of @kind. It is added, empty, on first use; its address never changes. Where the kind
 * is a variable, call tables_get(), and wrap each of its values in SUMMARY_KIND().
 */
#define view_table(view, kind) tables_get(&(view)->tables, SUMMARY_KIND(kind))

/* Whether the selection has @work, in the window or not. */
static inline bool view_selects_work(const struct view *view, uint32_t work)
{
	return !view->selected_works || view->selected_works[work];
}

/* Whether the selection has @process. NONE is left out as soon as any process is. */
static inline bool view_selects_process(const struct view *view, uint32_t process)
{
	return !view->selected_processes || (process != NONE && view->selected_processes[process]);
}

/* By work: whether it has a span in @view. The caller frees it. */
bool *view_works_shown(const struct view *view);

/* Whether @work belongs in counts and statistics: it is selected, and it ran in the window. */
static inline bool view_counts_work(const struct view *view, uint32_t work)
{
	return !view->counted_works || view->counted_works[work];
}

/* All the spans of a work, given those that are in the view. */
static inline struct span_list view_whole_work(const struct view *view, struct span_list shown)
{
	return view->counted_works ? store_spans_of(view->store, shown.at->work) : shown;
}

/*
 * Whether @view has something that is no work: called @name, of @process (or NONE), and at @time_ns
 * on the clock of @source (or UNKNOWN).
 */
bool view_selects(const struct view *view, uint32_t source, uint32_t process, name_t name,
		  int64_t time_ns);

/* The part of the window that lies on @axis, which is a track's or a process's. */
static inline struct extent view_window_on(const struct view *view, struct extent axis)
{
	return (struct extent){
		clamp_i64(axis.start_ns, view->window.start_ns, view->window.end_ns),
		clamp_i64(axis.end_ns, view->window.start_ns, view->window.end_ns)
	};
}

/* Whether @span ended in the window. */
static inline bool view_has_end_of(const struct view *view, const struct span *span)
{
	return span->end_ns >= view->window.start_ns && span->end_ns <= view->window.end_ns;
}

/* How much of @span is in the window. */
static inline int64_t view_visible_ns(const struct view *view, const struct span *span)
{
	return extent_length_ns(extent_overlap(span_extent(span), view->window));
}

static inline bool view_ignores_engine(const struct view *view, const struct track *engine)
{
	return view->ignored_engines && view->ignored_engines[engine->number];
}

/* Whether @engine is reported on even with no spans: it had some outside the window. */
static inline bool view_keeps_engine(const struct view *view, const struct track *engine)
{
	return view->narrowed && !view->is_filtered && !view_ignores_engine(view, engine);
}

/* The steps of @process that lie mostly in the window. */
struct step_list view_steps_of(const struct view *view, uint32_t process);

/* The length of the window; UNKNOWN if no source has times. */
int64_t view_duration_ns(const struct view *view);
