/* libtraceevent's kbuffer walks pages too, but trusts every length in them. */
#include "parsers/trace_dat/pages.h"

/* A page's commit field is the length of its events, with these flags. */
#define COMMIT_LENGTH_MASK ((1U << 27) - 1)
#define COMMIT_FOLLOWS_LOSS (1U << 31)
#define COMMIT_HAS_LOST_COUNT (1U << 30)

/* An event begins with 5 bits of type and 27 of time. Types up to 28 are its length in words. */
#define TYPE_BITS 5
#define DELTA_BITS 27
#define ABSOLUTE_TIME_MASK ((UINT64_C(1) << 59) - 1)

enum event_type {
	TYPE_LONG = 0,
	TYPE_PADDING = 29,
	TYPE_TIME_EXTEND = 30,
	TYPE_TIME_STAMP = 31,
};

struct page_reader {
	const struct trace_dat *file;
	const struct layouts *layouts;
	struct sink *records;
	const struct cpu_buffer *buffer;
	int64_t latest_ns;
	bool follows_loss;
	uint64_t lost_count;
};

static void add_notice(struct page_reader *reader, enum record_kind kind, uint64_t number)
{
	record_add(reader->records, kind, reader->latest_ns, TEXT(""))->number = number;
}

static uint64_t to_ns(const struct trace_dat *file, uint64_t time)
{
	uint64_t low, high;

	if (!file->clock_multiplier)
		return time + file->clock_offset_ns;
	low = (time & UINT32_MAX) * file->clock_multiplier;
	high = (time >> 32) * file->clock_multiplier;
	if (file->clock_shift > 32)
		return ((high + (low >> 32)) >> (file->clock_shift - 32)) + file->clock_offset_ns;
	return (high << (32 - file->clock_shift)) + (low >> file->clock_shift) +
	       file->clock_offset_ns;
}

static bool add_event(struct page_reader *reader, uint64_t time, struct text raw)
{
	struct place id = reader->layouts->id;
	uint64_t time_ns = to_ns(reader->file, time);
	const struct layout *layout;
	struct record *record;

	if (time_ns > LATEST_EVENT_NS || id.size != 2 || raw.length < id.offset + 2U)
		return false;
	reader->latest_ns = (int64_t)time_ns;
	layout = layouts_find(reader->layouts, load_le(raw.at + id.offset, 2));
	if (reader->follows_loss)
		add_notice(reader, RECORD_LOST, reader->lost_count);
	reader->follows_loss = false;
	record = record_add_event(reader->records, layout, reader->latest_ns, raw);
	record->cpu = reader->buffer->cpu;
	record->has_counter_time =
		reader->buffer->has_counter_time && !reader->file->clock_multiplier;
	return true;
}

/* Returns false at an event that cannot be read. */
static bool read_events(struct page_reader *reader, uint64_t time, struct text events)
{
	for (const char *at = events.at, *end = text_end(events); at < end;) {
		uint64_t type, delta, word = 0, length;

		if (end - at < 4)
			return false;
		type = load_le(at, 4) & ((1 << TYPE_BITS) - 1);
		delta = load_le(at, 4) >> TYPE_BITS;
		at += 4;
		length = 4 * type;
		if (type == TYPE_PADDING && !delta)
			return true;
		if (type == TYPE_LONG || type >= TYPE_PADDING) {
			if (end - at < 4)
				return false;
			word = load_le(at, 4);
			at += 4;
			/* Such a length counts its own word. */
			length = type > TYPE_PADDING ? 0 : (word - 4 + 3) & ~UINT64_C(3);
		}
		if (length > (size_t)(end - at))
			return false;
		if (type == TYPE_TIME_STAMP)
			time = (time & ~ABSOLUTE_TIME_MASK) | word << DELTA_BITS | delta;
		else
			time += delta + (type == TYPE_TIME_EXTEND ? word << DELTA_BITS : 0);
		if (type < TYPE_PADDING && !add_event(reader, time, (struct text){ at, length }))
			return false;
		at += length;
	}
	return true;
}

static bool read_page(struct page_reader *reader, struct text page, size_t page_bytes)
{
	size_t commit_bytes = reader->layouts->commit_bytes == 4 ? 4 : 8, start = 8 + commit_bytes;
	uint64_t commit;
	size_t end;

	if (page.length < start)
		return false;
	commit = load_le(page.at + 8, 4);
	end = start + (commit & COMMIT_LENGTH_MASK);
	if (end > page_bytes)
		return false;
	if (commit & COMMIT_FOLLOWS_LOSS) {
		reader->follows_loss = true;
		reader->lost_count =
			commit & COMMIT_HAS_LOST_COUNT && end + commit_bytes <= page.length
				? load_le(page.at + end, commit_bytes)
				: 0;
	}
	return read_events(reader, load_le64(page.at),
			   text_between(page.at + start, page.at + min_size(end, page.length)));
}

int64_t pages_read(const struct trace_dat *file, const struct layouts *layouts,
		   const struct cpu_buffer *buffer, struct text pages, struct sink *records)
{
	struct page_reader reader = { file, layouts, records, buffer, buffer->latest_ns };

	for (size_t at = 0; at < pages.length; at += buffer->page_bytes) {
		struct text page = { pages.at + at,
				     min_size(buffer->page_bytes, pages.length - at) };

		if (!read_page(&reader, page, buffer->page_bytes))
			add_notice(&reader, RECORD_DAMAGED, 0);
	}
	if (reader.follows_loss)
		add_notice(&reader, RECORD_LOST, reader.lost_count);
	return reader.latest_ns;
}
