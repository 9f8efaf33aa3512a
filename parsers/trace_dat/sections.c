#include "parsers/trace_dat/sections.h"

#define MOST_SECTION_BYTES ((size_t)64 << 20)
#define SECTION_HEADER_BYTES 16
#define SECTION_IS_COMPRESSED 1

struct section {
	uint64_t id;
	bool is_compressed;
	uint64_t start;
	uint64_t end; /* 0 if it is not in the file */
};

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

bool sections_is_compressed(const struct header *header, uint64_t offset)
{
	return section_at(header, offset).is_compressed;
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

/* For options, returns what header_read_options() does. Any other section is read only once. */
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
		next = header_read_options(header, cursor);
	else if (section.id == OPTION_HEADERS)
		layouts_read_headers(layouts, cursor);
	else if (section.id == OPTION_FTRACE_FORMATS)
		layouts_read_system(layouts, cursor);
	else if (section.id == OPTION_FORMATS)
		layouts_read_systems(layouts, cursor);
	else
		header_read_task_names(header, cursor);
	header->sequence->is_damaged |= cursor->failed && section.id != OPTION_DONE;
	unpacker_free(&unpacker);
	cursor_free(&packed);
	return next;
}

void sections_read_one(struct header *header, enum option id, uint64_t offset)
{
	struct section section = section_at(header, offset);

	if (section.id == id)
		read_section(header, section);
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
		header_add_buffer(header, buffer, end - buffer.offset);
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

int sections_read_all(struct header *header, struct cursor *cursor, struct error *error)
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
