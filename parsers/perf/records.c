/* Reads the records of a perf.data. tools/perf/Documentation/perf.data-file-format.txt has them. */
#include <linux/perf_event.h>
#include <zstd.h>

#include "parsers/perf/header.h"

#define HEADER_BYTES sizeof(struct perf_event_header)
#define RUN_BYTES ((size_t)64 << 10)
#define UNPACKED_BYTES ((size_t)128 << 10)
/* The kernel's types begin at 1 and perf's own at 64. Each has used about 20 so far. */
#define TYPES_EACH 40

enum tool_record {
	TOOL_ATTRIBUTES = 64,
	TOOL_TRACING_DATA = 66,
	TOOL_FINISHED_ROUND = 68,
	TOOL_AUXTRACE = 71,
	TOOL_FEATURE = 80,
	TOOL_COMPRESSED = 81,
	TOOL_COMPRESSED_PADDED = 83,
};

struct perf_reader {
	struct perf_events events;
	struct cursor file;
	bool is_out_of_sync; /* since damage, no sample has shown where records begin */

	/* With -z, one zstd stream runs through all compressed records, and holds the kernel's. */
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer packed; /* lies in the buffer of @file */
	bool may_unpack_more;
	struct sink buffer;
	struct cursor unpacked;

	struct sink run;
	int64_t previous_ns;
	int64_t latest_ns;
	int64_t latest_of_last_round_ns;
};

/* A record earlier than the one before it is from the next CPU's buffer, and begins a run. */
static inline struct sink *run_for(struct sequence *sequence, struct perf_reader *reader,
				   int64_t time_ns)
{
	if (time_ns < reader->previous_ns)
		sequence_add_run(sequence, &reader->run, 0);
	if (!reader->run.bytes.at)
		sink_reserve(&reader->run, RUN_BYTES);
	reader->previous_ns = time_ns;
	reader->latest_ns = max_i64(reader->latest_ns, time_ns);
	return &reader->run;
}

static void lose_sync(struct perf_reader *reader)
{
	if (!reader->is_out_of_sync)
		record_add(&reader->run, RECORD_DAMAGED, reader->previous_ns, TEXT(""));
	reader->is_out_of_sync = true;
}

/* A tracepoint's record begins with its id, which must be the event's. */
static bool is_of_event(const struct layouts *layouts, const struct perf_event *event,
			struct text raw)
{
	return layouts->id.size == 2 && raw.length >= layouts->id.offset + 2U &&
	       load_le(raw.at + layouts->id.offset, 2) == event->config;
}

static bool take_sample(struct sequence *sequence, struct perf_reader *reader, struct text bytes)
{
	struct text raw;
	const struct perf_event *event = perf_read_sample(&reader->events, bytes, &raw);
	struct record *record;
	int64_t time_ns;

	if (!event || (reader->is_out_of_sync && !is_of_event(&sequence->layouts, event, raw)))
		return false;
	reader->is_out_of_sync = false;
	if (!event->time_at)
		return true;
	time_ns = (int64_t)load_le64(bytes.at + event->time_at);
	record = record_add_event(run_for(sequence, reader, time_ns), event->layout, time_ns, raw);
	if (event->tid_at) {
		record->pid = load_le(bytes.at + event->tid_at, 4);
		record->tid = load_le(bytes.at + event->tid_at + 4, 4);
	}
	if (event->cpu_at)
		record->cpu = load_le(bytes.at + event->cpu_at, 2);
	return true;
}

static struct record *add_for(struct sequence *sequence, struct perf_reader *reader,
			      struct text bytes, enum record_kind kind, struct text payload)
{
	int64_t time_ns = perf_read_time(&reader->events, bytes) ?: reader->previous_ns;

	return record_add(run_for(sequence, reader, time_ns), kind, time_ns, payload);
}

static void take_kernel_record(struct sequence *sequence, struct perf_reader *reader, uint32_t type,
			       struct text bytes)
{
	const char *body = bytes.at + HEADER_BYTES;
	struct record *record;

