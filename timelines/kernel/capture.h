/*
 * What a kernel trace says about its requests, and what the passes in passes.h conclude from it.
 *
 * Events may arrive out of order. So a request keeps only the time of each thing that happened to
 * it, and what must be replayed in order is kept as moments, which are sorted first.
 */
#pragma once

#include "base/sort.h"
#include "base/units.h"
#include "timelines/engine_class.h"
#include "timelines/kernel/event.h"

/* The time of something that the capture does not hold. It is later than any real time. */
#define NEVER INT64_MAX
/* How long the work that was in flight when a capture began is taken to last. */
#define BACKLOG_NS (20 * NS_PER_MS)

/* Stands for any of several engines, which may run its requests at the same time. */
#define VIRTUAL_INSTANCE 0xfffe

/* What can happen to a request, in i915's words. Other drivers' events are put in these terms. */
enum request_event {
	REQUEST_QUEUE,
	REQUEST_ADD,
	REQUEST_SUBMIT,
	REQUEST_SUBMIT_PROBE,
	REQUEST_EXECUTE,
	REQUEST_IN,
	REQUEST_OUT,
	REQUEST_RETIRE,
	REQUEST_WAIT_BEGIN,
	REQUEST_WAIT_END,
	REQUEST_MENTION, /* tells only that it exists */
	REQUEST_NOTIFY,
	REQUEST_FENCE_INIT,
	REQUEST_FENCE_LISTEN,
	REQUEST_FENCE_SIGNAL,
	REQUEST_FENCE_WAIT_BEGIN,
	REQUEST_FENCE_WAIT_END,
	REQUEST_EVENT_COUNT,
};

struct request_events {
	uint32_t bits;
};

_Static_assert(REQUEST_EVENT_COUNT <= 32, "each kind of event needs a bit");

/* A time during which one context held an engine. */
struct residency {
	int64_t start_ns;
	int64_t end_ns;
	int64_t in_ns;	      /* when it was put in a port */
	int64_t displaced_ns; /* when the driver decided to take it off, if it did not complete */
	int64_t resumes_ns;   /* when the context's next turn starts, or NEVER */
	uint32_t last;	      /* the last request that it could have run */
	uint32_t engine;
	bool completed;	 /* all up to that request finished */
	bool start_lost; /* no event marks the start */
	enum {
		END_RECORDED,
		END_GUESSED,
		END_LOST,    /* the end is only a bound */
		END_CAPTURE, /* it was still running when the capture ended */
	} end;
};

/* An in, out or notify on an engine, or the beginning or end of a wait. */
struct moment {
	int64_t time_ns;
	uint32_t subject; /* the request; for a notify, the global number */
	uint32_t value;	  /* the port; whether completed, NONE if not said; the waiting task */
	enum request_event kind;
};

typedef VEC(struct moment) moment_vec;

struct engine_id {
	uint32_t device;
	uint32_t class;
	uint32_t instance;
	uint32_t gt;
	bool is_ring; /* the kernel printed a ring's number, which is in instance */
	bool is_xe;
};

struct kernel_engine {
	struct engine_id id;
	bool is_used; /* by a request */
	bool has_outs;
	bool lacks_ends; /* it has no outs, and some request's end or likely wait is unmarked */
	moment_vec ports;
	moment_vec notifies;
	int64_t unpaired_events;	   /* among those of its ports */
	VEC(struct residency) residencies; /* in time order, never overlapping */
	uint32_t store_index;
};

struct task {
	name_t name;
	uint32_t tid;	/* or NONE */
	uint32_t pid;	/* or NONE */
	uint32_t track; /* or NONE, until it needs one */
	bool uses_gpu;	/* it submitted a request, or waited for one */
};

/* A fence context: requests that run one after another, in the order of their seqnos. */
struct timeline {
	uint64_t id;
	uint32_t device;
	bool is_xe;
	uint32_t overtakes;  /* how often it finished before work that was runnable earlier */
	uint32_t guc_id;     /* xe */
	uint32_t engine;     /* xe: that of all its requests, or NONE until known */
	uint32_t same_id;    /* an earlier timeline with this id, on any device; or NONE */
	uint32_t owner;	     /* a task, or NONE */
	uint8_t owner_rank;  /* how good the evidence for the owner is */
	keyed_vec members;   /* its requests by order: their seqnos, carried on past the wraps */
	size_t cursor;	     /* among those: where the last search ended */
	int64_t added_order; /* of the request that was added last */
	int64_t added_ns;
	uint32_t first; /* its requests are sequence[first] and on */
	uint32_t count;
	uint32_t store_index;
};

/* How a start or an end is known, best first. */
enum slice_basis {
	BASIS_RECORDED,
	BASIS_AFTER_PREDECESSOR,
	BASIS_AFTER_ENGINE,
	BASIS_SHARED,
	BASIS_WOKEN,
	BASIS_LOST_EVENT,
	BASIS_HANDED_OVER,
	BASIS_RUNNABLE,
	BASIS_OVERTAKEN,
	BASIS_BETWEEN_BOUNDS,
	BASIS_BEHIND_UNSEEN,
	BASIS_BEFORE_CAPTURE,
	BASIS_AFTER_CAPTURE,
	BASIS_IN_HOLE, /* it is no evidence of running at all */
	BASIS_COUNT,
};

