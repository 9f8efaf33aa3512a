/*
 * What is known: the store that every input format lands in. Builders fill it, store_seal() ends
 * that, and from then on it is only read, through views (store/view.h).
 *
 * Things refer to each other by array index, or NONE. Time is in nanoseconds.
 */
#pragma once

#include "base/error.h"
#include "store/arguments.h"
#include "store/bounds.h"
#include "store/edges.h"
#include "store/findings.h"
#include "store/index.h"
#include "store/spans.h"
#include "store/table.h"
#include "store/tracks.h"

struct point {
	int64_t time_ns;
	double value; /* holds until the next point; NAN starts a gap */
};

/* A quantity over time, such as a frequency. */
struct series {
	uint32_t source;
	name_t name;
	name_t unit;
	VEC(struct point) points; /* in time order */
};

/* From the first point to the last. @series has some. */
static inline struct extent series_extent(const struct series *series)
{
	return (struct extent){ series->points.at[0].time_ns, vec_last(&series->points)->time_ns };
}

/* A labelled moment on a track. */
struct mark {
	int64_t time_ns;
	uint32_t track;
	name_t label;
	enum finding_kind finding;
	uint32_t source;
};

/* A stretch in which nothing is known of a source's engines, because events were lost. */
struct blind_spot {
	int64_t start_ns;
	int64_t end_ns;
	uint32_t source;
};

/* Totals that an input gives without the spans behind them. */
struct total {
	uint32_t source;
	name_t name;
	enum work_kind kind;
	int64_t count;
	int64_t total_ns;   /* or UNKNOWN */
	int64_t max_ns;	    /* or UNKNOWN */
	bool is_of_library; /* its calls are not the API's, so no spans stand for them */
};

/* One iteration of a process's main loop. */
struct step {
	struct extent extent;
	int64_t number;
	uint32_t process;
	uint32_t work; /* the range that marks it, or NONE */
};

/* It is a "step" if the program marked it, and a "cycle" if it is a period of its submissions. */
static inline const char *step_noun(const struct step *step)
{
	return step->work == NONE ? "cycle" : "step";
}

struct step_list {
	const struct step *at;
	size_t count;
};

struct view;

/* Draws a conclusion that needs all the inputs. */
typedef void store_pass_fn(struct store *store);

/* Adds tables and findings to a view. */
typedef void analysis_fn(struct view *view);

/* State that a builder leaves in the store for its analysis. */
struct annex_kind {
	size_t size;
	void (*release)(void *state);
};

struct annex {
	const struct annex_kind *kind;
	void *state;
};

struct store {
	struct names names;
	VEC(struct source) sources;
	VEC(struct process) processes;
	VEC(struct track) tracks;
	VEC(uint32_t) engines; /* those of the tracks, in the order in which they are shown */
	struct map identities; /* for store_process() and store_track() */
	VEC(struct work) works;
	VEC(struct span) spans;	       /* grouped by work, in the order of the works */
	VEC(struct recorded) recorded; /* of the spans that differ from it */
	VEC(struct edge) edges;	   /* once sealed, in the order of the works that they lead to */
	VEC(struct bounds) bounds; /* of some works, in their order */
	VEC(struct argument) arguments;
	VEC(struct argument_key) argument_keys;
	struct map argument_key_index;
	VEC(struct series) series;
	VEC(struct mark) marks;
	VEC(struct blind_spot) blind_spots;
	VEC(struct total) totals;
	VEC(struct step) steps; /* by process, then in time order; a process's do not overlap */
	struct index index;	/* once sealed */
	struct findings findings;
	table_vec tables; /* that builders made; each view starts with a copy */
	/* For store_seal() to run: first of all; and once the times are final and indexed. */
	VEC(store_pass_fn *) passes;
	store_pass_fn *last_pass;
	VEC(analysis_fn *) analyses;
	VEC(struct annex) annexes;
	/* Adds what a builder holds back in case the next input continues it; or NULL. */
	store_pass_fn *conclude;
	unsigned int threads; /* that a pass may use; 0 is 1 */
	bool has_unrelated_clocks;
};

void store_init(struct store *store);
void store_free(struct store *store);

static inline name_t store_name(struct store *store, const char *string)
{
	return names_add(&store->names, text_of(string));
}

static inline const char *store_string(const struct store *store, name_t name)
{
	return names_string(&store->names, name);
}

/* Has store->conclude run, once. That comes before any other builder works, and before sealing. */
void store_conclude(struct store *store);

/* Each of these appends to one of the store's arrays, and returns the new index. */
uint32_t store_add_source(struct store *store, const char *path, const char *format,
			  enum clock clock);
uint32_t store_add_series(struct store *store, uint32_t source, name_t name, const char *unit);

/* Appends a work of the newest source, with no id. The address holds until the next is added. */
static inline struct work *store_add_work(struct store *store, enum work_kind kind, name_t name,
					  uint32_t track, uint32_t engine)
{
	struct work *work = vec_push(&store->works);

	*work = (struct work){ .kind = kind,
			       .name = name,
			       .source = store->sources.count - 1,
			       .track = track,
			       .engine = engine,
			       .thread = NONE,
			       .arguments = NONE };
	return work;
}