	if (bytes.length < HEADER_BYTES + 16)
		return;
	if (type == PERF_RECORD_LOST) {
		record = add_for(sequence, reader, bytes, RECORD_LOST, TEXT(""));
		record->number = load_le64(body + 8);
	} else if (type == PERF_RECORD_COMM) {
		record = add_for(sequence, reader, bytes, RECORD_NAME,
				 text_until_nul(text_between(body + 8, text_end(bytes))));
		record->tid = load_le(body + 4, 4);
	} else if (type == PERF_RECORD_FORK) {
		record = add_for(sequence, reader, bytes, RECORD_FORK, TEXT(""));
		record->tid = load_le(body + 8, 4);
		record->number = load_le(body + 12, 4);
	}
}

/* perf has emptied every buffer once. Nothing still to come is older than the round before. */
static void finish_round(struct sequence *sequence, struct perf_reader *reader)
{
	sequence_add_run(sequence, &reader->run, 0);
	sequence->complete_ns = reader->latest_of_last_round_ns;
	reader->latest_of_last_round_ns = reader->latest_ns;
}

static int take_attributes(struct sequence *sequence, struct perf_reader *reader, struct text body,
			   struct error *error)
{
	size_t size = body.length < 8 ? 0 : min_size(load_le(body.at + 4, 4), body.length);

	return perf_events_add(&reader->events, &sequence->layouts, (struct text){ body.at, size },
			       text_between(body.at + size, text_end(body)), error);
}

static void begin_unpacking(struct perf_reader *reader, struct text packed)
{
	if (!reader->zstd)
		reader->zstd = alloc_check(ZSTD_createDCtx());
	reader->packed = (ZSTD_inBuffer){ packed.at, packed.length };
	reader->may_unpack_more = true;
}

static int take_tool_record(struct sequence *sequence, struct perf_reader *reader, uint32_t type,
			    struct text bytes, struct error *error)
{
	struct cursor body =
		cursor_in_memory(text_between(bytes.at + HEADER_BYTES, text_end(bytes)));

	switch (type) {
	case TOOL_ATTRIBUTES:
		return take_attributes(sequence, reader, body.pending, error);
	case TOOL_FEATURE:
		return perf_read_feature(sequence, &reader->events, cursor_number(&body, 8), &body,
					 error);
	case TOOL_TRACING_DATA:
		body = cursor_in_memory(cursor_take(&reader->file, cursor_number(&body, 4)));
		perf_read_tracing_data(sequence, &reader->events, &body);
		break;
	case TOOL_FINISHED_ROUND:
		finish_round(sequence, reader);
		break;
	case TOOL_AUXTRACE:
		cursor_skip(&reader->file, cursor_number(&body, 8));
		break;
	case TOOL_COMPRESSED:
		begin_unpacking(reader, body.pending);
		break;
	case TOOL_COMPRESSED_PADDED:
		begin_unpacking(reader, cursor_take(&body, cursor_number(&body, 8)));
		break;
	default:
		break;
	}
	return 0;
}

/* Unpacks more behind the start of a record that is left over. Nothing after an error can be. */
static void unpack(struct sequence *sequence, struct perf_reader *reader)
{
	struct text left = reader->unpacked.pending;
	char *start = sink_reserve(&reader->buffer, UINT16_MAX + UNPACKED_BYTES);
	ZSTD_outBuffer out = { start + left.length, UNPACKED_BYTES };

	memmove(start, left.at, left.length);
	if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &reader->packed)) ||
	    !sequence->source->may_unpack(sequence->source, out.pos))
		sequence->is_damaged = sequence->has_ended = true;
	reader->unpacked = cursor_in_memory((struct text){ start, left.length + out.pos });
	reader->may_unpack_more = out.pos == out.size || reader->packed.pos < reader->packed.size;
}

static inline bool is_plausible(const struct perf_reader *reader, const char *header)
{
	uint32_t type = load_le(header, 4);

	if (load_le(header + 6, 2) < HEADER_BYTES)
		return false;
	return type == PERF_RECORD_SAMPLE ||
	       (!reader->is_out_of_sync &&
		(type - 1 < TYPES_EACH || type - TOOL_ATTRIBUTES < TYPES_EACH));
}

