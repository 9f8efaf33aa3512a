/* Small xe traces, and the timelines that are expected from them. */
#include <inttypes.h>

#include "tests/kernel_support.h"

#define DEVICE "dev=0000:03:00.0, "
#define FENCE(us, event, context, pointer, seqno)                                        \
#us " !xe:xe_hw_fence_" #event ": " DEVICE "ctx=0x" #context ", fence=" #pointer \
	    ", seqno=" #seqno ";"
/* As Linux 6.12 prints it, with no GT. */
#define JOB(us, event, pointer, seqno, guc_id, error)                 \
#us " !xe:xe_sched_job_" #event ": " DEVICE "fence=" #pointer \
	    ", seqno=1, lrc_seqno=" #seqno ", guc_id=" #guc_id        \
	    ", batch_addr=0x1a0000, guc_state=0x3, flags=0x0, error=" #error ";"
#define QUEUE(us, event, engines, gt, guc_id)                            \
#us " !xe:xe_exec_queue_" #event ": " DEVICE engines ", gt=" #gt \
	    ", width=1, guc_id=" #guc_id ", guc_state=0x3, flags=0x0;"
#define START(us, context, pointer, seqno, guc_id, engines, gt) \
	FENCE(us, create, context, pointer, seqno)              \
	JOB(us, exec, pointer, seqno, guc_id, 0)                \
	JOB(us, run, pointer, seqno, guc_id, 0) QUEUE(us, submit, engines, gt, guc_id)
#define SCHEDULER(us, line) #us " !gpu_scheduler:" line ";"

