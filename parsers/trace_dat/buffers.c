/* Reads the buffers of a trace.dat in step: always more of the one that is furthest behind. */
#include "base/parallel.h"
#include "parsers/trace_dat/pages.h"

/* trace-cmd compresses 10 pages at a time. Pages that are not compressed are read alike. */
#define PAGES_PER_BLOCK 10
#define MOST_BLOCKS 32
#define MOST_WORKERS 8
/* How much of all buffers together is read ahead, if that is more than a block of each. */
#define READ_AHEAD_BYTES ((size_t)4 << 20)

struct block {
	struct sink bytes;
	size_t unpacked_bytes;
	struct sink records;
	int64_t latest_ns;
};

struct trace_dat_reader {
	struct trace_dat file;
	const struct layouts *layouts;
	struct cpu_buffer *buffer; /* that the blocks are of */
	struct block blocks[MOST_BLOCKS];
	size_t block_count;
	struct unpacker unpackers[MOST_WORKERS];
	size_t worker_count;
};

/* Reads up to @length bytes of @buffer into @bytes. Returns whether all were there. */
static bool take(struct byte_source *source, struct cpu_buffer *buffer, struct sink *bytes,
		 size_t length)
{
	size_t wanted =
		buffer->end - buffer->offset < length ? buffer->end - buffer->offset : length;

	bytes->bytes.count = 0;
	bytes->bytes.count =
		source->read(source, buffer->offset, sink_reserve(bytes, wanted), wanted);
	buffer->offset += wanted;
	return bytes->bytes.count == length;
}

/* Returns false if the block is damaged so that no later one can be found. */
static bool take_block(struct byte_source *source, struct cpu_buffer *buffer, struct block *block)
{
	size_t packed_bytes;

	if (!buffer->is_compressed) {
		take(source, buffer, &block->bytes, (size_t)PAGES_PER_BLOCK * buffer->page_bytes);
		block->unpacked_bytes = block->bytes.bytes.count;
		return block->unpacked_bytes;
	}
	if (!take(source, buffer, &block->bytes, BLOCK_HEADER_BYTES))
		return false;
	packed_bytes = load_le(block->bytes.bytes.at, 4);
	block->unpacked_bytes = load_le(block->bytes.bytes.at + 4, 4);
	return packed_bytes <= MOST_TAKEN_BYTES && block->unpacked_bytes <= MOST_TAKEN_BYTES &&
	       source->may_unpack(source, block->unpacked_bytes) &&
	       take(source, buffer, &block->bytes, packed_bytes);
}

static void take_blocks(struct sequence *sequence, struct trace_dat_reader *reader)
{
	struct cpu_buffer *buffer = reader->buffer;
	size_t bytes = 0;

	reader->block_count = 0;
	while (reader->block_count < MOST_BLOCKS && buffer->offset < buffer->end &&
	       bytes < READ_AHEAD_BYTES / reader->file.buffers.count) {
		struct block *block = &reader->blocks[reader->block_count];

		if (!take_block(sequence->source, buffer, block)) {
			sequence->is_damaged = true;
			buffer->offset = buffer->end;
			return;
		}
		bytes += max_size(block->unpacked_bytes, block->bytes.bytes.count);
		reader->block_count++;
	}
}

static void read_blocks(size_t worker, void *data)
{
	struct trace_dat_reader *reader = data;
	const struct cpu_buffer *buffer = reader->buffer;

	for (size_t i = worker; i < reader->block_count; i += reader->worker_count) {
		struct block *block = &reader->blocks[i];
		struct text pages = sink_contents(&block->bytes);

		if (buffer->is_compressed)
			pages = unpacker_run(&reader->unpackers[worker], reader->file.compression,
					     pages, block->unpacked_bytes);
		sink_reserve(&block->records, 2 * pages.length);
		if (pages.length != block->unpacked_bytes)
			record_add(&block->records, RECORD_DAMAGED, buffer->latest_ns, TEXT(""));
		block->latest_ns =
			pages_read(&reader->file, reader->layouts, buffer, pages, &block->records);
	}
}

/* Of the buffers that have more, the one that has been read to the earliest time; or NULL. */
static struct cpu_buffer *furthest_behind(const struct trace_dat *file)
{
	struct cpu_buffer *found = NULL;

	vec_for_each(buffer, &file->buffers)
		if (buffer->offset < buffer->end &&
		    (!found || buffer->latest_ns < found->latest_ns))
			found = buffer;
	return found;
}

static void choose_buffer(struct sequence *sequence, struct trace_dat_reader *reader)
{
	reader->buffer = furthest_behind(&reader->file);
	sequence->has_ended = !reader->buffer;
	if (reader->buffer)
		sequence->complete_ns = reader->buffer->latest_ns - 1;
}

static int feed(struct sequence *sequence, void *state, struct error *error)
{
	struct trace_dat_reader *reader = state;
	struct cpu_buffer *buffer = reader->buffer;

	(void)error;
	take_blocks(sequence, reader);
	/* The other threads are decoding and building what was read before. */
	reader->worker_count = clamp_i64(min_size(sequence->threads / 2, reader->block_count / 4),
					 1, MOST_WORKERS);
	parallel_for(reader->worker_count, reader->worker_count, read_blocks, reader);
	for (size_t i = 0; i < reader->block_count; i++) {
		buffer->latest_ns = reader->blocks[i].latest_ns;
		sequence_add_run(sequence, &reader->blocks[i].records,
				 buffer - reader->file.buffers.at);
	}
	choose_buffer(sequence, reader);
	return 0;
}

static int open_capture(struct sequence *sequence, void *state, struct error *error)
{
	struct trace_dat_reader *reader = state;

	for (size_t i = 0; i < MOST_BLOCKS; i++)
		reader->blocks[i].bytes = reader->blocks[i].records = sink_to(SINK_MEMORY);
	reader->layouts = &sequence->layouts;
	/* The kernel keeps the names of only the latest tasks, by default 128. */
	sequence->learns_task_names = true;
	sequence_name_task(sequence, 0, TEXT("<idle>"));
	if (trace_dat_read_header(sequence, &reader->file, error))
		return -1;
	choose_buffer(sequence, reader);
	return 0;
}

static void close_capture(void *state)
{
	struct trace_dat_reader *reader = state;

	for (size_t i = 0; i < MOST_BLOCKS; i++) {
		sink_free(&reader->blocks[i].bytes);
		sink_free(&reader->blocks[i].records);
	}
	for (size_t i = 0; i < MOST_WORKERS; i++)
		unpacker_free(&reader->unpackers[i]);
	vec_free(&reader->file.buffers);
}

static bool recognise(struct text head)
{
	return text_starts_with(head, TEXT(TRACE_DAT_MAGIC));
}

static const struct binary_reader trace_dat_reader = {
	"trace.dat", sizeof(struct trace_dat_reader), NULL, open_capture, feed, close_capture,
};

const struct format trace_dat_format = {
	.recognise = recognise,
	.binary = &trace_dat_reader,
	.parse = records_parse,
};
