/* Why a test failed, in one line; and which failures only follow from a lost device. */
#include "base/sink.h"
#include "timelines/calls/results.h"
#include "timelines/loader/log.h"

/* A shell reports a command that a signal killed as this plus the signal. */
#define SHELL_SIGNAL_BASE 128

/* As Linux numbers them, whichever system reads the log. */
static const char *const signal_names[] = {
	[1] = "SIGHUP",	  [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",  [5] = "SIGTRAP",
	[6] = "SIGABRT",  [7] = "SIGBUS",   [8] = "SIGFPE",   [9] = "SIGKILL", [11] = "SIGSEGV",
	[13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM",
};

static const struct {
	uint32_t status;
	const char *meaning;
} windows_statuses[] = {
	{ 0x80000003, "breakpoint" },
	{ 0xc0000005, "access violation" },
	{ 0xc000001d, "illegal instruction" },
	{ 0xc0000094, "division by zero" },
	{ 0xc00000fd, "stack overflow" },
	{ 0xc0000135, "DLL not found" },
	{ 0xc0000374, "heap corruption" },
	{ 0xc0000409, "abort or stack buffer overrun" },
	{ 0xe06d7363, "uncaught C++ exception" },
};

/* The number that ends @line, in decimal or hexadecimal; or 0. */
static int64_t status_in(const char *line)
{
	const char *blank = strrchr(line, ' ');

	return blank ? strtoll(blank, NULL, 0) : 0;
}

static const char *meaning_of(int64_t status)
{
	uint64_t signal = status < 0 ? -(uint64_t)status : (uint64_t)status - SHELL_SIGNAL_BASE;

	for (size_t i = 0; i < ARRAY_SIZE(windows_statuses); i++)
		if (windows_statuses[i].status == (uint32_t)status)
			return windows_statuses[i].meaning;
	return signal < ARRAY_SIZE(signal_names) ? signal_names[signal] : NULL;
}

name_t complaint_exit(struct log *log, const struct test *test)
{
	struct store *store = log->store;
	name_t line = test->exit ? test->exit : test->exit_code;
	int64_t status = status_in(store_string(store, line));
	bool may_be_filechecks = test->exit ? test->exit_is_filechecks : test->complaint;

	/* FileCheck's message already explains its 1 (a mismatch) or 2 (an empty input). */
	if (may_be_filechecks && (status == 1 || status == 2))
		return 0;
	if (test->has_timed_out || !meaning_of(status))
		return line;
	return names_printf(&store->names, "%s (%s)", store_string(store, line),
			    meaning_of(status));
}

name_t complaint_whole(struct log *log, const struct test *test)
{
	const name_t parts[] = { test->abort, complaint_exit(log, test), test->complaint };
	struct sink text = sink_to(SINK_MEMORY);
	name_t whole;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parts[i])
			continue;
		if (text.bytes.count)
			sink_string(&text, *vec_last(&text.bytes) == '.' ? " " : "; ");
		sink_string(&text, store_string(log->store, parts[i]));
	}
	whole = text.bytes.count ? log_name(log, sink_contents(&text)) : 0;
	sink_free(&text);
	return whole;
}

/* What the log of a test says of the device. */
enum device_state {
	DEVICE_UNKNOWN,
	DEVICE_WORKED,
	DEVICE_LOST,
};

static enum device_state device_state_in(const struct log *log, const struct test *test)
{
	struct run_list runs = test_runs(log, test);
	bool has_calls = false, has_trouble = test->abort || test->has_timed_out;

	if (test->mentions_lost_device)
		return DEVICE_LOST;
	vec_for_each(run, &runs) {
		vec_for_each(result, &run->results)
			if (result_is_device_lost(store_string(log->store, result->name)))
				return DEVICE_LOST;
		has_calls |= run->calls.count;
		has_trouble |= run->first_failure || run->has_hung_call;
	}
	return has_calls && !has_trouble ? DEVICE_WORKED : DEVICE_UNKNOWN;
}

/*
 * A lost device fails the tests after it until it is reset, which a passing test shows. But each of
 * lit's other workers may still report a pass that began before the loss; after one of those, only
 * a test that itself finds the device lost is a victim.
 */
void complaints_find_victims(struct log *log)
{
	const struct test *culprit = NULL;
	int64_t passes = 0;

	vec_for_each(test, &log->tests) {
		enum device_state state;

		if (culprit && (culprit->suite != test->suite ||
				passes >= log->suites.at[test->suite].workers))
			culprit = NULL;
		passes += test_has_passed(log, test);
		/* A test that only the closing list names has no place in the order. */
		if (!test_has_failed(log, test) ||
		    (test->is_listed && !test->position && !test->has_output))
			continue;
		state = device_state_in(log, test);
		if (culprit && test->position >= culprit->position &&
		    (state == DEVICE_LOST || (state == DEVICE_UNKNOWN && !passes))) {
			test->victim_of = culprit->name;
		} else if (state == DEVICE_LOST) {
			culprit = test;
			passes = 0;
		}
	}
}