struct request {
	/* What its events say */
	int64_t add_ns;
	int64_t submit_ns;
	int64_t handed_ns;	/* first given to the hardware or the firmware */
	int64_t in_ns;		/* the first in */
	int64_t last_handed_ns; /* or 0 */
	int64_t unfinished_ns;	/* the last out that it left unfinished, or 0 */
	int64_t listen_ns;	/* its fence's enable_signal */
	int64_t signal_ns;	/* the fence's signal, or the notify of its global number */

	/* What the passes conclude */
	int64_t runnable_ns;	   /* at the earliest; NEVER if the capture ends before */
	int64_t runnable_by_ns;	   /* at the latest */
	int64_t earliest_start_ns; /* only on an engine that lacks ends, as is the next */
	int64_t context_holds_ns;  /* from then to its end, no other context was ahead of it */
	int64_t earliest_end_ns;
	int64_t bound_ns; /* it had finished by then */
	int64_t done_ns;  /* when it finished, if that is known or closely bounded */

	uint32_t timeline;
	uint32_t seqno;
	uint32_t engine;   /* physical if any event said so */
	uint32_t position; /* in the sequence */
	uint32_t global;
	uint32_t first_slice; /* or NONE */
	uint32_t last_slice;
	uint32_t first_wait;	    /* or NONE */
	uint32_t newest_dependency; /* or NONE */
	uint32_t submitter;	    /* the task that added it, or NONE */
	struct request_events seen;
	uint8_t end_basis;	  /* the enum slice_basis of done_ns */
	bool is_in_hole : 1;	  /* it was outstanding while events were lost */
	bool handed_again : 1;	  /* which follows a preemption */
	bool is_long_running : 1; /* nothing marks its end */
	bool finished : 1;	  /* its last slice is its end */
};

/* A time during which one request ran. */
struct slice {
	int64_t start_ns;
	int64_t end_ns;
	int64_t raw_start_ns;
	int64_t raw_end_ns;
	uint32_t save_ns; /* how long after its end the context left the engine */
	uint32_t engine;
	uint32_t next; /* of the same request, or NONE */
	enum slice_basis basis;
};

struct wait {
	int64_t start_ns; /* or NEVER */
	int64_t end_ns;	  /* or NEVER */
	uint32_t task;
	uint32_t next; /* on the same request, or NONE */
	enum request_event begun_by;
};

/* An event of a fence that is not, or not yet, known as a request. */
struct early_fence {
	int64_t time_ns;
	uint32_t context;
	uint32_t seqno;
	enum request_event kind;
};

struct dependency {
	uint32_t request; /* or NONE, if it is known only as a fence */
	uint32_t context;
	uint32_t seqno;
	enum {
		DEPENDENCY_DECLARED, /* the scheduler logged it */
		DEPENDENCY_LISTENED, /* the submitter listened to the fence */
		DEPENDENCY_RELEASED, /* the request was submitted right after the other ended */
	} basis;
	uint32_t next;	   /* of the same request, or NONE */
	int64_t signal_ns; /* of a fence that is no request; or NEVER */
};

/* A dma_fence_enable_signal. */
struct listener {
	uint32_t tid;
	uint32_t context;
	uint32_t seqno;
};

struct poller {
	struct extent retires; /* from the first time that it retired a request to the last */
	VEC(struct poller_sleep { int64_t time_ns; }) sleeps; /* when it left the CPU */
	size_t cursor; /* among those: where the last search ended */
	bool is_unordered;
};

struct capture {
	struct store *store;
	VEC(struct kernel_engine) engines;
	VEC(struct task) tasks;
	VEC(struct timeline) timelines;
	VEC(struct request) requests;
	moment_vec wait_moments;
	VEC(struct point) frequencies;
	VEC(struct blind_spot) holes; /* long silences in which events were lost, in time order */
	VEC(struct early_fence) early_fences;
	struct map engine_index;
	struct map task_index;
	struct map timeline_index; /* the newest with each id, cut to 32 bits as fences have it */
	struct map fence_owners;
	size_t unattributed_fences; /* among the early ones, those whose driver is unknown */
	VEC(struct dependency) dependencies;
	struct map foreign_dependencies; /* by a fence that is no request */
	VEC(struct listener) listeners;
	struct map first_listeners; /* by context: the first since its unadded request's init */
	struct poller poller;

	int64_t first_event_ns; /* of any kind, even unknown: the whole capture */
	int64_t last_event_ns;
	int64_t start_ns; /* of the events about requests */
	int64_t end_ns;
	struct request_events seen;
	bool has_i915;
	bool has_global_numbers; /* i915's events are from before Linux 5.2 */
	bool has_hw_ids;	 /* or from before 5.5 */
	bool has_migrations;	 /* some request has events on more than one engine */
	bool old_names;
	bool lacks_ends;       /* some engine does */
	bool lossy;	       /* events are known to be missing */
	bool in_for_last_only; /* execlists as from Linux 5.4 */

