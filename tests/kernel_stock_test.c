/* Small traces of a stock i915, and the ends, dependencies and edges that are expected from them.
 */
#include <inttypes.h>

#include "base/units.h"
#include "tests/kernel_support.h"

#define ON_BCS " engine=1:0"
/* 8/2 is built, on rcs0, to wait for 7/2 on bcs0. */
#define DEPENDENT "0 add 7/2" ON_BCS "; 10 init 8/2; 11 listen 7/2; 12 add 8/2; 13 listen 8/2;"
/* Makes it a capture that records dma_fence_enable_signal, and ends at 9 ms. */
#define WITH_LISTENERS ";8000 add 9/2 engine=2:0; 8001 listen 9/2"

static const struct scenario {
	const char *steps;
	enum phase phase;
	const char *expected;
} scenarios[] = {
	/* A signal is the end if its listener came first, and not if it follows at once. */
	{ "0 add 7/2; 100 listen 7/2; 1000 signal 7/2", PHASE_EXECUTE, "7/2 0-1000 estimated" },
	{ "0 add 7/2; 998 listen 7/2; 1000 signal 7/2", PHASE_PENDING, "7/2 0-1000 estimated" },
	/* i915 traces a wait only for unfinished work, so then even that is the end. */
	{ "0 add 7/2; 996 wait_begin 7/2; 998 listen 7/2; 1000 signal 7/2; 1005 wait_end 7/2",
	  PHASE_EXECUTE, "7/2 0-1000 estimated" },
	/* A wait that begins after the signal is no listener, whether or not those are recorded. */
	{ "0 add 7/2; 900 signal 7/2; 2000 fence_wait_start 7/2; 2001 fence_wait_end "
	  "7/2" WITH_LISTENERS,
	  PHASE_EXECUTE, "" },
	{ "0 add 7/2; 900 signal 7/2; 902 fence_wait_start 7/2; 903 fence_wait_end 7/2",
	  PHASE_EXECUTE, "" },
	/* A late listener's signal may be held up. Its wait, or the work behind it, shows that. */
	{ "0 add 7/2; 900 listen 7/2; 902 fence_wait_start 7/2; 903 fence_wait_end 7/2; 990 signal "
	  "7/2",
	  PHASE_EXECUTE, "" },
	{ "0 add 7/2; 400 add 8/2; 401 listen 8/2; 800 signal 8/2; 5000 listen 7/2; 5070 signal "
	  "7/2;"
	  "6000 add 8/4",
	  PHASE_EXECUTE, "8/2 400-800 estimated" },
	/* A wait that times out is no end. */
	{ "0 add 8/2; 1 listen 8/2; 90 signal 8/2; 100 add 7/2; 105 wait_begin 7/2; 106 listen 7/2;"
	  "900 wait_end 7/2",
	  PHASE_EXECUTE, "8/2 0-90 estimated" },
	/* Waiting for another engine is being queued, and holds up the context's next request too.
	 */
	{ DEPENDENT "500 signal 7/2; 900 signal 8/2", PHASE_EXECUTE,
	  "7/2 0-500 estimated; 8/2 500-900 estimated" },
	{ DEPENDENT "20 add 8/4; 500 signal 7/2; 900 signal 8/2; 5000 retire 8/4", PHASE_QUEUED,
	  "8/2 12-500 estimated; 8/4 20-500 estimated" },
	/* Another thread's listener is no dependency. Another driver's fence is one. */
	{ "0 add 7/2" ON_BCS "; 10 init 8/2; 11 other:listen 7/2; 12 add 8/2; 13 listen 8/2;"
	  "500 signal 7/2; 900 signal 8/2",
	  PHASE_QUEUED, "" },
	{ "10 init 8/2; 11 !dma_fence:dma_fence_enable_signal: driver=sw_sync timeline=t "
	  "context=99 "
	  "seqno=1; 12 add 8/2; 13 listen 8/2; 500 !dma_fence:dma_fence_signaled: driver=sw_sync "
	  "timeline=t context=99 seqno=1; 900 signal 8/2",
	  PHASE_EXECUTE, "8/2 500-900 estimated" },
	/* The probe shows a wait that no listener does. With a semaphore it comes too early. */
	{ "0 add 8/2; 1 listen 8/2; 500 probe 8/2; 900 signal 8/2", PHASE_QUEUED,
	  "8/2 0-500 measured" },
	{ DEPENDENT "14 probe 8/2; 500 signal 7/2; 900 signal 8/2", PHASE_QUEUED,
	  "8/2 12-500 estimated" },
	/* A probe after the request's end is not that request's. */
	{ "0 add 8/2; 1 listen 8/2; 900 signal 8/2; 950 probe 8/2", PHASE_EXECUTE,
	  "8/2 0-900 estimated" },
	/* Work ahead on the engine had finished when the work behind it had. */
	{ "0 add 7/2; 500 add 8/2; 501 listen 8/2; 900 signal 8/2; 9000 retire 7/2", PHASE_PENDING,
	  "7/2 0-900 estimated" },
	/* That does not hold behind a context that is seen to overtake. */
	{ "0 add 6/2; 1 listen 6/2; 100 add 8/2; 101 listen 8/2; 200 signal 8/2; 600 signal 6/2;"
	  "1000 add 7/2; 1500 add 8/4; 1501 listen 8/4; 1900 signal 8/4; 9000 retire 7/2",
	  PHASE_PENDING, "6/2 0-100 estimated; 7/2 1000-9000 estimated" },
	/* A poll's retire comes within a period of the end, or since the poller last slept. */
	{ "0 add 7/2; 1000 gtline-poll:retire 7/2; 1001 gtline-poll:signal 7/2", PHASE_EXECUTE,
	  "7/2 0-945 estimated" },
	{ "0 add 7/2; 205 gtline-poll:!sched:sched_switch: prev_comm=gtline-poll;"
	  "1000 gtline-poll:retire 7/2",
	  PHASE_EXECUTE, "7/2 0-600 estimated" },
	{ "0 add 7/2; 1000 other:retire 7/2", PHASE_EXECUTE, "" },
};

