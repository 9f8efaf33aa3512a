#include "parsers/trace_dat/header.h"

#include "base/units.h"

#define MOST_BUFFERS 8192
#define MOST_SECTION_BYTES ((size_t)64 << 20)
#define LEAST_PAGE_BYTES 64
#define MOST_PAGE_BYTES ((size_t)1 << 20)
#define SECTION_HEADER_BYTES 16
#define SECTION_IS_COMPRESSED 1
/* Version 6 has "options  ", "flyrecord" or "latency  ", and a NUL. */
#define LABEL_BYTES 10

/* An option that points to a section has the section's id. */
enum option {
	OPTION_DONE = 0, /* as a section, the options */
	OPTION_DATE = 1,
	OPTION_BUFFER = 3,
	OPTION_CLOCK = 4,
	OPTION_OFFSET = 7,
	OPTION_TSC_TO_NS = 14,
	OPTION_HEADERS = 16,
	OPTION_FTRACE_FORMATS = 17,
	OPTION_FORMATS = 18,
	OPTION_TASK_NAMES = 21,
	OPTION_TEXT_BUFFER = 22,
};

struct header {
	struct sequence *sequence;
	struct trace_dat *file;
	int version;
	uint32_t page_bytes;
	bool has_counter_time; /* unless a buffer names a clock of its own */
	bool has_text;
	bool has_too_many_buffers;
	uint64_t buffer_bytes;
	uint64_t last_buffer_section;
	uint32_t sections_read;	 /* a bit for each id */
	VEC(uint64_t) instances; /* of version 6: where the table of each one's CPUs is */
};

struct section {
	uint64_t id;
	bool is_compressed;
	uint64_t start;
	uint64_t end; /* 0 if it is not in the file */
};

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
static void read_task_names(struct header *header, struct cursor *cursor)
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
static void add_buffer(struct header *header, struct cpu_buffer buffer, uint64_t size)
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

/* The @size bytes at @offset as a number, or 0 if the file ends before them. */
static uint64_t number_at(const struct header *header, uint64_t offset, size_t size)
{
	struct cursor cursor = cursor_in_file(header->sequence->source, offset, size);
	uint64_t number = cursor_number(&cursor, size);

	cursor_free(&cursor);
	return number;
}

static struct section section_at(const struct header *header, uint64_t offset)
{
	uint64_t file_bytes = header->sequence->source->size, size;

	if (offset > file_bytes || file_bytes - offset < SECTION_HEADER_BYTES)
		return (struct section){ 0 };
	size = number_at(header, offset + 8, 8);
	return (struct section){
		number_at(header, offset, 2),
		number_at(header, offset + 2, 2) & SECTION_IS_COMPRESSED,
		offset + SECTION_HEADER_BYTES,
		offset + SECTION_HEADER_BYTES + (size < file_bytes ? size : file_bytes),
	};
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
	buffer.is_compressed = section_at(header, offset).is_compressed;
	cursor_string(option);
	buffer.has_counter_time = is_counter(cursor_string(option));
	buffer.page_bytes = cursor_number(option, 4);
	for (uint64_t count = cursor_number(option, 4); count && !option->failed; count--) {
		uint64_t size;

		buffer.cpu = cursor_number(option, 4);
		buffer.offset = cursor_number(option, 8);
		size = cursor_number(option, 8);
		/* trace-cmd leaves the count of blocks out of the size. */
		add_buffer(header, buffer, size && buffer.is_compressed ? size + 4 : size);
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

static uint64_t read_section(struct header *header, struct section section);

static void read_option(struct header *header, uint64_t id, struct cursor option)
{
	struct trace_dat *file = header->file;
	struct section section;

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
		section = section_at(header, cursor_number(&option, 8));
		if (header->version == 7 && section.id == id)
			read_section(header, section);
		break;
	default:
		break;
	}
}

/* Returns where the next section of options is, or 0 if there is none; UINT64_MAX on failure. */
static uint64_t read_options(struct header *header, struct cursor *cursor)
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

static struct text unpack_section(struct header *header, struct cursor *cursor,
				  struct unpacker *unpacker)
{
	struct byte_source *source = header->sequence->source;
	uint64_t packed_bytes = cursor_number(cursor, 4), size = cursor_number(cursor, 4);

