/*
 * The store that every input format lands in, and that every writer reads.
 *
 * A work is one request, command or call. Its spans are its phases. Each span lies on the timeline
 * of its work's context (whose it is) and, if it has one, of its engine (where it ran).
 * Things refer to each other by array index, or NONE. Time is in nanoseconds.
 */
#pragma once

#include "base/error.h"
#include "store/findings.h"
#include "store/table.h"

/* How many engines and contexts one report may have, together. */
#define MAX_LANES 1000000

enum clock {
	CLOCK_KIND_NONE,   /* no clock, or one that only this source has */
	CLOCK_KIND_KERNEL, /* since boot: perf, ftrace, CLOCK_MONOTONIC */
	CLOCK_KIND_RAW,	   /* CLOCK_MONOTONIC_RAW */
	CLOCK_KIND_EPOCH,  /* UTC, since 1970 */
	CLOCK_KIND_LOCAL,  /* wall-clock time in an unknown zone, read as if it were UTC */
	CLOCK_KIND_COUNT,
};

/* The records of one format in one input. */
struct source {
	name_t path;
	name_t format;
	name_t variant; /* for people: what wrote it, such as "execlists, Linux 5.4 or later" */
	enum clock clock;
	bool is_continuous;   /* its series cover all the time that was recorded, busy or not */
	bool has_submissions; /* it shows when each piece of work was submitted */
	bool untimed;	      /* its times only keep the records in order */
	int64_t shift_ns;     /* what was added to its times to place it beside the other sources */
	int64_t offset_ns;    /* the part of that which the user asked for */
	int64_t start_ns; /* its part of the time axis, if it shares that with unrelated sources */
	int64_t end_ns;
};

struct engine {
	uint32_t source;
	name_t device;
	name_t name;
	name_t ring;	 /* as trace.pl names it; empty if it never did */
	bool is_ignored; /* at the user's wish */
};

struct process {
	name_t name;
	int64_t pid;  /* or UNKNOWN */
	int64_t rank; /* or UNKNOWN */
};

enum context_kind {
	CONTEXT_DEVICE, /* submits work to engines */
	CONTEXT_THREAD, /* makes host calls, which nest */
	CONTEXT_OBJECT, /* a runtime object, such as a command list */
};

struct context {
	uint32_t source;
	uint32_t process; /* or NONE */
	name_t id;	  /* as in the trace; it need not be unique */
	name_t label;	  /* the lane's title under its process, if the id is not enough */
	enum context_kind kind;
};

enum work_kind {
	WORK_REQUEST, /* kernel or hardware work, known by its context; it has no name */
	WORK_COMMAND, /* named device work; summarised in `commands` */
	WORK_CALL,    /* a host call; summarised in `calls` */
	WORK_OTHER,   /* shown, but in no statistics */
};

enum id_kind {
	ID_NONE,
	ID_NUMBER,
	ID_NAME, /* the id is a name_t */
};

struct work {
	uint64_t id;
	name_t name;
	name_t detail; /* anything else to show, such as a call's result */
	uint32_t context;
	uint32_t engine;    /* the one that it counts for, or NONE */
	uint32_t submitter; /* the call that submitted it, or NONE */
	uint32_t waiter;    /* the call that saw it complete, or NONE */
	uint8_t kind;	    /* enum work_kind */
	uint8_t id_kind;    /* enum id_kind */
};

enum phase {
	PHASE_QUEUED,	/* added, waiting for its dependencies */
	PHASE_READY,	/* runnable, waiting for the engine */
	PHASE_EXECUTE,	/* on the engine */
	PHASE_CTXSAVE,	/* from completion until the context left the engine */
	PHASE_PENDING,	/* outstanding, with no evidence of when it ran */
	PHASE_WAIT,	/* a thread was blocked on it */
	PHASE_CALL,	/* a host call */
	PHASE_APPEND,	/* a host call, repeated on the lane of the object that it added work to */
	PHASE_LIFETIME, /* a runtime object existed */
	PHASE_COUNT,
};

enum quality {
	QUALITY_MEASURED,   /* both bounds were recorded */
	QUALITY_SPLIT,	    /* its start was moved to the recorded end of the work ahead */
	QUALITY_ESTIMATED,  /* a bound is a best guess */
	QUALITY_RECOVERED,  /* a corrupt value was decoded to the true one */
	QUALITY_CLAMPED,    /* an impossible value was cut to a named bound */
	QUALITY_INCOMPLETE, /* the capture lacks its start or its end */
	QUALITY_COUNT,
};

extern const char *const phase_names[PHASE_COUNT];
extern const char *const quality_names[QUALITY_COUNT];

enum span_flag {
	SPAN_INSTANT = 1 << 0,		     /* its length is unknown, not zero */
	SPAN_RAW_START_UNSIGNED = 1 << 1,    /* raw_start_ns holds a uint64_t of 2^63 or more */
	SPAN_RAW_DURATION_UNSIGNED = 1 << 2, /* likewise raw_duration_ns */
};

struct span {
	int64_t start_ns;
	int64_t end_ns; /* never before the start */
	int64_t raw_start_ns;
	int64_t raw_duration_ns;
	uint32_t work;
	uint32_t engine; /* or NONE */
	name_t reason;	 /* why it is not simply as recorded; for a wait, who waited */
	uint8_t phase;	 /* enum phase */
	uint8_t quality; /* enum quality */
	uint8_t finding; /* the enum finding_kind that leads to it */
	uint8_t flags;	 /* enum span_flag */
};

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