START_TEST(a_scenario_gives_its_timeline)
{
	struct store store = kernel_store(SINCE_5_4, scenarios[_i].steps, NULL);

	assert_spans(&store, scenarios[_i].phase, scenarios[_i].expected);
	store_free(&store);
}
END_TEST

static void put_work(struct sink *out, const struct store *store, uint32_t index)
{
	const struct work *work = &store->works.at[index];

	sink_printf(out, " %s/%" PRIu64,
		    store_string(store, track_title(&store->tracks.at[work->track])), work->id);
}

START_TEST(what_waited_for_what_becomes_edges)
{
	/* 9/2 waits for 7/2 too, which by then has a listener. */
	struct store store = kernel_store(
		SINCE_5_4,
		DEPENDENT "14 probe 7/2; 20 add 9/2 engine=2:0; 21 add 9/4 engine=2:0;"
			  "30 other:wait_begin 8/2; 40 other:wait_end 8/2; 50 wait_begin 8/2;"
			  "500 signal 7/2; 502 probe 8/2; 504 probe 9/2; 505 probe 9/4;"
			  "900 signal 8/2; 905 wait_end 8/2",
		NULL);
	struct sink found = sink_to(SINK_MEMORY);

	vec_for_each(edge, &store.edges) {
		sink_string(&found, edge_kind_names[edge->kind]);
		put_work(&found, &store, edge->from);
		put_work(&found, &store, edge->to);
		sink_printf(&found, " %s; ", quality_names[edge->quality]);
	}
	sink_char(&found, '\0');
	ck_assert_str_eq(found.bytes.at,
			 "dependency 7/2 8/2 measured; dependency 7/2 9/2 estimated; "
			 "order 9/2 9/4 measured; wait 8/2 demo[42]/2 measured; "
			 "wait 8/2 other[43]/2 incomplete; ");
	ck_assert_str_eq(store_string(&store, store.tracks.at[store.works.at[0].thread].label),
			 "demo[42]");
	sink_free(&found);
	store_free(&store);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_scenario_gives_its_timeline, 0, ARRAY_SIZE(scenarios));
	tcase_add_test(tests, what_waited_for_what_becomes_edges);
}
