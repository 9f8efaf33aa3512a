/*
 * A loader log as it is collected, and the passes that turn it into the store.
 *
 * A log holds runs, one for each process. A run belongs to at most one test.
 */
#pragma once

#include "base/sort.h"
#include "timelines/calls/outcomes.h"
#include "timelines/loader/arguments.h"

#define MAX_PROCESSES 500000

enum call_flag {
	CALL_RETURNED = 1 << 0,
	CALL_FAILED = 1 << 1,	 /* any result but success, even "not ready" */
	CALL_NO_ENTRY = 1 << 2,	 /* only its result line is in the log */
	CALL_UNTIMED = 1 << 3,	 /* its start is that of the last line with a time, or UNKNOWN */
	CALL_AMBIGUOUS = 1 << 4, /* its result may be that of another thread's call */
	CALL_HUNG = 1 << 5,	 /* it never returned */
};

struct call {
	int64_t start_ns;
	int64_t end_ns; /* or UNKNOWN */
	name_t name;
	uint32_t thread;
	uint32_t arguments; /* in the argument cache, or NONE */
	uint32_t line;	    /* of its entry in the input, or else of its result */
	union {
		uint32_t below; /* while collecting: the open call of this name before it */
		uint32_t work;	/* once it is in the store; NONE if it is not counted */
	};
	uint8_t api;
	uint8_t style;
	uint8_t flags;
	int8_t zone_quarters; /* as in its prefix */
};

/* A result other than success. */
struct result {
	name_t name;
	uint32_t call;
	uint32_t caller; /* the call of Unified Runtime that it was made in, or NONE */
};

/* A call that succeeded in making, ending or using an object. */
struct use {
	uint32_t call;
	uint32_t position; /* how many calls had begun when it took effect */
};

/* The lines without a thread's id share one of these for each style. */
struct log_thread {
	uint64_t id;
	bool has_id;
	uint8_t style;
	uint32_t last_call;
	uint32_t track; /* or NONE */
};

/* What a log says about the objects of one kind. */
struct balance {
	bool in_table;
	int64_t table_leaks;
	name_t table_creator; /* if it was the only one used */
	int64_t alive;	      /* at the end, by the calls */
	name_t creator;	      /* of those; 0 if they differ */
};

/* An object that the handles show to be alive at the end. */
struct survivor {
	uint32_t span; /* of its life */
	uint32_t made; /* the call */
};

/* What a command's line shows to be set already, so that no advice asks for it. */
struct settings {
	bool prints_successes;
	bool dumps_all_input;
};

struct run {
	VEC(struct call) calls;	    /* in the order of their lines */
	VEC(struct result) results; /* in the order of their lines */
	VEC(struct use) uses;
	VEC(struct log_thread) threads;
	struct map thread_by_id;
	struct map open_calls; /* the newest, by thread and name */
	/* The open calls, among others, of the styles whose results may lack the call's name. */
	VEC(uint32_t) call_stacks[STYLE_COUNT];
	struct map kernel_names; /* by handle */
	VEC(struct survivor) survivors;
	bool has_heading; /* its latest line is a heading of sycl-trace's */
	uint32_t anonymous_threads[STYLE_COUNT];
	uint32_t lines[STYLE_COUNT];
	uint32_t line; /* its latest in the input */
	uint32_t entries[STYLE_COUNT];
	bool has_successes[STYLE_COUNT];
	struct balance balances[OBJECT_KIND_COUNT];

	uint32_t test; /* or NONE */
	uint32_t pid;  /* or NONE */
	name_t version;
	name_t abort;	   /* the message with which the program ended itself, outside a test */
	int64_t first_ns;  /* or UNKNOWN */
	int64_t latest_ns; /* likewise */
	int64_t open_contexts;
	uint32_t after_gap;	/* the first call with no lines omitted after it */
	uint32_t overlaps_to;	/* the last run that began while this one was writing */
	uint32_t damaged_lines; /* cut short, with more lines after them */
	struct settings settings;
	bool pid_is_rank;
	bool has_gap;
	bool has_table;
	bool has_unread_prefix;
	bool is_cut;	   /* its latest line stops short */
	bool is_torn_down; /* every context was destroyed, and nothing made since */
	bool is_replaced;  /* another process has its thread ids */
	bool is_quoted;	   /* by FileCheck */

