/* The device timelines of unitrace and onetrace, with a line for each command. */
#include "parsers/unitrace/report_lines.h"

static bool scan_times(struct text line, struct report_line *event)
{
	uint64_t *times = event->times;

	if (!take_number(&line, &times[TIME_APPEND]))
		return false;
	event->is_opencl = text_skip(&line, TEXT(" (queued)"));
	return (event->is_opencl || text_skip(&line, TEXT(" (append)"))) &&
	       take_field(&line, TEXT(" "), &times[TIME_SUBMIT]) &&
	       take_field(&line, TEXT(" (submit) "), &times[TIME_START]) &&
	       take_field(&line, TEXT(" (start) "), &times[TIME_END]) &&
	       text_skip(&line, TEXT(" (end)"));
}

/* Thread 5000 Device 94371840 : "name" [ns] 1 (append) 2 (submit) 3 (start) 4 (end) */
bool scan_command(struct text line, struct report_line *event)
{
	struct text name;

	if (!take_tag(&line, TEXT("Thread "), TEXT(" Device "), &event->tid) || !is_digit(*line.at))
		return false;
	event->device = (struct text){ line.at, strcspn(line.at, " \n") };
	line = text_between(text_end(event->device), text_end(line));
	if (!text_skip(&line, TEXT(" :")))
		return false;
	if (take_until_last(&line, TEXT(" [ns] "), 1, &name) && scan_times(line, event)) {
		event->kind = REPORT_COMMAND;
		event->name = hashed(unquoted(text_trim(name)));
	}
	return true;
}

/* onetrace puts <command.execution> after a name, which may itself end in a template's bracket. */
static struct text split_id(struct text name, struct text *id)
{
	const char *open = memrchr(name.at, '<', name.length);

	if (!open || !is_digit(open[1]) || text_end(name)[-1] != '>' ||
	    open + 1 + strspn(open + 1, "0123456789.") != text_end(name) - 1)
		return name;
	*id = text_between(open + 1, text_end(name) - 1);
	return text_between(name.at, open);
}

/* <PID:5000> Device Timeline (queue: 0x5a20000): name<3.1> [ns] = 1 (append) ... */
bool scan_onetrace_command(struct text line, struct report_line *event)
{
	struct text name;

	take_tag(&line, TEXT("<PID:"), TEXT("> "), &event->pid);
	event->tool = TOOL_ONETRACE;
	if (!text_skip(&line, TEXT("Device Timeline (queue: ")))
		return false;
	if (take_until(&line, TEXT("): "), &event->device) &&
	    take_until_last(&line, TEXT(" [ns] = "), 1, &name) && scan_times(line, event)) {
		event->kind = REPORT_COMMAND;
		event->name = hashed(split_id(name, &event->note));
	}
	return true;
}