	uint32_t *sequence; /* the requests, by timeline and order */
	VEC(struct slice) slices;
	int64_t *slices_end_ns; /* by position: when the last slice ends, or 0 */
	VEC(struct wait) waits;
};

/*
 * xe gives a timeline an id of its own making, with the top bit set, until it learns the real one.
 */
static inline bool timeline_is_unnamed(const struct timeline *timeline)
{
	return timeline->is_xe && timeline->id >> 63;
}

static inline bool has_kind(struct request_events seen, enum request_event kind)
{
	return seen.bits >> kind & 1;
}

static inline void add_kind(struct request_events *seen, enum request_event kind)
{
	seen->bits |= 1U << kind;
}

static inline struct request *capture_request_at(const struct capture *capture, uint32_t position)
{
	return &capture->requests.at[capture->sequence[position]];
}

/* Prefetches any request at @position: neighbours in the sequence lie far apart in memory. */
static ALWAYS_INLINE void capture_prefetch(const struct capture *capture, uint32_t position)
{
	if (position < capture->requests.count)
		prefetch_object(capture_request_at(capture, position), sizeof(struct request));
}

/* The request before @request in its context, or NULL. */
static inline const struct request *request_predecessor(const struct capture *capture,
							const struct request *request)
{
	return request->position > capture->timelines.at[request->timeline].first
		       ? capture_request_at(capture, request->position - 1)
		       : NULL;
}

/* When the driver was first seen to take @request as runnable, or NEVER. */
static inline int64_t request_submitted_ns(const struct request *request)
{
	return min_i64(request->submit_ns, request->handed_ns);
}

/* From when on nothing but other work kept @request from running. */
static inline int64_t request_earliest_ns(const struct request *request)
{
	return request->handed_ns != NEVER ? max_i64(request->handed_ns, request->runnable_by_ns)
					   : request->runnable_by_ns;
}

/* Whether it is the bounds of @request, not its spans, that say how busy it kept its engine. */
static inline bool request_is_bounded(const struct capture *capture, const struct request *request)
{
	return capture->engines.at[request->engine].lacks_ends;
}

/* Whether the capture tells when requests became runnable. */
static inline bool capture_shows_submissions(const struct capture *capture)
{
	return has_kind(capture->seen, REQUEST_SUBMIT) ||
	       has_kind(capture->seen, REQUEST_SUBMIT_PROBE) ||
	       has_kind(capture->seen, REQUEST_EXECUTE) || has_kind(capture->seen, REQUEST_IN);
}

static inline uint64_t engine_key(struct engine_id id)
{
	return map_key(id.device, id.is_ring * 0x80000000 | id.is_xe * 0x40000000U |
					  (id.gt & 0x3fU) << 24 | (id.class & 0xffU) << 16 |
					  (id.instance & 0xffff));
}

uint32_t capture_add_engine(struct capture *capture, uint64_t key);

/* Each finds the thing, adds it if it is new, and returns its index. */
static inline uint32_t capture_engine(struct capture *capture, struct engine_id id)
{
	uint32_t index = map_get(&capture->engine_index, engine_key(id));

	return index != NONE ? index : capture_add_engine(capture, engine_key(id));
}

uint32_t capture_task(struct capture *capture, const struct kernel_task *task);
uint32_t capture_timeline(struct capture *capture, uint32_t device, uint64_t id);
uint32_t capture_request(struct capture *capture, uint32_t timeline, uint32_t seqno);

/* Starts a timeline that takes over the id of @previous. */
uint32_t capture_reuse_timeline(struct capture *capture, uint32_t previous);

/* Gives a timeline the id that it turns out to have. */
void capture_rename_timeline(struct capture *capture, uint32_t timeline, uint64_t id);

/* The request, if it is known; otherwise NONE. */
uint32_t capture_find_request(const struct capture *capture, uint32_t timeline, uint32_t seqno);

/* @seqno, carried on past the wraps that @timeline has seen. */
static inline int64_t timeline_order(const struct timeline *timeline, uint32_t seqno)
{
	int64_t newest = timeline->members.count ? vec_last(&timeline->members)->key : seqno;

	return newest + (int32_t)(seqno - (uint32_t)newest);
}

/* Fills in the sequence, once all events are in. */
void capture_order_requests(struct capture *capture);

/* Puts @moments in time order, keeping the order of the input on ties. */
void moments_sort(moment_vec *moments);

/*
 * By position: when the last slice of any earlier request of its timeline ends. The caller frees
 * it.
 */
int64_t *capture_predecessor_ends(const struct capture *capture);

void capture_add_slice(struct capture *capture, struct request *request, struct slice slice);
void capture_free(struct capture *capture);
