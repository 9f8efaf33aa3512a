/* Says why calls lack times or durations, and asks only for what the log shows to be missing. */
#include "timelines/loader/log.h"

#define LOADER_LOG                                                         \
	"ZEL_ENABLE_LOADER_LOGGING=1, ZEL_LOADER_LOGGING_LEVEL=trace and " \
	"ZE_ENABLE_VALIDATION_LAYER=1"

static bool is_loaders(const struct run *run)
{
	return run->style == STYLE_LOADER || run->style == STYLE_UNPREFIXED;
}

static const char *cure_for_no_times(const struct run *run)
{
	if (run->first_ns != UNKNOWN)
		return "Only the loader's lines have times, so the others take that of the line "
		       "before.";
	if (is_loaders(run))
		return "The pattern gave none: loader 1.30 and later know only %Y-%m-%d "
		       "%H:%M:%S.%e.";
	return "On Level Zero, the loader logs calls with times under " LOADER_LOG ".";
}

static const char *cure_for_no_durations(const struct run *run)
{
	/* Loaders up to 1.28.0 name no threads. */
	bool is_old = run->style == STYLE_LOADER && !run->thread_by_id.count;

	if (run->settings.prints_successes)
		return is_old ? " The loader prints them from version 1.28.2 on." : "";
	return " For durations, set ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT=1 with loader 1.28.2 "
	       "or later.";
}

void advise_on_times(struct log *log, const struct run *run, int64_t untimed_calls)
{
	struct store *store = log->store;

	if (run->style == STYLE_UNPREFIXED && run->has_unread_prefix)
		finding_count(store, FINDING_UNKNOWN_PATTERN, run->entries[run->style]);
	else if (log->has_clock_stamps && run->first_ns == UNKNOWN && is_loaders(run))
		finding_state(
			store, FINDING_UNKNOWN_PATTERN, untimed_calls, NONE,
			"The time of day that begins the lines was taken for Jenkins's stamp, so "
			"the calls have no times. If the loader wrote it, as with %%T, it needs "
			"--log-pattern.");
	else
		finding_state(store, FINDING_NO_TIMES, untimed_calls, NONE, "%s %s",
			      finding_table[FINDING_NO_TIMES].statement, cure_for_no_times(run));
	if (!run_logs_successes(run, run->style))
		finding_state(store, FINDING_NO_DURATIONS, run->entries[run->style], NONE, "%s%s",
			      finding_table[FINDING_NO_DURATIONS].statement,
			      cure_for_no_durations(run));
}

void advise_on_fragment(struct log *log, const struct run *run)
{
	finding_state(
		log->store, FINDING_FRAGMENT, run->is_fragment, NONE,
		"The log of %s is a fragment: counts are partial, and no leaks are inferred.%s",
		run_name(log, run),
		run->is_quoted && run->has_gap && !run->settings.dumps_all_input
			? " FileCheck quotes it all with FILECHECK_OPTS=-dump-input-filter=all."
			: "");
}
