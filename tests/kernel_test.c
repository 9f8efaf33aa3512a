/* Small i915 traces, and the timelines that are expected from them. */
#include "tests/kernel_support.h"

static const struct scenario {
	const char *identity;
	const char *steps;
	enum phase phase;
	const char *expected;
	const char *finding; /* that it must have, if any */
} scenarios[] = {
#define COALESCED \
	"0 add 7/1; 1 submit 7/1; 2 in 7/1 port=0; 10 add 7/2; 11 submit 7/2; 12 in 7/2 port=0;"
	/* A coalesced request starts when its predecessor is signalled. */
	{ BEFORE_5_4, COALESCED "100 signal 7/1; 250 signal 7/2; 255 out 7/2 completed?=1",
	  PHASE_EXECUTE, "7/1 2-100 measured; 7/2 100-250 split", "split-requests" },
	{ BEFORE_5_4, COALESCED "100 signal 7/1; 250 signal 7/2; 255 out 7/2 completed?=1",
	  PHASE_CTXSAVE, "7/2 250-255 measured" },
	/* Waiting behind its predecessor is not being runnable. */
	{ BEFORE_5_4, COALESCED "100 signal 7/1; 255 out 7/2 completed?=1", PHASE_READY,
	  "7/1 1-2 measured" },
	/*
	 * With no completion inside it, the run is shared. So it is when signals come in one burst.
	 */
	{ BEFORE_5_4, COALESCED "202 out 7/2 completed?=1", PHASE_EXECUTE,
	  "7/1 2-102 estimated; 7/2 102-202 estimated", "shared-runs" },
	{ BEFORE_5_4, COALESCED "202 signal 7/1; 202 signal 7/2; 205 out 7/2 completed?=1",
	  PHASE_EXECUTE, "7/1 2-102 estimated; 7/2 102-202 estimated" },
	/* No share starts before its request was handed over. */
	{ BEFORE_5_4, "0 in 7/1 port=0; 180 in 7/2 port=0; 200 out 7/2 completed?=1", PHASE_EXECUTE,
	  "7/1 0-180 estimated; 7/2 180-200 estimated" },
	/* A waiter's waking ends a request that nothing else does. */
	{ BEFORE_5_4, COALESCED "20 wait_begin 7/1; 50 wait_end 7/1; 202 out 7/2 completed?=1",
	  PHASE_EXECUTE, "7/1 2-50 estimated; 7/2 50-202 split", "ended-by-wait" },
	/* Port 1 starts when port 0 leaves. */
	{ BEFORE_5_4,
	  "0 in 7/1 port=0; 5 in 8/1 port=1; 100 out 7/1 completed?=1; 160 out 8/1 completed?=1",
	  PHASE_EXECUTE, "7/1 0-100 measured; 8/1 100-160 split" },
	/* Preemption cancels port 1 too, which never ran. */
	{ BEFORE_5_4,
	  "0 in 7/1 port=0; 5 in 8/1 port=1; 100 out 7/1 completed?=0; 109 out 8/1 completed?=0;"
	  "110 in 9/1 port=0; 110 in 7/1 port=1; 150 out 9/1 completed?=1; 151 in 8/1 port=1;"
	  "200 out 7/1 completed?=1; 260 out 8/1 completed?=1",
	  PHASE_EXECUTE,
	  "7/1 0-100 measured; 7/1 150-200 split; 8/1 200-260 split; 9/1 110-150 measured" },
	/* A request that is not handed over again after a preemption had finished. */
	{ BEFORE_5_4,
	  "0 in 7/1 port=0; 1 in 7/2 port=0; 100 out 7/2 completed?=0; 101 in 7/2 port=0; 150 out "
	  "7/2 completed?=1",
	  PHASE_EXECUTE, "7/1 0-50 estimated; 7/2 50-100 estimated; 7/2 101-150 measured" },
	/* Since 5.4 an unfinished out may be only a rewrite of the ports. */
	{ SINCE_5_4,
	  "0 in 7/2 port=0; 30 in 7/4 port=0; 32 out 7/2 completed?=0; 80 signal 7/2; 150 out 7/4 "
	  "completed?=1",
	  PHASE_EXECUTE, "7/2 0-80 measured; 7/4 80-150 split" },
	/* A timeslice ends when the hardware acknowledges, with port 1 logged first. */
	{ SINCE_5_4,
	  "0 in 7/2 port=0; 100 in 7/2 port=1; 100 in 8/2 port=0; 140 out 7/2 completed?=0;"
	  "200 out 8/2 completed?=1; 300 out 7/2 completed?=1",
	  PHASE_EXECUTE, "7/2 0-140 measured; 7/2 200-300 split; 8/2 140-200 split" },
	/* Linux 5.10 takes back a write that it skips. */
	{ SINCE_5_4,
	  "0 in 7/2 port=0; 0 in 8/2 port=1; 50 in 7/2 port=0; 50 in 8/2 port=1; 51 out 8/2 "
	  "completed?=0;"
	  "51 out 7/2 completed?=0; 200 out 7/2 completed?=1; 300 out 8/2 completed?=1",
	  PHASE_EXECUTE, "7/2 0-200 measured; 8/2 200-300 split" },
	/* The GuC has no out. A request that is overtaken keeps the time around the other. */
	{ SINCE_5_4, "0 in 7/2 port=0; 10 in 8/2 port=0; 100 signal 7/2; 150 signal 8/2",
	  PHASE_EXECUTE, "7/2 0-100 estimated; 8/2 100-150 split", "inferred-starts" },
	{ SINCE_5_4, "0 in 7/2 port=0; 400 in 8/2 port=0; 450 signal 8/2; 900 signal 7/2",
	  PHASE_EXECUTE, "7/2 0-400 estimated; 7/2 450-900 estimated; 8/2 400-450 estimated" },
	/*
	 * A retire, a signal that comes with it, and a signal that nobody listened for are only
	 * bounds.
	 */
	{ SINCE_5_4, "0 add 7/2; 9000 retire 7/2; 9000 signal 7/2", PHASE_PENDING,
	  "7/2 0-9000 estimated", "pending-requests" },
	{ SINCE_5_4, "0 add 7/2; 1 add 8/2; 2 listen 8/2; 90 signal 8/2; 9000 signal 7/2",
	  PHASE_EXECUTE, "8/2 1-90 estimated" },
	/* A request that finished unseen long before does not stretch the next one's run. */
	{ SINCE_5_4, "0 add 7/2; 9000 add 7/4; 9100 signal 7/4", PHASE_EXECUTE,
	  "7/4 9000-9100 estimated" },
	/* The capture begins and ends in the middle of requests. */
	{ BEFORE_5_4, "0 add 8/1; 1 in 8/1 port=1; 50 out 7/9 completed?=1; 90 add 9/1",
	  PHASE_EXECUTE, "8/1 50-90 incomplete; 7/9 0-50 incomplete", "incomplete-requests" },
	/* A lost out does not make the idle time after it busy. */
	{ BEFORE_5_4,
	  "0 add 7/1; 1 in 7/1 port=0; 8000 add 8/1; 8001 in 8/1 port=0; 8100 out 8/1 completed?=1",
	  PHASE_EXECUTE, "8/1 8001-8100 measured", "unpaired-port-events" },
	{ BEFORE_5_4,
	  "0 in 7/1 port=0; 70 signal 7/1; 8001 in 8/1 port=0; 8100 out 8/1 completed?=1",
	  PHASE_EXECUTE, "7/1 0-70 measured; 8/1 8001-8100 measured" },
	{ SINCE_5_4, "0 add 7/4294967294; 1 add 7/0; 50 signal 7/4294967294; 80 signal 7/0",
	  PHASE_EXECUTE, "7/4294967294 0-50 estimated; 7/0 50-80 estimated", "seqno-wrapped" },
	{ SINCE_5_4, "0 add 7/2; 50 signal 7/2; 900 add 7/2; 980 signal 7/2", PHASE_EXECUTE,
	  "7/2 0-50 estimated; 7/2 900-980 estimated", "context-reused" },
	{ BEFORE_5_4, "100 out 7/1 completed?=1; 2 in 7/1 port=0; 0 add 7/1", PHASE_EXECUTE,
	  "7/1 2-100 measured", "out-of-order" },
	/* It is reused too if a request that is long over is submitted. */
	{ SINCE_5_4,
	  "0 in 7/2 port=0; 50 out 7/2 completed?=1; 60 retire 7/2; 9000 in 7/2 port=0; 9070 out "
	  "7/2 completed?=1",
	  PHASE_EXECUTE, "7/2 0-50 measured; 7/2 9000-9070 measured", "context-reused" },
	/* The kernel's own requests have no add. They begin with their fence, or are not placed. */
	{ SINCE_5_4,
	  "0 add 7/2; 100 signal 7/2; 400000 !dma_fence:dma_fence_init: driver=i915 "
	  "timeline=[i915] context=3 seqno=2;"
	  "400020 signal 3/2; 400100 retire 3/2; 900020 signal 3/4; 900100 retire 3/4",
	  PHASE_EXECUTE, "7/2 0-100 estimated; 3/2 400000-400020 estimated",
	  "incomplete-requests" },
	/* The silence around lost events is not busy time. */
	{ BEFORE_5_4, "0 in 7/4 port=0; 5 !PERF_RECORD_LOST lost 300; 900000 out 7/58 completed?=1",
	  PHASE_EXECUTE, "", "hidden-by-loss" },
	/* Two GPUs run at once. */
	{ "engine=0:0", "0 add 7/2 dev=0; 0 add 8/2 dev=1; 90 signal 7/2; 95 signal 8/2",
	  PHASE_EXECUTE, "7/2 0-90 estimated; 8/2 0-95 estimated" },
	/* A dma_fence wait around an i915 wait is one wait. */
	{ SINCE_5_4,
	  "0 add 7/2; 5 !dma_fence:dma_fence_wait_start: driver=i915 timeline=x context=7 seqno=2;"
	  "6 wait_begin 7/2; 60 wait_end 7/2;"
	  "61 !dma_fence:dma_fence_wait_end: driver=i915 timeline=x context=7 seqno=2",
	  PHASE_WAIT, "7/2 5-61 measured" },
	/* A notify goes by the global number, which a stock kernel shows only later. */
	{ "dev=0, ring=0",
	  "0 add 7/1 global=0; 70 !intel_engine_notify: dev=0, ring=0, seqno=55, waiters=1; 9000 "
	  "retire 7/1 global=55",
	  PHASE_EXECUTE, "7/1 0-70 estimated" },
};