	/* The passes fill in the rest. */
	uint32_t process;
	enum call_style style; /* the one whose Level Zero calls count */
	bool is_fragment;
	bool is_mixed;
	bool has_hung_call;
	int64_t end_ns;
	const struct result *first_failure; /* or NULL */
};

/* One run of lit. */
struct suite {
	uint32_t first_test;
	int64_t announced; /* how many tests it was to run, or UNKNOWN */
	int64_t passes;	   /* by its closing totals, or UNKNOWN */
	int64_t workers;
	bool is_finished;
};

struct test {
	name_t name;
	name_t status;
	name_t complaint;  /* FileCheck's first */
	name_t pattern;	   /* the line that it is about */
	name_t abort;	   /* the first message with which a program ended itself */
	name_t exit;	   /* lit's words on the command that failed */
	name_t exit_code;  /* lit's heading, which is all that an external shell leaves */
	name_t victim_of;  /* the test that lost the device */
	int64_t position;  /* in the order of completion, or 0 */
	int64_t attempts;  /* or 0 */
	bool is_announced; /* by lit; otherwise its name is a guess */
	bool is_listed;	   /* at the end of the run */
	bool has_output;
	bool has_failed_command;
	bool has_timed_out;
	bool exit_is_filechecks;
	bool mentions_lost_device;
	uint32_t suite;
	uint32_t first_run;
	uint32_t process_count;
	int64_t stop_line; /* of FileCheck's input; or 0 */
	uint32_t stop_run;
	uint32_t stop_call; /* how many of the run's calls came before */
};

#define REPEATED_QUOTE (-1)

/* One run of FileCheck, from its first message to the end of its dump. */
struct check {
	bool active;
	bool in_dump;
	bool gave_complaint; /* the test's */
	int64_t line;	     /* the latest of the input */
	int64_t quoting;     /* the line whose events are arriving, REPEATED_QUOTE, or 0 */
	int64_t noted_line;  /* where the first note points, until that line has passed; or 0 */
	bool has_note;
	bool wants_pattern;
	bool has_error_mark;
	VEC(struct loader_event) quotes;
	struct map quoted_lines;
	keyed_vec order;
	size_t next; /* in order */
};

struct log {
	struct store *store;
	struct argument_cache argument_cache;
	uint32_t source;
	uint32_t lines_before; /* in the chunks before the one whose events are arriving */

	VEC(struct run) runs;
	struct map run_by_pid;
	struct map run_by_thread;
	uint32_t first_open;	/* runs before it ended with their command */
	uint32_t current;	/* the run of the latest line, if it is open */
	uint64_t columns;	/* the hash of the latest job and step that gh named, or 0 */
	uint32_t first_of_step; /* the runs before it are from earlier steps */

	/* Where lit has got to. */
	name_t test_hint;
	name_t abort;	    /* the latest outside a test */
	name_t list_status; /* of the tests in the closing list that is being read */
	VEC(struct suite) suites;
	VEC(struct test) tests;
	struct check check;
	struct map test_by_name;
	uint32_t indexed_tests;	  /* how many are in that map */
	struct settings settings; /* of the current RUN line */
	bool in_suite;
	bool in_test;
	bool awaits_exception_text;

	bool is_timed;
	bool has_clock_stamps; /* which were taken off, but may have been the loader's times */
	uint8_t fraction_digits;
	enum clock clock;
	int64_t day_ns; /* added to times that have no date */
	int64_t time_of_day_ns;

	/* The balance table's group so far. */
	name_t group_creator;
	uint32_t group_creators;
	bool group_closed;

	name_t latest_library;
	VEC(struct finding) notes; /* findings, held back in case there is no trace */
};

