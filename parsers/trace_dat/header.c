#include "parsers/trace_dat/header.h"

#include "base/units.h"
#include "parsers/trace_dat/sections.h"

#define MOST_BUFFERS 8192
#define LEAST_PAGE_BYTES 64
#define MOST_PAGE_BYTES ((size_t)1 << 20)
/* Version 6 has "options  ", "flyrecord" or "latency  ", and a NUL. */
#define LABEL_BYTES 10

static bool is_counter(struct text clock)
{
	return text_equal(clock, TEXT("counter")) || text_equal(clock, TEXT("uptime")) ||
	       text_equal(clock, TEXT("x86-tsc")) || text_equal(clock, TEXT("ppc-tb"));
}

/* "local global [mono] boot" */
static void read_clocks(struct header *header, struct text clocks)
{
	const char *start = memchr(clocks.at, '[', clocks.length);
	const char *end = memrchr(clocks.at, ']', clocks.length);

	if (start && end && start < end)
		header->has_counter_time = is_counter(text_between(start + 1, end));
}

/* Lines of "4107 Web Content". */
void header_read_task_names(struct header *header, struct cursor *cursor)
{
	struct text rest = cursor_take(cursor, cursor_number(cursor, 8));

	for (const char *end; (end = memchr(rest.at, '\n', rest.length));
	     rest = text_between(end + 1, text_end(rest))) {
		uint64_t tid;
		const char *name = scan_decimal(rest.at, &tid);

		if (tid && *name == ' ' && !text_equal(text_between(name, end), TEXT(" <...>")))
			sequence_name_task(header->sequence, tid, text_between(name + 1, end));
	}
}

/* A buffer that is cut lacks events from all through the capture, not only from its end. */
void header_add_buffer(struct header *header, struct cpu_buffer buffer, uint64_t size)
{
	struct sequence *sequence = header->sequence;
	uint64_t file_bytes = sequence->source->size;
	uint64_t room = buffer.offset < file_bytes ? file_bytes - buffer.offset : 0;

	if (size > room) {
		sequence->is_cut = sequence->is_damaged = true;
		size = room;
	}
	if (!size)
		return;
	/* Buffers that overlap could make a small file take any time to read. */
	if (size > file_bytes - header->buffer_bytes || buffer.page_bytes < LEAST_PAGE_BYTES ||
	    buffer.page_bytes > MOST_PAGE_BYTES) {
		sequence->is_damaged = true;
		return;
	}
	header->buffer_bytes += size;
	header->has_too_many_buffers |= header->file->buffers.count == MOST_BUFFERS;
	buffer.end = buffer.offset + size;
	/* The blocks follow their count. */
	buffer.offset += buffer.is_compressed ? min_size(size, 4) : 0;
	buffer.latest_ns = -1;
	if (!header->has_too_many_buffers)
		*vec_push(&header->file->buffers) = buffer;
}

static void read_buffer_option(struct header *header, struct cursor *option)
{
	uint64_t offset = cursor_number(option, 8);
	struct cpu_buffer buffer = { 0 };

	if (header->version == 6) {
		*vec_push(&header->instances) = offset;
		return;
	}
	if (offset > header->last_buffer_section)
		header->last_buffer_section = offset;
	buffer.is_compressed = sections_is_compressed(header, offset);
	cursor_string(option);
	buffer.has_counter_time = is_counter(cursor_string(option));
	buffer.page_bytes = cursor_number(option, 4);
	for (uint64_t count = cursor_number(option, 4); count && !option->failed; count--) {
		uint64_t size;

		buffer.cpu = cursor_number(option, 4);
		buffer.offset = cursor_number(option, 8);
		size = cursor_number(option, 8);
		/* trace-cmd leaves the count of blocks out of the size. */
		header_add_buffer(header, buffer, size && buffer.is_compressed ? size + 4 : size);
	}
	header->sequence->is_damaged |= option->failed;
}

static uint64_t number_in(struct text text)
{
	char *string = xasprintf("%.*s", (int)text.length, text.at);
	uint64_t number = (uint64_t)strtoll(string, NULL, 0);

	free(string);
	return number;
}

static void read_option(struct header *header, uint64_t id, struct cursor option)
{
	struct trace_dat *file = header->file;

	switch (id) {
	case OPTION_DATE:
		file->clock_offset_ns += number_in(option.pending) * NS_PER_US;
		break;
	case OPTION_OFFSET:
		file->clock_offset_ns += number_in(option.pending);
		break;
	case OPTION_TSC_TO_NS:
		file->clock_multiplier = cursor_number(&option, 4);
		file->clock_shift = cursor_number(&option, 4) % 64;
		break;
	case OPTION_CLOCK:
		read_clocks(header, option.pending);
		break;
	case OPTION_BUFFER:
		read_buffer_option(header, &option);
		break;
	case OPTION_TEXT_BUFFER:
		header->has_text = true;
		break;
	case OPTION_HEADERS:
	case OPTION_FTRACE_FORMATS:
	case OPTION_FORMATS:
	case OPTION_TASK_NAMES:
		if (header->version == 7)
			sections_read_one(header, id, cursor_number(&option, 8));
		break;
	default:
		break;
	}
}

