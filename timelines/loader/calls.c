/* Puts a run's calls on the timelines of its threads, and says what is missing from them. */
#include <inttypes.h>

#include "timelines/calls/results.h"
#include "timelines/loader/log.h"

struct tally {
	struct outcomes outcomes;
	int64_t clock_steps, untimed, uncounted, lost_results;
	bool has_hung_call;
};

static uint32_t context_of(struct log *log, const struct run *run, struct thread *thread)
{
	struct store *store = log->store;
	struct track context = track_named(TRACK_THREAD, log->source, run->process, 0);

	if (thread->context != NONE)
		return thread->context;
	if (thread->has_id) {
		context.name = names_printf(&store->names, "%" PRIu64, thread->id);
		context.label = names_printf(&store->names, "thread %" PRIu64, thread->id);
	} else if (thread->style == STYLE_UR) {
		context.name = store_name(store, "ur");
		context.label = store_name(store, "Unified Runtime, all threads");
	} else {
		context.name = store_name(store, "ze");
		context.label = store_name(store, "Level Zero, all threads");
	}
	return thread->context = store_add_track(store, context);
}

struct span *calls_add_span(struct store *store, const struct call *call, enum phase phase)
{
	struct span *span =
		store_add_span(store, phase, call->start_ns, max_i64(call->start_ns, call->end_ns));

	if (call->end_ns == UNKNOWN) {
		span->flags = SPAN_INSTANT;
		span->quality = QUALITY_INCOMPLETE;
	} else if (call->end_ns < call->start_ns) {
		span->flags = SPAN_INSTANT;
		span->quality = QUALITY_CLAMPED;
		span->finding = FINDING_CLOCK_STEP;
		span->raw_duration_ns = sub_saturating(call->end_ns, call->start_ns);
	} else if (call->flags & CALL_AMBIGUOUS) {
		span->quality = QUALITY_ESTIMATED;
		span->reason = store_name(store, "paired with a result by order alone");
	}
	return span;
}

static bool lacks_result(const struct run *run, const struct call *call)
{
	return !(call->flags & CALL_RETURNED) && api_table[call->api].role != ROLE_NO_RESULT &&
	       (run->has_successes[call->style] || call->style == STYLE_UR) &&
	       call - run->calls.at >= run->after_gap;
}

/* A thread that went on to other calls did return, and the line that says so is lost. */
static bool never_returned(const struct run *run, const struct call *call)
{
	const struct thread *thread = &run->threads.at[call->thread];

	return !thread->has_id || call == &run->calls.at[thread->last_call];
}

/* Unified Runtime's lines name no thread, so they enclose a call only where there is just one. */
static struct logged_call logged(struct log *log, const struct run *run, const struct call *call)
{
	const struct thread *thread = &run->threads.at[call->thread];
	bool has_caller = call->caller != NONE && run->thread_by_id.count <= 1 &&
			  !(run->calls.at[call->caller].flags & CALL_AMBIGUOUS);

	return (struct logged_call){
		.name = call->name,
		.result = call->result,
		.caller = has_caller ? run->calls.at[call->caller].name : 0,
		.thread = thread->has_id ? log->store->tracks.at[thread->context].name : 0,
		.work = call->work,
		.return_order = call->returned_at,
	};
}

static void tally_result(struct log *log, struct run *run, const struct call *call,
			 struct tally *tally)
{
	struct logged_call returned = logged(log, run, call);
	enum finding_kind finding = outcomes_add(&tally->outcomes, &returned);

	if (!finding)
		return;
	if (call_is_counted(call))
		vec_last(&log->store->spans)->finding = finding;
	if (run->first_failure == NONE ||
	    call->returned_at < run->calls.at[run->first_failure].returned_at)
		run->first_failure = call - run->calls.at;
}

/* The lines that FileCheck or lit left out may hold the end of the program. */
static bool just_stops(const struct log *log, const struct run *run, const struct tally *tally)
{
	const struct call *last = run->calls.count ? vec_last(&run->calls) : NULL;

	if (tally->has_hung_call)
		return true;
	if (!last || run->has_table || run->is_torn_down || tally->outcomes.test_passed ||
	    run->after_gap == run->calls.count)
		return false;
	return run->open_contexts > 0 || !call_is_teardown(store_string(log->store, last->name));
}

