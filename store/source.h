/* Where the store's contents came from, and what each source is able to tell. */
#pragma once

#include "base/names.h"
#include "store/extent.h"

enum clock {
	CLOCK_KIND_NONE,   /* no clock, or one that only this source has */
	CLOCK_KIND_KERNEL, /* since boot: perf, ftrace, CLOCK_MONOTONIC */
	CLOCK_KIND_RAW,	   /* CLOCK_MONOTONIC_RAW */
	CLOCK_KIND_EPOCH,  /* UTC, since 1970 */
	CLOCK_KIND_LOCAL,  /* wall-clock time in an unknown zone, read as if it were UTC */
	CLOCK_KIND_COUNT,
};

/* Shared code asks for these, and never for the name of a format. */
struct capabilities {
	bool shows_submissions; /* when each piece of work was submitted */
	bool shows_every_call;	/* in order, with the result as the detail unless it is success */
	bool has_exclusive_engines; /* they are the hardware's, and run one request at a time */
	bool has_continuous_series; /* they cover all the time that was recorded, busy or not */
	bool may_be_no_gpu;	    /* its device is, or could be, a CPU or another accelerator */
	bool estimates_busy_time;   /* it does not record when some of the work started */
};

/* The records of one format in one input. */
struct source {
	name_t path;
	name_t format;
	name_t variant; /* for people: what wrote it, such as "execlists, Linux 5.4 or later" */
	enum clock clock;
	/*
	 * Which clock: the first source on it. Sources with the same kind of clock are taken to
	 * share it. A builder that knows better sets this to the source's own index, before any
	 * lookup.
	 */
	uint32_t timebase;
	struct capabilities capabilities;
	bool untimed; /* its times only keep the records in order */
	/* The time during which the tool was recording, if the input shows it; else empty. */
	struct extent recorded;
	int64_t shift_ns;  /* what was added to its times to place it beside the other sources */
	int64_t offset_ns; /* the part of that which the user asked for */
};

/* The part of @source's shift that only places it beside sources on unrelated clocks. */
static inline int64_t source_placement_ns(const struct source *source)
{
	return sub_saturating(source->shift_ns, source->offset_ns);
}
