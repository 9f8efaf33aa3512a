#include "parsers/kernel/tracepoints.h"

#include <stddef.h>

#include "base/words.h"
#include "parsers/kernel/fields.h"
#include "parsers/kernel/prefix.h"

/* The timestamp ends within this many bytes of the start of a line, in any layout. */
#define LONGEST_PREFIX 160
/* A colon this near the start may be part of the task's name. */
#define TASK_COLUMN 17

#define KNOWN_LEAD_BITS 7
#define KNOWN_NAME_BITS 7
/* Enough for the longest names, which perf aligns to the right. */
#define HASHED_NAME_BYTES 40

struct event_name {
	struct text written; /* from after the time to the byte after its colon */
	struct text name;
	const struct tracepoint *tracepoint; /* or NULL */
	bool has_subsystem;		     /* which only perf prints */
};

/* All of a line before the last number of its time. */
struct lead {
	uint64_t hash;
	int64_t seconds_ns;
	struct prefix prefix;
	uint16_t prefix_length;
	enum __attribute__((packed)) {
		PREFIX_UNREAD, /* only an event with a handler needs it */
		PREFIX_OF_PERF,
		PREFIX_OF_OTHERS,
	} state;
};

/* What one line leaves for the next lines of its chunk. */
struct line_memo {
	struct lead leads[1 << KNOWN_LEAD_BITS]; /* a chunk has few tasks and few seconds */
	struct event_name names[1 << KNOWN_NAME_BITS];
	struct payload_memo payload;
};

static struct line_memo *memo_of(struct chunk *chunk)
{
	return chunk_memo(chunk, &kernel_builder, sizeof(struct line_memo));
}

static const char *skip_blanks(const char *at)
{
	uint64_t others;

	while (!(others = load_le64(at) ^ 0x2020202020202020))
		at += 8;
	at += __builtin_ctzll(others) / 8;
	return *at == '\t' ? at + strspn(at, " \t") : at;
}

/* @count is 0 if the tool does not say how many. */
static void emit_loss(struct chunk *chunk, uint64_t count)
{
	*(struct kernel_event *)chunk_emit(chunk, &kernel_builder) =
		(struct kernel_event){ .subsystem = SUBSYSTEM_NOTICE,
				       .kind = NOTICE_LOST,
				       .is_untimed = true,
				       .fields.notice = { count } };
}

static uint64_t number_at(const char *at)
{
	uint64_t value;

	scan_decimal(at, &value);
	return value;
}

/* "# entries-in-buffer/entries-written: 5000/7200": the ring overwrote the difference. */
static void read_entry_counts(struct chunk *chunk, const char *at)
{
	uint64_t kept;

	at = scan_decimal(skip_blanks(at), &kept);
	if (*at == '/' && number_at(at + 1) > kept)
		emit_loss(chunk, number_at(at + 1) - kept);
}

/* The lines with no timestamp in which the tools admit to losing events. */
static bool parse_notice(struct chunk *chunk, struct text line)
{
	const char *bracket;

	if (text_skip(&line, TEXT("# entries-in-buffer/entries-written:"))) {
		read_entry_counts(chunk, line.at);
	} else if (text_starts_with(line, TEXT("Processed ")) &&
		   text_ends_with(line, TEXT(" chunks!"))) {
		emit_loss(chunk, 0);
	} else if ((text_ends_with(line, TEXT("EVENTS DROPPED]")) ||
		    text_ends_with(line, TEXT(" EVENTS]"))) &&
		   text_find(line, TEXT("CPU:")) &&
		   (bracket = memrchr(line.at, '[', line.length))) {
		emit_loss(chunk, number_at(bracket + (bracket[1] == 'L' ? strlen("[LOST ") : 1)));
	} else {
		return false;
	}
	return true;
}

/* Reads the "name:" or "subsystem:name:" that comes at @at, or after a gap or a period there. */
static bool read_event_name(const char *at, const char *end, struct event_name *found)
{
	const char *start = at, *colon;

	at = skip_blanks(at);
	if (*at == '(' || is_digit(*at)) {
		while (at < end && !is_blank(*at))
			at++;
		at = skip_blanks(at);
	}
	if (at >= end || !is_letter(*at) || (colon = find_in_line(at, ':')) >= end)
		return false;
	found->has_subsystem = colon + 1 < end && !is_blank(colon[1]);
	if (found->has_subsystem) {
		at = colon + 1;
		colon = find_in_line(at, ':');
	}
	if (colon >= end)
		return false;
	found->written = text_between(start, colon + 2);
	found->name = text_between(at, colon);
	found->tracepoint = catalog_find(found->name);
	return true;
}

/* Likewise, but returns the name or NULL. Most were read before. */
static const struct event_name *find_event_name(const char *at, const char *end,
						struct line_memo *memo)
{
	size_t slot = quick_hash(at, HASHED_NAME_BYTES) >> (64 - KNOWN_NAME_BITS);
	struct event_name *known = &memo->names[slot], name;