START_TEST(a_scenario_gives_its_timeline)
{
	const struct scenario *scenario = &scenarios[_i];
	struct store store = kernel_store(scenario->identity, scenario->steps, NULL);

	assert_spans(&store, scenario->phase, scenario->expected);
	ck_assert(!scenario->finding || finding_total(&store, scenario->finding) > 0);
	store_free(&store);
}
END_TEST

START_TEST(raw_shows_what_was_recorded)
{
	struct options options = default_options();
	struct store store;

	options.seal.raw = options.read.raw = true;
	store = kernel_store(BEFORE_5_4, COALESCED "100 signal 7/1; 255 out 7/2 completed?=1",
			     &options);
	assert_spans(&store, PHASE_EXECUTE, "7/1 2-100 measured; 7/2 12-255 measured");
	assert_spans(&store, PHASE_READY, "7/1 1-2 measured; 7/2 11-12 measured");
	store_free(&store);
}
END_TEST

static const struct {
	const char *line;
	const char *engine;
} engine_names[] = {
	{ "i915_gem_request_add: dev=0, ring=4, ctx=1, seqno=1", "vecs0" },
	{ "i915_request_add: dev=0, hw_id=3, ring=4, ctx=1, seqno=1", "vcs2" },
	{ "i915_request_add: dev=0, engine=4:1, guc_id=9, ctx=1, seqno=2, tail=0", "ccs1" },
	{ "i915_request_add: dev=0, engine=2:65534, ctx=1, seqno=2", "vcs-virtual" },
	{ "i915_request_add: dev=0, engine=2:254, ctx=1, seqno=2", "vcs-virtual" },
	{ "i915_request_add:  dev=0 ctx=57 class=1 instance=0 seqno=12 tail=0", "bcs0" },
};