/* A labelled moment on a context's timeline. */
struct mark {
	int64_t time_ns;
	uint32_t context;
	name_t label;
	enum finding_kind finding;
};

/* A stretch of which a source tells nothing: events were lost, or it was not recording. */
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
	int64_t total_ns;
	int64_t max_ns;
};

struct store;

/* Adds tables to the summary, from the spans that are left after filtering. */
typedef void analysis_fn(struct store *store);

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
	VEC(struct engine) engines; /* in the order in which they are shown */
	VEC(struct process) processes;
	VEC(struct context) contexts;
	VEC(struct work) works; /* one without spans has been filtered out */
	VEC(struct span) spans; /* grouped by work, in the order of the works */
	VEC(struct series) series;
	VEC(struct mark) marks;
	VEC(struct blind_spot) blind_spots; /* by source, then in time order */
	VEC(struct total) totals;
	VEC(struct finding) findings;
	struct map finding_index;
	VEC(struct table *) tables;
	VEC(analysis_fn *) analyses;
	VEC(struct annex) annexes;

	/* The stretch of time that is reported on. Spans may reach outside it. */
	int64_t start_ns;
	int64_t end_ns;
	bool has_unrelated_clocks;
	bool is_filtered; /* some of the work on an engine may have been left out */
	bool narrowed;	  /* the user chose the stretch */
	int64_t busy_ns;  /* how long any engine was executing; UNKNOWN if the input cannot tell */
	bool busy_is_estimate; /* some source does not record when work starts */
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

/* The stretch that is reported on, as far as @source can have a part in it. */
static inline int64_t store_start_ns(const struct store *store, uint32_t source)
{
	return clamp_i64(store->sources.at[source].start_ns, store->start_ns, store->end_ns);
}

static inline int64_t store_end_ns(const struct store *store, uint32_t source)
{
	return clamp_i64(store->sources.at[source].end_ns, store->start_ns, store->end_ns);
}

/* Whether @engine is reported on even with no spans: it had some outside the stretch chosen. */
static inline bool engine_is_kept(const struct store *store, const struct engine *engine)
{
	return store->narrowed && !store->is_filtered && !engine->is_ignored;
}

/* Each of these appends to one of the store's arrays, and returns the new index. */
uint32_t store_add_source(struct store *store, const char *path, const char *format,
			  enum clock clock);
uint32_t store_add_engine(struct store *store, struct engine engine);
uint32_t store_add_process(struct store *store, struct process process);
uint32_t store_add_context(struct store *store, struct context context);
uint32_t store_add_series(struct store *store, uint32_t source, name_t name, const char *unit);

/* Appends a work with no id and no links. The address holds until the next work is added. */
static inline struct work *store_add_work(struct store *store, enum work_kind kind, name_t name,
					  uint32_t context, uint32_t engine)
{
	struct work *work = vec_push(&store->works);

	*work = (struct work){ .kind = kind,
			       .name = name,
			       .context = context,
			       .engine = engine,
			       .submitter = NONE,
			       .waiter = NONE };
	return work;
}

/* Appends a measured span to the newest work. The address holds until the next span is added. */
static inline struct span *store_add_span(struct store *store, enum phase phase, int64_t start_ns,
					  int64_t end_ns)
{
	struct span *span = vec_push(&store->spans);

	*span = (struct span){ .start_ns = start_ns,
			       .end_ns = end_ns,
			       .raw_start_ns = start_ns,
			       .raw_duration_ns = sub_saturating(end_ns, start_ns),
			       .work = store->works.count - 1,
			       .engine = vec_last(&store->works)->engine,
			       .phase = phase };
	return span;
}

static inline int64_t span_duration_ns(const struct span *span)
{
	return sub_saturating(span->end_ns, span->start_ns);
}

/* The span's bounds as recorded, saturated to fit, with the end no earlier than the start. */
static inline int64_t span_raw_start_ns(const struct span *span)
{
	return span->flags & SPAN_RAW_START_UNSIGNED ? INT64_MAX : span->raw_start_ns;
}

static inline int64_t span_raw_end_ns(const struct span *span)
{
	if (span->flags & SPAN_RAW_DURATION_UNSIGNED)
		return INT64_MAX;
	return add_saturating(span_raw_start_ns(span), max_i64(span->raw_duration_ns, 0));
}

static inline const struct context *span_context(const struct store *store, const struct span *span)
{
	return &store->contexts.at[store->works.at[span->work].context];
}

static inline name_t context_process_name(const struct store *store, const struct context *context)
{
	return context->process == NONE ? 0 : store->processes.at[context->process].name;
}

/* The table of @kind. It is added, empty, on first use; its address never changes. */
struct table *store_table(struct store *store, const struct table_kind *kind);

/* The state of @kind. It is added, zeroed, on first use; its address never changes. */
void *store_annex(struct store *store, const struct annex_kind *kind);

/* Has @analysis run when the store is summarised: once, however often it is asked for. */
void store_request_analysis(struct store *store, analysis_fn *analysis);