	if (starts_as_earlier(text_between(at, end), known->written))
		return known;
	if (!read_event_name(at, end, &name))
		return NULL;
	*known = name;
	return known;
}

/* Emits an event with what its line tells of its time. */
static ALWAYS_INLINE struct kernel_event *emit_timed(struct chunk *chunk, struct text line,
						     const struct timestamp *time)
{
	struct kernel_event *event = chunk_emit(chunk, &kernel_builder);

	/* The caller fills in the fields, which are too large to clear first. */
	memset(event, 0, offsetof(struct kernel_event, fields));
	event->time_ns = time->ns;
	if (time->start > line.at)
		event->has_prefix = true;
	else
		event->opens_input = chunk->first && line.at == chunk->bytes;
	if (time->is_counter)
		event->has_counter_time = true;
	if (text_end(line) == chunk->bytes + chunk->length)
		event->ends_input = true;
	return event;
}

/* Completes @time, whose last number has been read. Returns NULL if it is no time after all. */
static ALWAYS_INLINE struct lead *read_lead(const char *line, struct timestamp *time,
					    struct line_memo *memo)
{
	struct text text = text_between(line, time->start);
	uint64_t hash = text_hash(text) | 1;
	struct lead *lead = &memo->leads[hash >> (64 - KNOWN_LEAD_BITS)];

	if (lead->hash != hash) {
		struct text prefix = text;
		int64_t seconds_ns;

		if (!prefix_take_seconds(&prefix, &seconds_ns))
			return NULL;
		*lead = (struct lead){ hash, seconds_ns, .prefix_length = prefix.length };
	}
	time->start = line + lead->prefix_length;
	time->ns += lead->seconds_ns;
	return lead;
}

static ALWAYS_INLINE void read_prefix(struct kernel_event *event, const char *line,
				      struct lead *lead, bool from_perf)
{
	if (lead->state != (from_perf ? PREFIX_OF_PERF : PREFIX_OF_OTHERS)) {
		lead->state = from_perf ? PREFIX_OF_PERF : PREFIX_OF_OTHERS;
		lead->prefix = prefix_read((struct text){ line, lead->prefix_length }, from_perf);
	}
	event->task = lead->prefix.task;
	event->cpu = lead->prefix.cpu;
	event->context = lead->prefix.context;
}

/* Reads the event's own fields, which follow @after_name. */
static ALWAYS_INLINE void read_payload(struct kernel_event *event, const char *after_name,
				       const char *end, const struct tracepoint *tracepoint,
				       struct line_memo *memo)
{
	const char *payload = skip_blanks(after_name);

	catalog_begin(event, tracepoint);
	fields_read(event, text_between(payload < end ? payload : end, end), &memo->payload);
	catalog_check(event, tracepoint);
}

bool tracepoint_parse_line(struct chunk *chunk, struct text line)
{
	const char *end = text_end(line), *limit = line.at + min_size(line.length, LONGEST_PREFIX);
	struct timestamp other_time = { 0 };
	struct text other_name = { 0 };

	if (text_starts_with(line, TEXT("# ")))
		return parse_notice(chunk, line);
	for (const char *colon = line.at; (colon = find_in_line(colon + 1, ':')) < limit;) {
		const struct event_name *name;
		struct line_memo *memo;
		struct timestamp time;
		struct lead *lead;

		if (!is_blank(colon[1]) || !prefix_read_last_number(line.at, colon, &time))
			continue;
		memo = memo_of(chunk);
		lead = read_lead(line.at, &time, memo);
		if (!lead)
			continue;
		name = find_event_name(colon + 1, end, memo);
		if (!name) {
			struct text rest = text_trim(text_between(colon + 1, end));

			if (!text_skip(&rest, TEXT("PERF_RECORD_LOST")))
				continue;
			emit_loss(chunk, text_skip(&rest, TEXT(" lost ")) ? number_at(rest.at) : 0);
			return true;
		}
		if (name->tracepoint) {
			struct kernel_event *event = emit_timed(chunk, line, &time);

			read_prefix(event, line.at, lead, name->has_subsystem);
			read_payload(event, colon + name->written.length, end, name->tracepoint,
				     memo);
			return true;
		}
		/* A log may have "0000:00:02.0: vgaarb:", but a tracer prints microseconds. */
		if (time.is_counter ||
		    (is_digit(colon[-1]) && colon - time.start < (ptrdiff_t)strlen("0.000000")) ||
		    memchr(name->name.at, ' ', name->name.length))
			continue;
		other_time = time;
		other_name = name->name;
		if (colon - line.at > TASK_COLUMN)
			break;
	}
	if (!other_name.length)
		return parse_notice(chunk, line);
	catalog_begin_other(emit_timed(chunk, line, &other_time), other_name);
	return true;
}