START_TEST(engines_are_named)
{
	char *trace = xasprintf("  demo-1 [000] 1.000000: %s\n", engine_names[_i].line);
	struct store store = store_from(text_of(trace), NULL);

	ck_assert_str_eq(store_string(&store, store_engine_at(&store, 0)->name),
			 engine_names[_i].engine);
	store_free(&store);
	free(trace);
}
END_TEST

static const struct {
	const char *prefix;
	const char *process;
	int64_t pid;
	int64_t time_ns;
} prefixes[] = {
	{ "  gvt workload 0    77 [001]    12.000005:   i915:", "gvt workload 0", 77, 12000005000 },
	{ "  gvt workload 0    77    12.000005123: i915:", "gvt workload 0", 77, 12000005123 },
	{ "render 70/77  [001] 12.5: i915:", "render", 70, 12500000000 },
	{ "          game-2 [001]    12.000005: i915:", "game-2", UNKNOWN, 12000005000 },
	{ "    12.000005: i915:", "", UNKNOWN, 12000005000 },
	{ "    game    77 [001] K        12.000005:        1 i915:", "game", 77, 12000005000 },
	{ "    game    77   1    12.000005: i915:", "game", 77, 12000005000 },
	{ "           :4242  4242 [001] 12.000005: i915:", "", 4242, 12000005000 },
	{ "   1.5: x: [2] y    77 [001] 12.000005: i915:", "1.5: x: [2] y", 77, 12000005000 },
	{ "#hash    77 [001] 12.000005: i915:", "#hash", 77, 12000005000 },
	{ "    a-b c-77    [001]    12.000005: (+20)  ", "a-b c", 77, 12000005000 },
	{ "     game-77      1d.s1.    12.000005: ", "game", 77, 12000005000 },
	{ "     game-77      (     70) [001] ...1.    12.000005: ", "game", 70, 12000005000 },
	{ "     game-77      (-------) [001] d.h1    12.000005: ", "game", 77, 12000005000 },
	{ "gpu:            game-77    [001] .....    12.000005: ", "game", 77, 12000005000 },
	{ "    <...>-77    [001]    12.000005: ", "", 77, 12000005000 },
	{ "     game-77    [001] ..... 912345: ", "game", 77, 912345 },
	{ "    game-77        1d.s1.   1234us+: ", "game", 77, 1234000 },
	{ "    game-77        1.....   1234us : ", "game", 77, 1234000 },
};