/* Appends a measured span to the newest work. The address holds until the next span is added. */
static inline struct span *store_add_span(struct store *store, enum phase phase, int64_t start_ns,
					  int64_t end_ns)
{
	struct span *span = vec_push(&store->spans);

	*span = (struct span){ .start_ns = start_ns,
			       .end_ns = end_ns,
			       .work = store->works.count - 1,
			       .engine = vec_last(&store->works)->engine,
			       .phase = phase };
	return span;
}

/* Appends a mark of the newest source. */
static inline void store_add_mark(struct store *store, uint32_t track, int64_t time_ns,
				  name_t label, enum finding_kind finding)
{
	*vec_push(&store->marks) =
		(struct mark){ time_ns, track, label, finding, store->sources.count - 1 };
}

/* Notes that the work @to could not go on before @from. Does nothing if either is NONE. */
static inline void store_add_edge(struct store *store, enum edge_kind kind, uint32_t from,
				  uint32_t to, enum quality quality)
{
	if (from != NONE && to != NONE)
		*vec_push(&store->edges) = (struct edge){ from, to, kind, quality };
}

/* All the spans of @work, in a sealed store. */
static inline struct span_list store_spans_of(const struct store *store, uint32_t work)
{
	const uint32_t *first = &store->index.first_spans[work];

	if (first[1] == first[0])
		return (struct span_list){ NULL, 0 };
	return (struct span_list){ store->spans.at + first[0], first[1] - first[0] };
}

/* The span in place @at of @timeline, for a loop. The spans lie far apart, so it fetches ahead. */
static inline const struct span *timeline_span(const struct store *store,
					       struct span_order timeline, size_t at)
{
	__builtin_prefetch(
		&store->spans.at[timeline.at[min_size(at + FETCH_AHEAD, timeline.count - 1)]]);
	return &store->spans.at[timeline.at[at]];
}

/* The edges that lead to @work, in a sealed store. */
static inline struct edge_list store_edges_into(const struct store *store, uint32_t work)
{
	const uint32_t *first = &store->index.first_edges[work];

	return (struct edge_list){ first[1] > first[0] ? store->edges.at + first[0] : NULL,
				   first[1] - first[0] };
}

/* Where the first edge of @kind into @work comes from, or NONE. @work may be NONE too. */
static inline uint32_t store_origin_of(const struct store *store, uint32_t work,
				       enum edge_kind kind)
{
	struct edge_list edges =
		work == NONE ? (struct edge_list){ 0 } : store_edges_into(store, work);

	vec_for_each(edge, &edges)
		if (edge->kind == kind)
			return edge->from;
	return NONE;
}

struct step_list store_steps_of(const struct store *store, uint32_t process);

/* The step of @process that @time_ns is in, or NULL. */
const struct step *store_step_at(const struct store *store, uint32_t process, int64_t time_ns);

static inline uint32_t work_process(const struct store *store, uint32_t work)
{
	return store->tracks.at[store->works.at[work].track].process;
}

/* For arrays by process: work whose process is not known counts as that of one more. */
static inline size_t store_process_slot(const struct store *store, uint32_t process)
{
	return min_size(process, store->processes.count);
}

static inline const struct track *span_track(const struct store *store, const struct span *span)
{
	return &store->tracks.at[store->works.at[span->work].track];
}

/* The work that @span is listed and selected under: its own, or for a wait, what it was for. */
static inline uint32_t span_subject(const struct store *store, const struct span *span)
{
	uint32_t awaited =
		span->phase == PHASE_WAIT ? store_origin_of(store, span->work, EDGE_WAIT) : NONE;

	return awaited == NONE ? span->work : awaited;
}

static inline const struct source *span_source(const struct store *store, const struct span *span)
{
	return &store->sources.at[store->works.at[span->work].source];
}

/* The engine in place @number of store.engines. */
static inline const struct track *store_engine_at(const struct store *store, size_t number)
{
	return &store->tracks.at[store->engines.at[number]];
}

static inline name_t track_process_name(const struct store *store, const struct track *track)
{
	return track->process == NONE ? 0 : store->processes.at[track->process].name;
}

/* Whose @track is: its process's name or, if that is unknown, its own. */
static inline name_t track_owner_name(const struct store *store, const struct track *track)
{
	return track_process_name(store, track) ? track_process_name(store, track)
						: track_title(track);
}

/* Like view_table(), for a builder. */
#define store_table(store, kind) tables_get(&(store)->tables, SUMMARY_KIND(kind))

/* The state of @kind. It is added, zeroed, on first use; its address never changes. */
void *store_annex(struct store *store, const struct annex_kind *kind);

/* The state of @kind, or NULL if no builder left any. */
const void *store_find_annex(const struct store *store, const struct annex_kind *kind);

/* Has @analysis run on every view that is summarised: once, however often it is asked for. */
void store_request_analysis(struct store *store, analysis_fn *analysis);