static void report_last_calls(struct log *log, const struct run *run, struct tally *tally)
{
	vec_for_each(call, &run->calls) {
		const struct thread *thread = &run->threads.at[call->thread];
		struct logged_call last;

		if (!(call->flags & CALL_HUNG) &&
		    (call != &run->calls.at[thread->last_call] || !call_is_counted(call)))
			continue;
		last = logged(log, run, call);
		outcomes_add_last(&tally->outcomes, &last,
				  call->flags & CALL_HUNG ? ENDING_NEVER_RETURNED
				  /* The adapter writes its arrow once the call has returned. */
				  : call->flags & CALL_RETURNED || call->style == STYLE_ARROW
					  ? ENDING_RETURNED
					  : ENDING_UNKNOWN);
	}
}

/* A call counts where its entry line is, so that the pieces of a log add up to the whole. */
static void add_result_mark(struct log *log, struct run *run, const struct call *call)
{
	struct store *store = log->store;

	run->is_fragment = true;
	store_add_mark(store, context_of(log, run, &run->threads.at[call->thread]), call->start_ns,
		       names_printf(&store->names, "%s returned %s",
				    store_string(store, call->name),
				    call->result ? store_string(store, call->result) : "success"),
		       FINDING_FRAGMENT);
}

static void add_work(struct log *log, struct run *run, struct call *call, struct tally *tally)
{
	struct store *store = log->store;
	uint32_t context = context_of(log, run, &run->threads.at[call->thread]);
	struct span *span;

	call->work = store->works.count;
	store_add_work(store, WORK_CALL, call->name, context, NONE)->detail = call->result;
	span = calls_add_span(store, call, PHASE_CALL);
	run->end_ns = max_i64(run->end_ns, span->end_ns);
	tally->clock_steps += span->quality == QUALITY_CLAMPED;
	tally->untimed += !!(call->flags & CALL_UNTIMED);
	if (!lacks_result(run, call))
		return;
	if (never_returned(run, call)) {
		call->flags |= CALL_HUNG;
		/* The teardown was begun, but the log stops inside it. */
		if (api_table[call->api].role == ROLE_DESTROY)
			run->is_torn_down = false;
		span->finding = FINDING_NEVER_RETURNED;
		tally->has_hung_call = true;
	} else {
		tally->lost_results++;
	}
}

static void report(struct log *log, struct run *run, struct tally *tally)
{
	struct store *store = log->store;

	if (just_stops(log, run, tally)) {
		report_last_calls(log, run, tally);
		if (run->abort && run->test == NONE)
			outcomes_add_abort(&tally->outcomes, run->abort);
	}
	outcomes_finish(&tally->outcomes);
	finding_count(store, FINDING_CLOCK_STEP, tally->clock_steps);
	finding_count(store, FINDING_UNCOUNTED_LINES, tally->uncounted);
	if (run->style == STYLE_UNPREFIXED && run->has_unread_prefix)
		finding_count(store, FINDING_UNKNOWN_PATTERN, run->entries[run->style]);
	else if (log->has_clock_stamps && run->first_ns == UNKNOWN &&
		 (run->style == STYLE_LOADER || run->style == STYLE_UNPREFIXED))
		finding_state(
			store, FINDING_UNKNOWN_PATTERN, tally->untimed, NONE,
			"The time of day that begins the lines was taken for Jenkins's stamp, so "
			"the calls have no times. If the loader wrote it, as with %%T, it needs "
			"--log-pattern.");
	else
		finding_count(store, FINDING_NO_TIMES, tally->untimed);
	if (run->style != STYLE_UR && !run->has_successes[run->style])
		finding_count(store, FINDING_NO_DURATIONS, run->entries[run->style]);
	if (tally->lost_results) {
		run->is_fragment = true;
		finding_state(store, FINDING_UNREADABLE_RECORDS, tally->lost_results, NONE,
			      "The result lines of some calls are missing.");
	}
}

void calls_place(struct log *log, struct run *run)
{
	struct tally tally = { { log->store, run->process } };

	if (run->test != NONE) {
		const struct test *test = &log->tests.at[run->test];

		tally.outcomes.test = test->name;
		tally.outcomes.test_passed = !test_has_failed(log, test);
	}
	vec_reserve(&log->store->works, run->calls.count + run->uses.count);
	vec_reserve(&log->store->spans, run->calls.count + run->uses.count);
	vec_for_each(call, &run->calls) {
		/* A log that was filtered down to its results has nothing else to count. */
		bool only_results = !run->entries[call->style] && !run->is_quoted;

		call->work = NONE;
		if (!run_uses_style(run, call->style)) {
			tally.uncounted++;
			continue;
		}
		if (call->flags & CALL_NO_ENTRY && !only_results)
			add_result_mark(log, run, call);
		else
			add_work(log, run, call, &tally);
		if (call->flags & CALL_FAILED)
			tally_result(log, run, call, &tally);
	}
	report(log, run, &tally);
}
