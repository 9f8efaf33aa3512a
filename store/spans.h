/*
 * What happened. A work is one request, command or call, and its spans are its phases. A span lies
 * on its work's track (whose it is) and, if it has one, on an engine (where it ran).
 */
#pragma once

#include "base/names.h"
#include "store/extent.h"

enum work_kind {
	WORK_REQUEST, /* kernel or hardware work, known by its context; it has no name */
	WORK_COMMAND, /* named device work; summarised in `commands` */
	WORK_CALL,    /* a host call; summarised in `calls` */
	WORK_OTHER,   /* shown, but in no statistics */
};

/* What a call or a command is for. Calls of all roles nest on their thread. */
enum role {
	ROLE_NONE, /* the source does not say: a call is to an API, and a command computes */
	/* Of calls. */
	ROLE_API,      /* to a runtime or a driver */
	ROLE_SYNC,     /* to an API, in order to wait for the device */
	ROLE_OPERATOR, /* a framework's, such as aten::mm */
	ROLE_RANGE,    /* marked by the program or a library: an annotation, an ITT task */
	ROLE_STEP,     /* a range around one iteration, whose number is KEY_STEP */
	ROLE_FRAME,    /* a Python function */
	ROLE_OVERHEAD, /* the tool's own time, which is WORK_OTHER */
	/* Of both. A collective has KEY_COLLECTIVE, at each level of the calls that make it. */
	ROLE_COMMUNICATION,
	/* Of commands. */
	ROLE_COMPUTE,
	ROLE_COPY,
	ROLE_FILL,
	ROLE_BARRIER, /* or another command that only orders the others */
	ROLE_COUNT,
};

extern const char *const role_names[ROLE_COUNT];

enum id_kind {
	ID_NONE,
	ID_NUMBER,
	ID_NAME, /* the id is a name_t */
};

struct work {
	uint64_t id;
	name_t name;
	name_t detail; /* a short note, such as a call's result */
	uint32_t source;
	uint32_t track;
	uint32_t engine;    /* the track that it counts for, or NONE */
	uint32_t thread;    /* the track that submitted it, where no call was recorded; or NONE */
	uint32_t arguments; /* the newest, or NONE */
	uint8_t kind;	    /* enum work_kind */
	uint8_t id_kind;    /* enum id_kind */
	uint8_t role;	    /* enum role */
};

/* Whether @work is a call to a runtime or a driver, rather than a range around such calls. */
static inline bool work_is_api_call(const struct work *work)
{
	return work->kind == WORK_CALL &&
	       (work->role == ROLE_NONE || work->role == ROLE_API || work->role == ROLE_SYNC);
}

/* Whether the command or request @work computes, rather than moves data or orders other work. */
static inline bool work_computes(const struct work *work)
{
	return work->role == ROLE_NONE || work->role == ROLE_COMPUTE;
}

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
	PHASE_RANGE,	/* a labelled stretch, such as a frame, that is no work of its own */
	/* A thread's states. A runnable one's reason is the process that had its CPU, if any. */
	PHASE_RUNNING,
	PHASE_RUNNABLE,
	PHASE_BLOCKED,
	PHASE_FRAME, /* from when a display showed the frame before, until it showed this one */
	PHASE_VBLANK,
	PHASE_COUNT,
};

/* The other phases tell of the machine that did the work: its threads' states and its displays. */
static inline bool phase_is_of_work(enum phase phase)
{
	return phase < PHASE_RUNNING;
}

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
	SPAN_RAW_START_UNSIGNED = 1 << 1,    /* its recorded start is a uint64_t of 2^63 or more */
	SPAN_RAW_DURATION_UNSIGNED = 1 << 2, /* likewise its recorded duration */
	SPAN_BOUNDED = 1 << 3,	       /* its work's bounds say how far from the truth it may be */
	SPAN_MAY_HOLD_OTHERS = 1 << 4, /* the engine was busy, but partly perhaps with other work */
	SPAN_UNINTERRUPTIBLE = 1 << 5, /* a blocked thread waits for the kernel, as for a disk */
	SPAN_EXCERPT = 1 << 6,	       /* its thread has only the states that led to a wake-up */
};

struct span {
	int64_t start_ns;
	int64_t end_ns; /* never before the start */
	uint32_t work;
	uint32_t engine; /* a track, or NONE */
	uint32_t note;	 /* its reason and what was recorded, through store/recorded.h */
	uint8_t phase;	 /* enum phase */
	uint8_t quality; /* enum quality */
	uint8_t finding; /* the enum finding_kind that leads to it */
	uint8_t flags;	 /* enum span_flag */
};

struct recorded {
	int64_t start_ns;
	int64_t duration_ns;
	name_t reason; /* why the span is not simply as recorded; for a wait, who waited */
} __attribute__((packed, aligned(4)));

/* Neighbouring spans of an array that someone else owns. */
struct span_list {
	const struct span *at;
	size_t count;
};

/* The spans of the work that @at belongs to, from @at on. Empty at the end of @all. */
static inline struct span_list spans_of_work_at(struct span_list all, const struct span *at)
{
	size_t left = at ? all.count - (size_t)(at - all.at) : 0, count = 0;

	while (count < left && at[count].work == at->work)
		count++;
	return (struct span_list){ at, count };
}

/* Declares the span_list @spans, and sets it to the spans of each work in the span_list @all. */
#define for_each_work(spans, all)                                                      \
	for (struct span_list(spans) = spans_of_work_at(all, (all).at); (spans).count; \
	     (spans) = spans_of_work_at(all, (spans).at + (spans).count))

static inline struct extent span_extent(const struct span *span)
{
	return (struct extent){ span->start_ns, span->end_ns };
}

static inline int64_t span_duration_ns(const struct span *span)
{
	return sub_saturating(span->end_ns, span->start_ns);
}