/* Takes a record, or a byte of damage. Returns 1 if @cursor has neither, else 0; or -1. */
static inline int take_record(struct sequence *sequence, struct perf_reader *reader,
			      struct cursor *cursor, struct error *error)
{
	struct text bytes = { cursor_peek(cursor, HEADER_BYTES) };
	uint32_t type;

	if (!bytes.at)
		return 1;
	type = load_le(bytes.at, 4);
	bytes.length = load_le(bytes.at + 6, 2);
	if (is_plausible(reader, bytes.at)) {
		bytes.at = cursor_peek(cursor, bytes.length);
		if (!bytes.at)
			return 1;
		if (type != PERF_RECORD_SAMPLE || take_sample(sequence, reader, bytes)) {
			cursor_pass(cursor, bytes.length);
			if (type >= TOOL_ATTRIBUTES && cursor == &reader->file)
				return take_tool_record(sequence, reader, type, bytes, error);
			if (type != PERF_RECORD_SAMPLE)
				take_kernel_record(sequence, reader, type, bytes);
			return 0;
		}
	}
	lose_sync(reader);
	cursor_skip(cursor, 1);
	return 0;
}

static void end(struct sequence *sequence, const struct perf_reader *reader)
{
	sequence->has_ended = true;
	sequence->is_cut |= reader->file.failed || reader->unpacked.pending.length ||
			    (reader->file.pending.length && !reader->is_out_of_sync);
}

static int feed(struct sequence *sequence, void *state, struct error *error)
{
	struct perf_reader *reader = state;
	uint64_t run_count = sequence->run_count;

	/* The margin is for one more record, so that a run seldom has to grow. */
	while (!sequence->has_ended && sequence->run_count == run_count &&
	       reader->run.bytes.count < RUN_BYTES - 1024) {
		int status =
			reader->zstd ? take_record(sequence, reader, &reader->unpacked, error) : 1;

		if (status > 0 && reader->may_unpack_more)
			unpack(sequence, reader);
		else if (status > 0 &&
			 (status = take_record(sequence, reader, &reader->file, error)) > 0)
			end(sequence, reader);
		if (status < 0)
			return -1;
	}
	if (sequence->has_ended || sequence->run_count == run_count)
		sequence_add_run(sequence, &reader->run, 0);
	return 0;
}

static int open_capture(struct sequence *sequence, void *state, struct error *error)
{
	struct perf_reader *reader = state;

	reader->run = reader->buffer = sink_to(SINK_MEMORY);
	reader->unpacked = cursor_in_memory(TEXT(""));
	sequence_name_task(sequence, 0, TEXT("swapper"));
	return perf_read_header(sequence, &reader->events, &reader->file, error);
}

static void close_capture(void *state)
{
	struct perf_reader *reader = state;

	perf_events_free(&reader->events);
	cursor_free(&reader->file);
	ZSTD_freeDCtx(reader->zstd);
	sink_free(&reader->buffer);
	sink_free(&reader->run);
}

static bool is_from_pipe(struct text head)
{
	return head.length >= PERF_PIPE_HEADER_BYTES &&
	       load_le64(head.at + strlen(PERF_MAGIC)) == PERF_PIPE_HEADER_BYTES;
}

/* The magic is a 64-bit number, so a big-endian machine writes it backwards. */
static bool recognise(struct text head)
{
	return text_starts_with(head, TEXT(PERF_MAGIC)) ||
	       text_starts_with(head, TEXT("2ELIFREP")) || text_starts_with(head, TEXT("PERFFILE"));
}

static const struct binary_reader perf_data_reader = {
	"perf.data", sizeof(struct perf_reader), is_from_pipe, open_capture, feed, close_capture,
};

const struct format perf_data_format = {
	.recognise = recognise,
	.binary = &perf_data_reader,
	.parse = records_parse,
};
