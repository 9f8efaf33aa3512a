/* Puts a run's calls on the timelines of its threads, and says what is missing from them. */
#include <inttypes.h>

#include "base/units.h"
#include "store/recorded.h"
#include "timelines/calls/results.h"
#include "timelines/loader/log.h"

struct call_tally {
	struct outcomes outcomes;
	int64_t clock_steps, untimed, uncounted, lost_results;
	uint32_t time_key, line_key;
	int64_t time_ns; /* the latest that time_of_day was made for */
	name_t time_of_day;
};

static uint32_t track_of_thread(struct log *log, const struct run *run, struct log_thread *thread)
{
	struct store *store = log->store;
	struct track track;

	if (thread->track != NONE)
		return thread->track;
	track = track_named(TRACK_THREAD, log->source, run->process, 0);
	if (thread->has_id) {
		track.name = names_printf(&store->names, "%" PRIu64, thread->id);
		track.label = names_printf(&store->names, "thread %" PRIu64, thread->id);
	} else if (thread->style == STYLE_UR) {
		track.name = store_name(store, "ur");
		track.label = store_name(store, "Unified Runtime, all threads");
	} else {
		track.name = store_name(store, "ze");
		track.label = store_name(store, "Level Zero, all threads");
	}
	return thread->track = store_add_track(store, track);
}

/* "08:15:42.007", with as many digits as the log has. Neighbouring calls mostly share theirs. */
static name_t time_of_day(struct log *log, int64_t time_ns, struct call_tally *tally)
{
	char text[] = "00:00:00.000000000";
	uint64_t rest = (uint64_t)time_ns % (SECONDS_PER_DAY * NS_PER_S);

	if (tally->time_of_day && time_ns == tally->time_ns)
		return tally->time_of_day;
	for (size_t i = strlen(text); i--;) {
		unsigned int base = i == 3 || i == 6 ? 6 : 10;

		if (text[i] != '0')
			continue;
		text[i] = (char)('0' + rest % base);
		rest /= base;
	}
	tally->time_ns = time_ns;
	return tally->time_of_day = log_name(
		       log, (struct text){ text, strlen("00:00:00") + !!log->fraction_digits +
							 log->fraction_digits });
}

/* With these, a call can be found in its log. */
static void add_place(struct log *log, const struct call *call, struct work *work,
		      struct call_tally *tally)
{
	if (!(call->flags & CALL_UNTIMED))
		store_add_argument(
			log->store, &work->arguments, tally->time_key,
			(union argument_value){
				.name = time_of_day(
					log,
					add_saturating(call->start_ns,
						       call->zone_quarters * NS_PER_QUARTER_HOUR),
					tally) });
	store_add_argument(log->store, &work->arguments, tally->line_key,
			   (union argument_value){ .integer = call->line });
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
		span_set_recorded(store, span, call->start_ns,
				  sub_saturating(call->end_ns, call->start_ns));
	} else if (call->flags & CALL_AMBIGUOUS) {
		span->quality = QUALITY_ESTIMATED;
		span_set_reason(store, span,
				store_name(store, "paired with a result by order alone"));
	}
	return span;
}

static bool lacks_result(const struct run *run, const struct call *call)
{
	return !(call->flags & CALL_RETURNED) && api_table[call->api].role != API_NO_RESULT &&
	       run_logs_successes(run, call->style) && call - run->calls.at >= run->after_gap;
}

/* A thread that went on to other calls did return, and the line that says so is lost. */
static bool never_returned(const struct run *run, const struct call *call)
{
	const struct log_thread *thread = &run->threads.at[call->thread];

	return !thread->has_id || call == &run->calls.at[thread->last_call];
}

/* Unified Runtime's lines name no thread, so they enclose a call only where there is just one. */
static struct logged_call logged(struct log *log, const struct run *run, const struct call *call,
				 uint32_t caller)
{
	const struct log_thread *thread = &run->threads.at[call->thread];
	bool has_caller = caller != NONE && run->thread_by_id.count <= 1 &&
			  !(run->calls.at[caller].flags & CALL_AMBIGUOUS);

	return (struct logged_call){
		.name = call->name,
		.subject = call_arguments(log, call)->kernel,
		.caller = has_caller ? run->calls.at[caller].name : 0,
		.thread = thread->has_id ? log->store->tracks.at[thread->track].name : 0,
		.caller_succeeded = has_caller && (run->calls.at[caller].flags &
						   (CALL_RETURNED | CALL_FAILED)) == CALL_RETURNED,
		.work = call->work,
		.time_ns = call->start_ns,
	};
}

/* A call counts where its entry line is, so that the pieces of a log add up to the whole. */
static void add_result_mark(struct log *log, struct run *run, const struct call *call,
			    const char *result)
{
	struct store *store = log->store;

	run->is_fragment = true;
	store_add_mark(store, track_of_thread(log, run, &run->threads.at[call->thread]),
		       call->start_ns,
		       names_printf(&store->names, "%s returned %s",
				    store_string(store, call->name), result),
		       FINDING_FRAGMENT);
}

/* The calls' works are the store's newest, and have one span each. */
static void add_result(struct log *log, struct run *run, const struct result *result,
		       struct call_tally *tally)
{
	struct store *store = log->store;
	const struct call *call = &run->calls.at[result->call];
	struct logged_call returned;
	enum finding_kind finding;