START_TEST(a_prefix_gives_its_task_and_time)
{
	char *trace = xasprintf("%si915_request_add: dev=0, engine=0:0, ctx=5, seqno=2\n",
				prefixes[_i].prefix);
	struct store store = store_from(text_of(trace), NULL);

	ck_assert_str_eq(store_string(&store, track_process_name(
						      &store, span_track(&store, store.spans.at))),
			 prefixes[_i].process);
	ck_assert_int_eq(store.processes.count ? store.processes.at[0].pid : UNKNOWN,
			 prefixes[_i].pid);
	ck_assert_int_eq(store.spans.at->start_ns, prefixes[_i].time_ns);
	store_free(&store);
	free(trace);
}
END_TEST

START_TEST(a_fence_names_the_owner)
{
	struct store store = kernel_store(SINCE_5_4,
					  "0 !dma_fence:dma_fence_init: driver=i915 timeline=a "
					  "context=9[77]/1 context=7 seqno=2; 1 add 7/2",
					  NULL);

	ck_assert_str_eq(store_string(&store, store.processes.at[0].name), "a context=9");
	ck_assert_int_eq(store.processes.at[0].pid, 77);
	store_free(&store);
}
END_TEST

#define PADDED(event, fields)                                                            \
	"demo 1 [0] 100.000000:                                i915:i915_request_" event \
	": dev=0, engine=0:0, hw_id=12345, " fields "\n"