	if (size > MOST_SECTION_BYTES || !source->may_unpack(source, size))
		return TEXT("");
	return unpacker_run(unpacker, header->file->compression, cursor_take(cursor, packed_bytes),
			    size);
}

/* For a section of options, returns what read_options() does. Any other is read only once. */
static uint64_t read_section(struct header *header, struct section section)
{
	struct cursor packed = cursor_in_file(header->sequence->source, section.start,
					      section.end - section.start);
	struct layouts *layouts = &header->sequence->layouts;
	struct cursor unpacked, *cursor = &packed;
	struct unpacker unpacker = { 0 };
	uint64_t next = 0;

	if (section.id != OPTION_DONE && header->sections_read >> section.id & 1)
		return 0;
	header->sections_read |= 1U << section.id;
	if (section.is_compressed) {
		unpacked = cursor_in_memory(unpack_section(header, &packed, &unpacker));
		cursor = &unpacked;
	}
	if (section.id == OPTION_DONE)
		next = read_options(header, cursor);
	else if (section.id == OPTION_HEADERS)
		layouts_read_headers(layouts, cursor);
	else if (section.id == OPTION_FTRACE_FORMATS)
		layouts_read_system(layouts, cursor);
	else if (section.id == OPTION_FORMATS)
		layouts_read_systems(layouts, cursor);
	else
		read_task_names(header, cursor);
	header->sequence->is_damaged |= cursor->failed && section.id != OPTION_DONE;
	unpacker_free(&unpacker);
	cursor_free(&packed);
	return next;
}

/* Where the buffer that begins at @offset ends: after its blocks, or where time starts again. */
static uint64_t find_buffer_end(const struct header *header, struct section section,
				uint64_t offset)
{
	uint64_t previous = 0, time;

	if (section.is_compressed) {
		uint64_t count = number_at(header, offset, 4);

		for (offset += 4; count && offset < section.end; count--)
			offset += BLOCK_HEADER_BYTES + number_at(header, offset, 4);
		return offset;
	}
	for (; offset < section.end && (time = number_at(header, offset, 8)) >= previous;
	     offset += header->page_bytes)
		previous = time;
	return offset;
}

/* Each buffer begins at a page of the file. CPUs are numbered as if none had been left out. */
static void find_buffers(struct header *header, struct section section)
{
	struct cpu_buffer buffer = { .page_bytes = header->page_bytes,
				     .is_compressed = section.is_compressed,
				     .has_counter_time = header->has_counter_time };
	uint64_t file_bytes = header->sequence->source->size;

	header->sequence->is_damaged |= section.end > file_bytes;
	section.end = section.end < file_bytes ? section.end : file_bytes;
	for (uint64_t end = section.start; !header->has_too_many_buffers; buffer.cpu++) {
		buffer.offset =
			(end + buffer.page_bytes - 1) / buffer.page_bytes * buffer.page_bytes;
		if (buffer.offset >= section.end)
			break;
		end = find_buffer_end(header, section, buffer.offset);
		add_buffer(header, buffer, end - buffer.offset);
	}
}

/* The options that point to the buffers are written last, so a file that is cut is searched. */
static void find_sections(struct header *header, uint64_t offset)
{
	for (struct section section; (section = section_at(header, offset)).end;
	     offset = section.end) {
		if (section.id == OPTION_BUFFER && offset > header->last_buffer_section)
			find_buffers(header, section);
		else if ((section.id >= OPTION_HEADERS && section.id <= OPTION_FORMATS) ||
			 section.id == OPTION_TASK_NAMES)
			read_section(header, section);
	}
}

static int read_version_7(struct header *header, struct cursor *cursor, struct error *error)
{
	struct text compression = cursor_string(cursor);
	uint64_t offset, earliest = 0;

	if (text_equal(compression, TEXT("zstd")))
		header->file->compression = COMPRESSION_ZSTD;
	else if (text_equal(compression, TEXT("zlib")))
		header->file->compression = COMPRESSION_ZLIB;
	else if (!text_equal(compression, TEXT("none")) && !cursor->failed)
		return error_set(
			error, "is a trace.dat compressed with neither zstd nor zlib, "
			       "which gtline does not read; pipe trace-cmd report -t into gtline");
	cursor_string(cursor);
	offset = cursor_number(cursor, 8);
	do {
		struct section section = section_at(header, offset);

		if (!section.end || section.id != OPTION_DONE || !offset || offset < earliest) {
			header->sequence->is_cut = true;
			find_sections(header, cursor_offset(cursor));
			break;
		}
		earliest = section.end;
		offset = read_section(header, section);
	} while (offset);
	return 0;
}

/* Reads the table of a version 6 instance's CPUs, with any options before it. */
static void read_instance(struct header *header, struct cursor *cursor, uint64_t cpu_count)
{
	struct text label = cursor_take(cursor, LABEL_BYTES);
	struct cpu_buffer buffer = { .page_bytes = header->page_bytes };

	if (text_starts_with(label, TEXT("options"))) {
		read_options(header, cursor);
		label = cursor_take(cursor, LABEL_BYTES);
	}
	if (text_starts_with(label, TEXT("latency"))) {
		header->has_text = true;
	} else if (text_starts_with(label, TEXT("flyrecord"))) {
		for (; buffer.cpu < cpu_count && !cursor->failed; buffer.cpu++) {
			buffer.offset = cursor_number(cursor, 8);
			add_buffer(header, buffer, cursor_number(cursor, 8));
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
	read_task_names(header, cursor);
	cpu_count = min_size(cursor_number(cursor, 4), MOST_BUFFERS + 1);
	read_instance(header, cursor, cpu_count);
	/* The list of clocks, if it is there. Else there is padding, which reads as an empty list.
	 */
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
		return read_version_7(header, cursor, error);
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