uint64_t header_read_options(struct header *header, struct cursor *cursor)
{
	for (;;) {
		uint64_t id = cursor_number(cursor, 2);
		struct cursor option;

		if (id == OPTION_DONE && header->version == 6)
			return 0;
		option = cursor_in_memory(cursor_take(cursor, cursor_number(cursor, 4)));
		if (cursor->failed)
			return UINT64_MAX;
		if (id == OPTION_DONE)
			return cursor_number(&option, 8);
		read_option(header, id, option);
	}
}

/* Reads the table of a version 6 instance's CPUs, with any options before it. */
static void read_instance(struct header *header, struct cursor *cursor, uint64_t cpu_count)
{
	struct text label = cursor_take(cursor, LABEL_BYTES);
	struct cpu_buffer buffer = { .page_bytes = header->page_bytes };

	if (text_starts_with(label, TEXT("options"))) {
		header_read_options(header, cursor);
		label = cursor_take(cursor, LABEL_BYTES);
	}
	if (text_starts_with(label, TEXT("latency"))) {
		header->has_text = true;
	} else if (text_starts_with(label, TEXT("flyrecord"))) {
		for (; buffer.cpu < cpu_count && !cursor->failed; buffer.cpu++) {
			buffer.offset = cursor_number(cursor, 8);
			header_add_buffer(header, buffer, cursor_number(cursor, 8));
		}
	} else {
		header->sequence->is_damaged = true;
	}
	header->sequence->is_cut |= cursor->failed;
}

static void read_version_6(struct header *header, struct cursor *cursor)
{
	struct layouts *layouts = &header->sequence->layouts;
	uint64_t cpu_count;
	size_t instance_count;

	layouts_read_headers(layouts, cursor);
	layouts_read_system(layouts, cursor);
	layouts_read_systems(layouts, cursor);
	/* The kernel's symbols, and the formats of trace_printk(). */
	cursor_skip(cursor, cursor_number(cursor, 4));
	cursor_skip(cursor, cursor_number(cursor, 4));
	header_read_task_names(header, cursor);
	cpu_count = min_size(cursor_number(cursor, 4), MOST_BUFFERS + 1);
	read_instance(header, cursor, cpu_count);
	/* A file without a list of clocks has padding, which reads as an empty list. */
	read_clocks(header, cursor_take(cursor, cursor_number(cursor, 8)));

	instance_count = header->instances.count;
	header->has_too_many_buffers |= instance_count > MOST_BUFFERS;
	for (size_t i = 0; i < instance_count && !header->has_too_many_buffers; i++) {
		struct cursor table =
			cursor_in_file(header->sequence->source, header->instances.at[i],
				       LABEL_BYTES + 16 * cpu_count);

		read_instance(header, &table, cpu_count);
		cursor_free(&table);
	}
	vec_for_each(buffer, &header->file->buffers)
		buffer->has_counter_time = header->has_counter_time;
}

static int read_all(struct header *header, struct cursor *cursor, struct error *error)
{
	struct text version;
	bool is_big_endian;

	cursor_skip(cursor, strlen(TRACE_DAT_MAGIC));
	version = cursor_string(cursor);
	header->version = version.length == 1 ? *version.at - '0' : 0;
	if (header->version != 6 && header->version != 7 && !cursor->failed)
		return error_set(error, "is a trace.dat of neither version 6 nor 7, which gtline "
					"does not read; pipe trace-cmd report -t into gtline");
	is_big_endian = cursor_number(cursor, 1);
	if (is_big_endian)
		return error_set(error, "is a trace.dat from a big-endian machine, which gtline "
					"does not read; pipe trace-cmd report -t into gtline");
	cursor_skip(cursor, 1);
	header->page_bytes = cursor_number(cursor, 4);
	header->sequence->is_cut = cursor->failed;
	if (header->page_bytes < LEAST_PAGE_BYTES)
		header->sequence->is_damaged = true;
	else if (header->version == 6)
		read_version_6(header, cursor);
	else
		return sections_read_all(header, cursor, error);
	return 0;
}

int trace_dat_read_header(struct sequence *sequence, struct trace_dat *file, struct error *error)
{
	struct cursor cursor = cursor_in_file(sequence->source, 0, UINT64_MAX);
	struct header header = { sequence, file };
	int status = read_all(&header, &cursor, error);

	cursor_free(&cursor);
	vec_free(&header.instances);
	if (status)
		return -1;
	if (header.has_too_many_buffers)
		return error_set(error, "has more than %s buffers of CPUs, which is the limit",
				 units_count(MOST_BUFFERS).text);
	if (header.has_text && !file->buffers.count)
		return error_set(error, "is a trace.dat that holds a latency tracer's text; "
					"pipe trace-cmd report into gtline");
	return 0;
}
