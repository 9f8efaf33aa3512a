/* The lines in which cliloader and the compute runtime print profiling values. */
#include "parsers/fields.h"
#include "parsers/parser.h"
#include "parsers/rank_label.h"
#include "timelines/unitrace/events.h"

line_parser_fn parse_profile_line;

#define CL_COMMAND_FIRST 0x11f0

/* OpenCL's command types, from CL_COMMAND_FIRST on. */
static const char *const command_types[] = {
	"NDRange kernel", "task",	"native kernel", "read buffer", "write buffer",
	"copy buffer",	  "read image", "write image",	 "copy image",
};

/* Takes `name (enqueue 7) = `. Old versions have no enqueue counter. */
static bool take_name(struct text *line, struct profile_line *event)
{
	struct text name, counter;

	if (!take_until_last(line, TEXT(" = "), 1, &counter))
		return false;
	name = counter;
	if (take_until_last(&counter, TEXT(" (enqueue "), 1, &name))
		take_tag(&counter, TEXT(""), TEXT(")"), &event->id);
	event->name = hashed(name);
	return true;
}

static bool scan_times(struct text line, uint64_t *times)
{
	return take_number(&line, &times[TIME_APPEND]) &&
	       take_field(&line, TEXT(" ns (queued), "), &times[TIME_SUBMIT]) &&
	       take_field(&line, TEXT(" ns (submit), "), &times[TIME_START]) &&
	       take_field(&line, TEXT(" ns (start), "), &times[TIME_END]) &&
	       text_skip(&line, TEXT(" ns (end)"));
}

/* The differences are unsigned, so adding them up modulo 2^64 undoes any underflow. */
static bool scan_differences(struct text line, uint64_t *times)
{
	if (!take_number(&line, &times[TIME_SUBMIT]) ||
	    !take_field(&line, TEXT(" ns (queued -> submit), "), &times[TIME_START]) ||
	    !take_field(&line, TEXT(" ns (submit -> start), "), &times[TIME_END]))
		return false;
	times[TIME_START] += times[TIME_SUBMIT];
	times[TIME_END] += times[TIME_START];
	return text_skip(&line, TEXT(" ns (start -> end)"));
}

static bool scan_cliloader(struct text line, struct profile_line *event)
{
	if (text_skip(&line, TEXT("Device Timeline for "))) {
		if (take_name(&line, event) && scan_times(line, event->times))
			event->kind = PROFILE_TIMES;
		return true;
	}
	if (!text_skip(&line, TEXT("Device Time for ")))
		return false;
	if (take_name(&line, event) && scan_differences(line, event->times))
		event->kind = PROFILE_DIFFERENCES;
	return true;
}

/* Timestamp 0, cmd type: 4592, packet 0: global start: 1, global end: 2, context start: ... */
static bool scan_opencl_packet(struct text line, struct profile_line *event)
{
	const char *name = "command";
	int64_t node, type = 0, packet;

	if (take_tag(&line, TEXT("Timestamp "), TEXT(", "), &node))
		take_tag(&line, TEXT("cmd type: "), TEXT(", "), &type);
	if (!take_tag(&line, TEXT("packet "), TEXT(": global start: "), &packet))
		return false;
	if ((uint64_t)(type - CL_COMMAND_FIRST) < ARRAY_SIZE(command_types))
		name = command_types[type - CL_COMMAND_FIRST];
	event->name = hashed(text_of(name));
	event->continues = packet;
	if (take_number(&line, &event->times[TIME_START]) &&
	    take_field(&line, TEXT(", global end: "), &event->times[TIME_END]) &&
	    text_skip(&line, TEXT(",")))
		event->kind = PROFILE_PACKET;
	return true;
}

/* [kernel id: 0, packet: 0, ]globalStartTS: 1, globalEndTS: 2, contextStartTS: ... */
static bool scan_level_zero_packet(struct text line, struct profile_line *event)
{
	int64_t kernel = 0, packet = 0;

	take_tag(&line, TEXT("kernel id: "), TEXT(", "), &kernel);
	take_tag(&line, TEXT("packet: "), TEXT(", "), &packet);
	if (!take_field(&line, TEXT("globalStartTS: "), &event->times[TIME_START]))
		return false;
	event->name = hashed(TEXT("command"));
	event->continues = kernel || packet;
	if (take_field(&line, TEXT(", globalEndTS: "), &event->times[TIME_END]) &&
	    text_skip(&line, TEXT(",")))
		event->kind = PROFILE_PACKET;
	return true;
}

/* DebugMessagesBitmask puts the pid and the time before a line, each in square brackets. */
static struct text without_debug_prefix(struct text line)
{
	struct text tag;

	if (!text_starts_with(line, TEXT("[PID: ")) &&
	    !(*line.at == '[' && is_digit(text_end(line)[-1]) && is_digit(line.at[1])))
		return line;
	for (bool more = true; more && *line.at == '[';)
		more = take_until(&line, TEXT("] "), &tag);
	return line;
}

static bool scan_line(struct text line, struct profile_line *event)
{
	switch (*line.at) {
	case 'D':
		return scan_cliloader(line, event);
	case 'T':
	case 'p':
		return scan_opencl_packet(line, event);
	case 'k':
	case 'g':
		return scan_level_zero_packet(line, event);
	default:
		return false;
	}
}

bool parse_profile_line(struct chunk *chunk, struct text line)
{
	struct profile_line event = { .kind = PROFILE_DAMAGED, .id = UNKNOWN };

	if (!scan_line(without_debug_prefix(rank_label_of(line).rest), &event))
		return false;
	*(struct profile_line *)chunk_emit(chunk, &profile_builder) = event;
	return true;
}