static const struct scenario {
	const char *steps;
	const char *executed;
	const char *engines;
	const char *expected;	  /* in the CSV or the summary */
	const char *dependencies; /* or NULL for none */
} scenarios[] = {
	/* The seqno wraps to 0, and a pointer is used again. */
	{ START(0, 7, 0xa0, 4294967295, 2, "3:0x1", 0) FENCE(50, signal, 7, 0xa0, 4294967295)
		  START(60, 7, 0xa0, 0, 2, "3:0x1", 0) FENCE(90, signal, 7, 0xa0, 0),
	  "7/4294967295 0-50 estimated; 7/0 60-90 estimated", "bcs0 ", "0000:03:00.0,bcs0,7,demo" },
	/*
	 * One guc_id on two GTs, with pointers as tracefs hashes them. A mask of two is no one
	 * engine.
	 */
	{ START(0, 7, 00c0ffee, 5, 2, "0:0x1", 0) START(5, 8, 00001234, 5, 2, "1:0x3", 1)
		  FENCE(50, signal, 7, 00c0ffee, 5) FENCE(70, signal, 8, 00001234, 5),
	  "7/5 0-50 estimated; 8/5 5-70 estimated", "rcs0 vcs-virtual ", "virtual-engine" },
	/* Two tiles. */
	{ START(0, 7, 0xa0, 5, 2, "5:0x2", 0) START(5, 8, 0xb0, 5, 3, "5:0x2", 1)
		  FENCE(50, signal, 7, 0xa0, 5) FENCE(70, signal, 8, 0xb0, 5),
	  "7/5 0-50 estimated; 8/5 5-70 estimated", "ccs1 ccs1 ", "0000:03:00.0 gt1,ccs1,8" },
	/* A wide queue's job has a fence of its own, and is a request on each engine. */
	{ FENCE(0, create, 7, 0xa0, 5) FENCE(0, create, 8, 0xb0, 5) JOB(0, exec, 0xc0, 5, 2, 0)
		  JOB(4, run, 0xc0, 5, 2, 0) QUEUE(4, scheduling_enable, "1:0x1", 1, 2)
			  FENCE(50, signal, 7, 0xa0, 5) FENCE(51, signal, 8, 0xb0, 5),
	  "8/5 4-51 estimated; 7/5 4-51 estimated", "vcs0 vcs1 ", "vcs1,8,demo,5" },
	/*
	 * With no creation the signal names the context, and with no queue event the fence names
	 * the engine.
	 */
	{ JOB(0, exec, 0xa0, 5, 2, 0) JOB(1, run, 0xa0, 5, 2, 0) FENCE(
		  50, signal, 7, 0xa0, 5) "50 !dma_fence:dma_fence_signaled: driver=0000:03:00.0 "
					  "timeline=vecs0 context=7 seqno=5;",
	  "7/5 1-50 estimated", "vecs0 ", "xe-tracepoints" },
	/* Nor does one guc_id on two GTs need the creations: the seqnos tell its queues apart. */
	{ JOB(0, exec, 0xa0, 5, 2, 0) JOB(0, run, 0xa0, 5, 2, 0) QUEUE(0, submit, "0:0x1", 0, 2)
		  JOB(5, exec, 0xb0, 90, 2, 0) JOB(5, run, 0xb0, 90, 2, 0)
			  QUEUE(5, submit, "1:0x1", 1, 2) JOB(9, exec, 0xc0, 6, 2, 0)
				  JOB(9, run, 0xc0, 6, 2, 0) QUEUE(9, submit, "0:0x1", 0, 2) FENCE(
					  50, signal, 7, 0xa0, 5) FENCE(70, signal, 8, 0xb0, 90)
					  FENCE(80, signal, 7, 0xc0, 6),
	  "7/5 0-50 estimated; 8/90 5-70 estimated; 7/6 50-80 split", "rcs0 vcs0 ",
	  "vcs0,8,demo,90" },
	/* A wait is on the scheduler's fence. */
	{ "0 !dma_fence:dma_fence_init: driver=drm_sched timeline=rcs2 context=502 seqno=1;" START(
		  0, 7, 0xa0, 5, 2, "0:0x1",
		  0) "9 !dma_fence:dma_fence_wait_start: driver=drm_sched timeline=rcs2 "
		     "context=502 seqno=1;" FENCE(50, signal, 7, 0xa0,
						  5) "60 !dma_fence:dma_fence_wait_end: "
						     "driver=drm_sched timeline=rcs2 context=502 "
						     "seqno=1;",
	  "7/5 0-50 estimated", "rcs0 ", "wait,100000009000,100000060000" },
	/* A timeout that comes after the job has finished does not lengthen it. */
	{ START(0, 7, 0xa0, 5, 2, "0:0x1", 0) FENCE(50, signal, 7, 0xa0, 5)
		  JOB(900, timedout, 0xa0, 5, 2, 0),
	  "7/5 0-50 estimated", "rcs0 ", "job-timeout" },
	/* A long-running queue's error is neither a failure nor an end. */
	{ START(0, 7, 0xa0, 5, 2, "5:0x1", 0) JOB(1, set_error, 0xa0, 5, 2, -95)
		  FENCE(9, signal, 7, 0xa0, 5),
	  "", "ccs0 ", "\"code\": \"long-running\"" },
	/* A job that times out held the engine. The one cancelled behind it did not. */
	{ START(0, 7, 0xa0, 5, 2, "0:0x1", 0) START(3, 7, 0xb0, 6, 2, "0:0x1", 0)
		  JOB(900, timedout, 0xa0, 5, 2, 0) JOB(950, set_error, 0xa0, 5, 2, -62)
			  JOB(951, set_error, 0xb0, 6, 2, -125) FENCE(960, signal, 7, 0xa0, 5)
				  FENCE(960, signal, 7, 0xb0, 6),
	  "7/5 0-900 estimated", "rcs0 ",
	  "Queue 2 (context 7) of demo (PID 42) on rcs0 had a job time out." },
	{ START(0, 7, 0xa0, 5, 2, "0:0x1", 0) QUEUE(8, reset, "0:0x1", 0, 2), "", "rcs0 ",
	  "Queue 2 (context 7) of demo (PID 42) on rcs0 was reset." },
	/* The scheduler's events add dependencies, and no jobs. */
	{ START(0, 7, 0xa0, 5, 2, "0:0x1", 0) SCHEDULER(
		  0, "drm_sched_job: entity=0x10, id=1, fence=0xe0, ring=rcs2, job count:0, hw job "
		     "count:0") FENCE(1, create, 8, 0xb0, 9) JOB(1, exec, 0xb0, 9, 3, 0)
		  SCHEDULER(1, "drm_sched_job: entity=0x20, id=1, fence=0xf0, ring=rcs3, job "
			       "count:0, hw job count:0")
			  SCHEDULER(2, "drm_sched_job_wait_dep: job ring=rcs3, id=1, depends "
				       "fence=0xe0, context=480, seq=1")
				  SCHEDULER(50, "drm_sched_process_job: fence=0xe0 signaled") JOB(
					  55, run, 0xb0, 9, 3, 0) QUEUE(55, submit, "0:0x1", 0, 3)
					  FENCE(80, signal, 8, 0xb0, 9),
	  "7/5 0-50 estimated; 8/9 55-80 estimated", "rcs0 ", "xe-tracepoints", "7/5 > 8/9" },
	/* On their own they are the jobs, under either set of names. Another driver's are not. */
	{ SCHEDULER(0, "drm_sched_job_queue: dev=0000:03:00.0, fence=503:18, ring=rcs9, job "
		       "count:0, hw job count:1, client_id:27")
		  SCHEDULER(0, "drm_sched_job_queue: dev=0000:09:00.0, fence=600:1, "
			       "ring=gfx_0.0.0, job count:0, hw job count:1, client_id:2")
			  SCHEDULER(1, "drm_sched_job_add_dep: fence=503:18 depends on "
				       "fence=480:31") SCHEDULER(1, "drm_sched_job_unschedulable: "
								    "fence=503:18 depends on "
								    "unsignalled fence=480:31")
				  SCHEDULER(9,
					    "drm_sched_job_run: dev=0000:03:00.0, fence=503:18, "
					    "ring=rcs9, job count:0, hw job count:1, client_id:27")
					  SCHEDULER(40,
						    "drm_sched_job_done: fence=503:18 signaled"),
	  "503/18 9-40 estimated", "rcs0 ", "xe-tracepoints", "480:31 > 503/18" },
	{ SCHEDULER(0, "drm_sched_job: entity=0x10, id=77, fence=0xe0, ring=vcs4, job count:0, hw "
		       "job count:0") SCHEDULER(9, "drm_run_job: entity=0x10, id=77, fence=0xe0, "
						   "ring=vcs4, job count:0, hw job count:1")
		  SCHEDULER(40, "drm_sched_process_job: fence=0xe0 signaled"),
	  "guc4/77 9-40 estimated", "vcs-virtual ", "xe,vcs-virtual,guc4,demo,77" },
};

