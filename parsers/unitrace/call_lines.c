/* The call logs of unitrace, onetrace and cliloader, with a line for each entry and each exit. */
#include "base/units.h"
#include "parsers/unitrace/report_lines.h"

/* Takes a C identifier. Whatever follows a line is not part of one. */
static struct text take_identifier(struct text *line)
{
	const char *end = line->at;
	struct text word;

	while (is_in_identifier(*end))
		end++;
	word = text_between(line->at, end);
	*line = text_between(end, text_end(*line));
	return word;
}

/* The name in `hKernel = 0x10 (scale) next = `, `kernelName = "scale"` and the like; or nothing. */
static struct text kernel_among(struct text arguments)
{
	struct text rest = arguments, skipped, value;

	if (take_until(&rest, TEXT("kernel_name = "), &skipped) ||
	    take_until(&rest, TEXT("kernelName = \""), &skipped) ||
	    (text_find(rest, TEXT("KERNEL_DESC")) && take_until(&rest, TEXT("\""), &skipped)))
		return take_identifier(&rest);
	if (!take_until(&rest, TEXT("ernel = "), &skipped))
		return TEXT("");
	take_identifier(&rest);
	if (!text_skip(&rest, TEXT(" (")) || text_starts_with(rest, TEXT("hKernel = ")))
		return TEXT("");
	/* A demangled name holds brackets, so it ends at the last before the next argument. */
	if (!take_until(&rest, TEXT(" = "), &value))
		value = rest;
	return take_until_last(&value, TEXT(")"), 0, &skipped) ? skipped : TEXT("");
}

static void set_entry(struct text arguments, struct report_line *event)
{
	event->kind = REPORT_ENTRY;
	if (!event->note.length && text_find(event->name.text, TEXT("Kernel")))
		event->note = kernel_among(arguments);
}

/*
 * [1000] <PID:5000> <TID:5000> zeInit: flags = 0
 * [3000] <PID:5000> <TID:5000> zeInit [1900 ns] -> ZE_RESULT_SUCCESS(0x0)
 */
static bool scan_unitrace_call(struct text line, bool is_entry, struct report_line *event)
{
	struct text skipped;

	if (!take_field(&line, TEXT("["), &event->call.time_ns) || !text_skip(&line, TEXT("] ")))
		return false;
	event->call.has_time = true;
	take_tag(&line, TEXT("<PID:"), TEXT("> "), &event->pid);
	take_tag(&line, TEXT("<TID:"), TEXT("> "), &event->tid);
	event->name = hashed(take_identifier(&line));
	if (is_entry) {
		if (text_skip(&line, TEXT(":")))
			set_entry(line, event);
		return true;
	}
	/* onetrace adds the ids of the commands that the call appended or executed. */
	if (text_skip(&line, TEXT("(")) && take_until(&line, TEXT(")"), &skipped))
		event->tool = TOOL_ONETRACE;
	if (!take_field(&line, TEXT(" ["), &event->call.duration_ns) ||
	    !text_skip(&line, TEXT(" ns]")))
		return true;
	event->kind = REPORT_EXIT;
	/* A result is followed by its number, so one without a bracket was cut. */
	if (take_until_last(&line, TEXT("-> "), 1, &skipped) &&
	    take_until(&line, TEXT("("), &event->note))
		event->note = text_trim(event->note);
	return true;
}

/*
 * Time: 12 TID = 4590 TNum = 0 clEnqueueNDRangeKernel( scale ): queue = 0x10, ...
 * Time: 19 TID = 4590 TNum = 0 clEnqueueNDRangeKernel created event = 0x20 -> CL_SUCCESS
 * Each tag before the name is optional, and the time is in microseconds.
 */
static bool scan_cliloader_call(struct text line, bool is_entry, struct report_line *event)
{
	int64_t time_us = 0, thread_number;
	struct text skipped;

	event->tool = TOOL_CLILOADER;
	event->call.has_time = take_tag(&line, TEXT("Time: "), TEXT(" "), &time_us);
	event->call.time_ns = (uint64_t)min_i64(time_us, INT64_MAX / NS_PER_US) * NS_PER_US;
	take_tag(&line, TEXT("TID = "), TEXT(" "), &event->tid);
	if (take_tag(&line, TEXT("TNum = "), TEXT(" "), &thread_number) && event->tid == UNKNOWN)
		event->tid = thread_number;
	if (!text_starts_with(line, TEXT("cl")) || !is_capital(line.at[2]))
		return false;
	event->name = hashed(take_identifier(&line));
	if (is_entry) {
		if (text_skip(&line, TEXT("( ")))
			take_until(&line, TEXT(" )"), &event->note);
		set_entry(line, event);
	} else if (take_until_last(&line, TEXT(" -> "), 2, &skipped)) {
		event->kind = REPORT_EXIT;
		/* No number follows the result, so only its name can show that it was cut. */
		if (!text_starts_with(TEXT("CL_SUCCESS"), line) ||
		    text_equal(line, TEXT("CL_SUCCESS")))
			event->note = line;
	}
	return true;
}

bool scan_call(struct text line, struct report_line *event)
{
	bool is_entry = text_skip(&line, TEXT(">>>> "));

	if (!is_entry && !text_skip(&line, TEXT("<<<< ")))
		return false;
	return (*line.at == '[' ? scan_unitrace_call : scan_cliloader_call)(line, is_entry, event);
}