static inline bool call_is_counted(const struct call *call)
{
	return call->work != NONE;
}

static inline const struct arguments *call_arguments(const struct log *log, const struct call *call)
{
	static const struct arguments none = { .list = NONE };

	return call->arguments == NONE ? &none : &log->argument_cache.lists.at[call->arguments];
}

static inline bool run_uses_style(const struct run *run, enum call_style style)
{
	return style == run->style || style == STYLE_UR;
}

/* Whether a call of @style that returns has a line to say so. */
static inline bool run_logs_successes(const struct run *run, enum call_style style)
{
	return run->has_successes[style] || style == STYLE_UR || style == STYLE_SYCL_TRACE;
}

/* Whether the log shows all of the run, so that what is alive at the end has leaked. */
static inline bool run_shows_leaks(const struct run *run)
{
	return !run->is_fragment && !run->is_mixed && (run->has_table || run->is_torn_down);
}

static inline const char *run_name(const struct log *log, const struct run *run)
{
	return store_string(log->store, log->store->processes.at[run->process].name);
}

static inline name_t log_name(struct log *log, struct text text)
{
	return names_add(&log->store->names, text);
}

static inline void log_note(struct log *log, enum finding_kind kind, name_t statement)
{
	*vec_push(&log->notes) = (struct finding){ kind, statement, NONE, 1 };
}

/* runs.c: which process a line belongs to. */
struct run *runs_find(struct log *log, const struct loader_event *event);
struct run *runs_current(struct log *log);
/* The same, but NULL rather than a new run. */
struct run *runs_open(struct log *log);
/* What follows is another command's output. */
void runs_close(struct log *log);
/* Lines of the current run were omitted here. */
void runs_mark_gap(struct log *log);
void runs_free(struct log *log);

/* collect.c: takes an event from the program, and pairs results with their entries. */
void log_collect(struct log *log, const struct loader_event *event, uint32_t line);
/* The call of Unified Runtime that @call is inside, if neither has returned; or NONE. */
uint32_t call_find_caller(struct run *run, const struct call *call);

/* lit.c: follows lit's tests and commands. */
void lit_add(struct log *log, const struct loader_event *event);
void lit_add_last_words(struct log *log, const struct loader_event *event);
/* The current test. If an excerpt lacks the line that announces it, it is taken to have failed. */
struct test *lit_failing_test(struct log *log);
bool test_has_failed(const struct log *log, const struct test *test);
bool test_has_passed(const struct log *log, const struct test *test);
bool test_owns_output(const struct log *log, const struct test *test);
/* A test's @name without its suite. */
struct text test_path(struct text name);

struct run_list {
	const struct run *at;
	size_t count;
};

struct run_list test_runs(const struct log *log, const struct test *test);

/* complaints.c. How the command that failed ended, or 0; and that with the other messages. */
name_t complaint_exit(struct log *log, const struct test *test);
name_t complaint_whole(struct log *log, const struct test *test);
void complaints_find_victims(struct log *log);

/* filecheck.c: follows FileCheck's quoting, and passes on each line of the program once. */
void check_add(struct log *log, const struct loader_event *event);
void check_add_program_line(struct log *log, const struct loader_event *event);
void check_end(struct log *log);
void check_free(struct check *check);

/* calls.c: gives the run's threads their timelines. */
void calls_place(struct log *log, struct run *run);
/* The span of @call, for the newest work. */
struct span *calls_add_span(struct store *store, const struct call *call, enum phase phase);

/* objects.c: follows handles. Returns whether that told which objects were alive at the end. */
bool objects_place(struct log *log, struct run *run);

/* advice.c */
void advise_on_times(struct log *log, const struct run *run, int64_t untimed_calls);
void advise_on_fragment(struct log *log, const struct run *run);

/* runtime_edges.c */
void runtime_edges_add(struct log *log, const struct run *run);

/* leaks.c */
void leaks_report(struct log *log, struct run *run, bool by_handle);

/* tests.c */
void tests_report(struct log *log);