static void put_work(struct sink *out, const struct store *store, const struct work *work)
{
	sink_printf(out, "%s/%" PRIu64, store_string(store, store->tracks.at[work->track].name),
		    work->id);
}

static void assert_dependencies(struct store *store, const char *expected)
{
	uint32_t key =
		store_argument_key(store, store_name(store, "depends_on_fence"), ARGUMENT_TEXT);
	struct sink found = sink_to(SINK_MEMORY);

	vec_for_each(edge, &store->edges) {
		if (edge->kind != EDGE_DEPENDENCY)
			continue;
		put_work(&found, store, &store->works.at[edge->from]);
		sink_string(&found, " > ");
		put_work(&found, store, &store->works.at[edge->to]);
	}
	vec_for_each(work, &store->works) {
		if (!work_argument(store, work, key))
			continue;
		sink_printf(&found, "%s > ",
			    store_string(store, work_argument(store, work, key)->name));
		put_work(&found, store, work);
	}
	sink_char(&found, '\0');
	ck_assert_str_eq(found.bytes.at, expected ? expected : "");
	sink_free(&found);
}

START_TEST(a_scenario_gives_its_timeline)
{
	const struct scenario *scenario = &scenarios[_i];
	struct store store = kernel_store("", scenario->steps, NULL);
	char *spans = written(&store, "csv"), *summary = written(&store, "json");
	struct sink engines = sink_to(SINK_MEMORY);

	assert_spans(&store, PHASE_EXECUTE, scenario->executed);
	vec_for_each(engine, &store.engines)
		sink_printf(&engines, "%s ", store_string(&store, store.tracks.at[*engine].name));
	sink_char(&engines, '\0');
	ck_assert_str_eq(engines.bytes.at, scenario->engines);
	ck_assert(strstr(spans, scenario->expected) || strstr(summary, scenario->expected));
	assert_dependencies(&store, scenario->dependencies);
	sink_free(&engines);
	free(spans);
	free(summary);
	store_free(&store);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_scenario_gives_its_timeline, 0, ARRAY_SIZE(scenarios));
}
