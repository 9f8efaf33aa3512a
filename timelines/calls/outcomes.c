#include "timelines/calls/outcomes.h"

#include "base/sort.h"
#include "store/errors.h"
#include "timelines/calls/results.h"

static const struct column last_call_columns[] = {
	{ "process", "Process", COLUMN_TEXT }, { "thread", "Thread", COLUMN_TEXT },
	{ "call", "Call", COLUMN_TEXT },       { "returned", "Returned", COLUMN_TEXT },
	{ "test", NULL, COLUMN_TEXT },	       { "work", NULL, COLUMN_WORK },
};

static const struct table_kind last_calls_table = {
	"last_calls",	 "Where the log stops",	    TABLE_COLUMNS(last_call_columns),
	.brief_rows = 8, .follows_selection = true, .topic = TOPIC_LAST_CALLS,
};

static const struct column failed_process_columns[] = {
	{ "process", NULL, COLUMN_TEXT },
	{ "call", NULL, COLUMN_TEXT },
	{ "result", NULL, COLUMN_TEXT },
};

static const struct table_kind failed_processes_table = {
	"failed_processes",
	NULL,
	TABLE_COLUMNS(failed_process_columns),
};

static const char *process_name(const struct outcomes *outcomes)
{
	const struct store *store = outcomes->store;

	if (outcomes->process == NONE || !store->processes.at[outcomes->process].name)
		return "the program";
	return store_string(store, store->processes.at[outcomes->process].name);
}

/* "zeFoo (kernel) inside urBar" */
static const char *describe(struct store *store, const struct logged_call *call)
{
	name_t text = call->name;

	if (call->subject)
		text = names_printf(&store->names, "%s (%s)", store_string(store, text),
				    store_string(store, call->subject));
	if (call->caller)
		text = names_printf(&store->names, "%s inside %s", store_string(store, text),
				    store_string(store, call->caller));
	return store_string(store, text);
}

static enum result_class class_of(struct outcomes *outcomes, const struct logged_call *call)
{
	const char *result = store_string(outcomes->store, call->result);
	uint32_t *always_fails = map_put(&outcomes->always_fails, call->result), *class;

	if (*always_fails == NONE)
		*always_fails = result_always_fails(result);
	if (*always_fails)
		return RESULT_FAILURE;
	class = map_put(&outcomes->classes, map_key(call->name, call->result));
	if (*class == NONE)
		*class = result_classify(store_string(outcomes->store, call->name), result);
	return *class;
}

/* A runtime tries other ways when a call fails, but has none if the device is lost. */
static bool is_tolerated(const struct outcomes *outcomes, const struct logged_call *call)
{
	return outcomes->test_passed ||
	       (call->caller_succeeded &&
		!result_is_device_lost(store_string(outcomes->store, call->result)));
}

enum finding_kind outcomes_add(struct outcomes *outcomes, const struct logged_call *call)
{
	struct store *store = outcomes->store;

	switch (call->result ? class_of(outcomes, call) : RESULT_SUCCESS) {
	case RESULT_SUCCESS:
		break;
	case RESULT_NOT_READY:
		outcomes->not_ready++;
		break;
	case RESULT_ANSWER:
		finding_state(store, FINDING_ANSWERED, 1, call->work, "%s answered %s.",
			      store_string(store, call->name), store_string(store, call->result));
		break;
	case RESULT_FAILURE:
		if (is_tolerated(outcomes, call)) {
			*vec_push(&outcomes->tolerated) = *call;
			return FINDING_TOLERATED_FAILURE;
		}
		*vec_push(&outcomes->failures) = *call;
		return FINDING_FAILED_CALL;
	}
	return FINDING_NONE;
}

enum finding_kind outcomes_add_last(struct outcomes *outcomes, const struct logged_call *call,
				    enum call_ending ending)
{
	static const char *const returned[] = { [ENDING_RETURNED] = "yes",
						[ENDING_UNKNOWN] = "unknown",
						[ENDING_NEVER_RETURNED] = "no" };
	struct store *store = outcomes->store;

	table_add(store_table(store, &last_calls_table),
		  { .name = store_name(store, process_name(outcomes)) }, { .name = call->thread },
		  { .name = call->name }, { .name = store_name(store, returned[ending]) },
		  { .name = outcomes->test },
		  { .integer = call->work == NONE ? UNKNOWN : (int64_t)call->work });
	if (ending == ENDING_NEVER_RETURNED) {
		outcomes->hung_call = call->name;
		finding_state(store, FINDING_NEVER_RETURNED, 1, call->work,
			      "%s never returned in %s.", describe(store, call),
			      process_name(outcomes));
		return FINDING_NEVER_RETURNED;
	}
	finding_state(store, FINDING_LOG_STOPS, 1, call->work, "The log of %s ends %s %s%s%s.",
		      process_name(outcomes), ending == ENDING_RETURNED ? "after" : "in",
		      describe(store, call), call->thread ? " on thread " : "",
		      store_string(store, call->thread));
	return FINDING_NONE;
}

/* A process in a test has the test's row to tell of its failure. */
static void add_failed_process(struct outcomes *outcomes, name_t call, name_t result)
{
	struct store *store = outcomes->store;

	if (!outcomes->test)
		table_add(store_table(store, &failed_processes_table),
			  { .name = store_name(store, process_name(outcomes)) }, { .name = call },
			  { .name = result });
}

void outcomes_add_abort(struct outcomes *outcomes, name_t message)
{
	finding_state(outcomes->store, FINDING_ABORTED, 1, NONE, "The log of %s ends with \"%s\".",
		      process_name(outcomes), store_string(outcomes->store, message));
	add_failed_process(outcomes, store_name(outcomes->store, "abort"), message);
}

/* Frees @failures. */
static void report_failures(struct outcomes *outcomes, logged_call_vec *failures,
			    enum finding_kind kind)
{
	struct store *store = outcomes->store;
	keyed_vec order = { 0 };

	vec_for_each(call, failures)
		keyed_add(&order, call->return_order, call - failures->at);
	keyed_sort(&order);
	vec_for_each(item, &order) {
		const struct logged_call *call = &failures->at[item->index];

		errors_add(store, (struct failed_call){ call->name, call->result, outcomes->process,
							call->work, store->sources.count - 1,
							call->time_ns ? call->time_ns : UNKNOWN });
	}
	if (order.count) {
		const struct logged_call *first = &failures->at[order.at[0].index];

		finding_state(store, kind, (int64_t)order.count, first->work,
			      "The first call to fail in %s was %s, with %s.",
			      process_name(outcomes), describe(store, first),
			      store_string(store, first->result));
		if (kind == FINDING_FAILED_CALL)
			add_failed_process(outcomes, first->name, first->result);
	}
	vec_free(&order);
	vec_free(failures);
}

void outcomes_finish(struct outcomes *outcomes)
{
	struct store *store = outcomes->store;

	report_failures(outcomes, &outcomes->failures, FINDING_FAILED_CALL);
	report_failures(outcomes, &outcomes->tolerated, FINDING_TOLERATED_FAILURE);
	if (outcomes->hung_call)
		add_failed_process(outcomes, outcomes->hung_call,
				   store_name(store, finding_table[FINDING_NEVER_RETURNED].code));
	finding_count(store, FINDING_NOT_READY, outcomes->not_ready);
	map_free(&outcomes->always_fails);
	map_free(&outcomes->classes);
}