	if (!call_is_counted(call))
		add_result_mark(log, run, call, store_string(store, result->name));
	returned = logged(log, run, call, result->caller);
	returned.result = result->name;
	returned.return_order = result - run->results.at;
	finding = outcomes_add(&tally->outcomes, &returned);
	if (finding == FINDING_FAILED_CALL && !run->first_failure)
		run->first_failure = result;
	if (!call_is_counted(call))
		return;
	store->works.at[call->work].detail = result->name;
	if (finding)
		store->spans.at[store->spans.count - (store->works.count - call->work)].finding =
			finding;
}

/* The lines that FileCheck or lit left out may hold the end of the program. */
static bool just_stops(const struct log *log, const struct run *run, const struct call_tally *tally)
{
	const struct call *last = run->calls.count ? vec_last(&run->calls) : NULL;

	if (tally->outcomes.test_passed)
		return false;
	if (run->has_hung_call)
		return true;
	if (!last || run->has_table || run->is_torn_down || run->after_gap == run->calls.count)
		return false;
	return run->open_contexts > 0 || !call_is_teardown(store_string(log->store, last->name));
}

static enum call_ending ending_of(const struct call *call)
{
	if (call->flags & CALL_HUNG)
		return ENDING_NEVER_RETURNED;
	/* The adapter writes its arrow once the call has returned. */
	return call->flags & CALL_RETURNED || call->style == STYLE_ARROW ? ENDING_RETURNED
									 : ENDING_UNKNOWN;
}

static void report_last_calls(struct log *log, struct run *run, struct call_tally *tally)
{
	vec_for_each(call, &run->calls) {
		const struct log_thread *thread = &run->threads.at[call->thread];
		struct logged_call last;

		if (!(call->flags & CALL_HUNG) &&
		    (call != &run->calls.at[thread->last_call] || !call_is_counted(call)))
			continue;
		last = logged(log, run, call,
			      call->flags & CALL_HUNG ? call_find_caller(run, call) : NONE);
		outcomes_add_last(&tally->outcomes, &last, ending_of(call));
	}
}

static void add_work(struct log *log, struct run *run, struct call *call, struct call_tally *tally)
{
	struct store *store = log->store;
	uint32_t track = track_of_thread(log, run, &run->threads.at[call->thread]);
	struct work *work;
	struct span *span;

	call->work = store->works.count;
	work = store_add_work(store, WORK_CALL, call->name, track, NONE);
	work->role = api_table[call->api].role == API_WAIT ? ROLE_SYNC : ROLE_API;
	work->arguments = call_arguments(log, call)->list;
	add_place(log, call, work, tally);
	span = calls_add_span(store, call, PHASE_CALL);
	run->end_ns = max_i64(run->end_ns, span->end_ns);
	tally->clock_steps += span->quality == QUALITY_CLAMPED;
	tally->untimed += !!(call->flags & CALL_UNTIMED);
	if (!lacks_result(run, call))
		return;
	if (never_returned(run, call)) {
		call->flags |= CALL_HUNG;
		/* The teardown was begun, but the log stops inside it. */
		if (api_table[call->api].role == API_DESTROY)
			run->is_torn_down = false;
		span->finding = FINDING_NEVER_RETURNED;
		run->has_hung_call = true;
	} else {
		tally->lost_results++;
	}
}

static void report(struct log *log, struct run *run, struct call_tally *tally)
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
	advise_on_times(log, run, tally->untimed);
	if (tally->lost_results) {
		run->is_fragment = true;
		finding_state(store, FINDING_UNREADABLE_RECORDS, tally->lost_results, NONE,
			      "The result lines of some calls are missing.");
	}
}

void calls_place(struct log *log, struct run *run)
{
	struct store *store = log->store;
	struct call_tally tally = {
		{ store, run->process },
		.time_key =
			store_argument_key(store, store_name(store, "time_of_day"), ARGUMENT_TEXT),
		.line_key = store_argument_key(store, store_name(store, "line"), ARGUMENT_INTEGER),
	};

	if (run->test != NONE) {
		const struct test *test = &log->tests.at[run->test];

		tally.outcomes.test = test->name;
		tally.outcomes.test_passed = !test_has_failed(log, test);
	}
	vec_reserve(&store->arguments, 2 * run->calls.count);
	vec_reserve(&store->works, run->calls.count + run->uses.count);
	vec_reserve(&store->spans, run->calls.count + run->uses.count);
	vec_for_each(call, &run->calls) {
		/* A log that was filtered down to its results has nothing else to count. */
		bool only_results = !run->entries[call->style] && !run->is_quoted;

		call->work = NONE;
		if (!run_uses_style(run, call->style)) {
			tally.uncounted++;
			continue;
		}
		if (!(call->flags & CALL_NO_ENTRY) || only_results)
			add_work(log, run, call, &tally);
		else if (!(call->flags & CALL_FAILED))
			add_result_mark(log, run, call, "success");
	}
	vec_for_each(result, &run->results)
		if (run_uses_style(run, run->calls.at[result->call].style))
			add_result(log, run, result, &tally);
	report(log, run, &tally);
}