/* Both the names and the fields agree in all the bytes by which the parser looks them up. */
START_TEST(lines_that_start_alike_keep_what_differs)
{
	static const char lines[] = PADDED("add", "ctx=5, seqno=1") PADDED("add", "ctx=5, seqno=2")
		PADDED("add", "ctx=51, seqno=1") PADDED("added", "ctx=5, seqno=3")
			PADDED("add", "ctx=5, seqno=4") PADDED("add", "ctx=5, seqnos=5");
	struct store store = store_from(text_of(lines), NULL);

	assert_spans(
		&store, PHASE_PENDING,
		"5/1 0-0 incomplete; 5/2 0-0 incomplete; 51/1 0-0 incomplete; 5/4 0-0 incomplete");
	ck_assert_int_eq(finding_total(&store, "unreadable-records"), 1);
	store_free(&store);
}
END_TEST

START_TEST(a_key_of_any_bytes_is_only_unknown)
{
	for (int byte = 1; byte <= UINT8_MAX; byte++) {
		char key[9] = { 0 };
		const char *filled = memset(key, byte, _i);
		char *line = xasprintf(
			"demo 1 [0] 100.0: xe:xe_hw_fence_create: ctx=0x5, seqno=1, %s=1\n"
			"demo 1 [0] 100.0: i915:i915_request_add: ctx=5, seqno=1, %s=1\n",
			filled, filled);
		struct store store = store_from(text_of(line), NULL);

		ck_assert_int_eq(store.works.at[0].id, 1);
		store_free(&store);
		free(line);
	}
}
END_TEST

#define ADD(time, seqno) \
	"demo 1 [0] " time ": i915:i915_request_add: dev=0, engine=0:0, ctx=5, seqno=" seqno

START_TEST(losses_are_counted)
{
	struct store store =
		store_from(TEXT("# entries-in-buffer/entries-written: 50/150   #P:8\nCPU:0 [20 "
				"EVENTS DROPPED]\n"
				"CPU:1 [LOST 30 EVENTS]\nCPU:1 [LOST EVENTS]\ndemo 1 [0] 1.0: "
				"PERF_RECORD_LOST lost 7\n"
				"Processed 11 events and lost 1 chunks!\n" ADD("1.0", "2")),
			   NULL);

	ck_assert_int_eq(finding_total(&store, "lost-events"), 159);
	store_free(&store);
}
END_TEST

START_TEST(cut_lines_do_not_become_requests)
{
	struct store store = store_from(
		TEXT("1.5: i915:i915_request_add: dev=0, engine=0:0, ctx=5, seqno=120\n" ADD(
			"901.6", "122\n") ADD("901.7", "12")),
		NULL);

	ck_assert_uint_eq(store.works.count, 1);
	ck_assert_int_eq(store.spans.at->start_ns, 901600000000);
	ck_assert_int_eq(finding_total(&store, "cut-input"), 1);
	ck_assert_int_eq(finding_total(&store, "unreadable-records"), 1);
	store_free(&store);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_scenario_gives_its_timeline, 0, ARRAY_SIZE(scenarios));
	tcase_add_test(tests, raw_shows_what_was_recorded);
	tcase_add_loop_test(tests, engines_are_named, 0, ARRAY_SIZE(engine_names));
	tcase_add_loop_test(tests, a_prefix_gives_its_task_and_time, 0, ARRAY_SIZE(prefixes));
	tcase_add_test(tests, a_fence_names_the_owner);
	tcase_add_test(tests, lines_that_start_alike_keep_what_differs);
	tcase_add_loop_test(tests, a_key_of_any_bytes_is_only_unknown, 7, 9);
	tcase_add_test(tests, losses_are_counted);
	tcase_add_test(tests, cut_lines_do_not_become_requests);
}
