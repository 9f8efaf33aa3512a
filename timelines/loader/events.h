/* What the lines of a Level Zero loader log say, and the lines of lit and FileCheck around it. */
#pragma once

#include "base/units.h"
#include "timelines/builder.h"
#include "timelines/loader/api.h"

/* The comments name the members that each kind fills in. */
enum loader_event_kind {
	/* From the program. These have a prefix. */
	LOADER_ENTRY,	     /* name, hash, api */
	LOADER_SUCCESS,	     /* the same, and arguments */
	LOADER_FAILURE,	     /* the same, and detail: the result, which may be any but success */
	LOADER_ARGUMENTS,    /* arguments: of the newest open call, from a line of their own */
	LOADER_HEADING,	     /* sycl-trace's verbose heading */
	LOADER_HEADED_ENTRY, /* as LOADER_ENTRY, but only a call if it follows such a heading */
	LOADER_BROKEN,	     /* a line that stops too early to tell which of those it is */
	LOADER_VERSION,	     /* name */
	LOADER_LOAD_FAILED,  /* name: the library; detail: why */
	LOADER_NO_DRIVERS,
	LOADER_INNER_FAILURE, /* name: an expression in the runtime's source; detail: its result */
	LOADER_BALANCE,	      /* name: a creator, or empty; size: its count; detail: a destroyer, or
				 empty; number: the LEAK figure */

	/* From the CI system. */
	CI_STEP,    /* a step begins */
	CI_COLUMNS, /* hash: of the job and step that the next lines are from, changed or not */
	CI_CLOCK,   /* a bare time of day was taken for Jenkins's; said once or more */

	/* From a program that ends itself. */
	PROGRAM_ABORT,		/* detail: its message */
	PROGRAM_EXCEPTION_TEXT, /* detail: the what() of the exception in that message */
	PROGRAM_LOST_DEVICE,	/* a line that is no call's says that the device is lost */

	/* From lit, about its run. */
	LIT_START, /* number: how many tests it will run; size: on how many workers */
	LIT_TEST,  /* name; detail: its status, or empty from the heading of a failure; number: its
		      place in the order of completion; size: how many attempts it took, or 0 */
	LIT_TEST_END, /* what follows belongs to no test */
	LIT_LIST,     /* detail: the label of a closing list, such as "Timed Out" */
	LIT_LISTED,   /* name: a test in that list */
	LIT_FINISH,
	LIT_PASSES, /* number: one of the closing totals that count passes */

	/* From lit, in a test's output. */
	LIT_OUTPUT,    /* a heading; detail: the test's exit code, if it gives one other than 0 */
	LIT_RUN_LINE,  /* as LIT_COMMAND */
	LIT_COMMAND,   /* name: the test that its path suggests, or empty; detail: the line */
	LIT_BOX_EDGE,  /* one command's output begins or ends */
	LIT_BOX_CUT,   /* it ends early */
	LIT_COMPLAINT, /* detail */
	LIT_TIMEOUT,   /* detail */

	/* From FileCheck. */
	CHECK_COMPLAINT,  /* name: the check file; number: the line in it; detail */
	CHECK_REMARK,	  /* a pattern matched */
	CHECK_PATTERN,	  /* detail: the line that either is about */
	CHECK_NOTE,	  /* number: a line of the input, whose events follow */
	CHECK_QUOTE_END,  /* they have ended */
	CHECK_DUMP_LINE,  /* number: a line of the input, whose events follow */
	CHECK_DUMP_ERROR, /* detail: why matching stopped at that line */
	CHECK_DUMP_GAP,
	CHECK_DUMP_END,
};

/* Who wrote a call's line. All but the last can tell of the same call, and the best comes first. */
enum call_style {
	STYLE_LOADER,	  /* the loader, with a prefix that is understood */
	STYLE_SYCL_TRACE, /* sycl-trace: "[L0] zeFoo(" */
	STYLE_ARROW,	  /* Unified Runtime's adapter: "ZE ---> zeFoo(...)" */
	STYLE_UNPREFIXED, /* apparently the loader, but with an unknown prefix or none */
	STYLE_UR,	  /* Unified Runtime's own API: "---> urFoo" */
	STYLE_COUNT,
};

#define SECONDS_PER_DAY 86400
#define NS_PER_QUARTER_HOUR (900 * NS_PER_S)

/* What the loader's pattern puts before a message. */
struct log_prefix {
	int64_t time_ns; /* or UNKNOWN */
	uint64_t thread;
	uint32_t pid;	   /* or NONE */
	uint8_t clock : 4; /* enum clock; with CLOCK_KIND_NONE, the time is from midnight */
	uint8_t fraction_digits : 4;
	int8_t zone_quarters; /* of an hour, by which @time_ns is ahead of UTC */
	bool has_thread : 1;
	bool pid_is_rank : 1; /* it is from a launcher's label */
	char level;	      /* its first letter, in lower case; or 0 */
};

#define NO_PREFIX ((struct log_prefix){ .time_ns = UNKNOWN, .pid = NONE })

struct loader_event {
	struct log_prefix prefix;
	struct text name; /* of a result, empty if its line does not name the call */
	struct text detail;
	union {
		uint64_t hash; /* of the name */
		int64_t number;
	};
	struct text arguments; /* from after the opening bracket */
	union {
		uint64_t arguments_hash;
		uint64_t size;
	};
	uint32_t line;	 /* from 1, in its chunk */
	uint8_t kind;	 /* enum loader_event_kind */
	uint8_t style;	 /* enum call_style */
	uint8_t api;	 /* the row in api_table */
	bool is_cut : 1; /* the line stops before its closing bracket */
	bool has_unread_prefix : 1;
};

extern const struct builder loader_builder;
