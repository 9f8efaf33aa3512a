#include "src/reader.h"

#include "parsers/binary/sequence.h"
#include "parsers/diagnose.h"
#include "src/decoder.h"
#include "src/pipeline.h"
#include "src/spool.h"

struct slot {
	struct sink buffer;
	struct chunk chunk;
	size_t used; /* bytes, by the parser */
};

struct reader {
	const struct read_options *options;
	const struct format *format;
	struct slot *slots;
	struct error *error;

	/* These belong to the one thread that is filling. */
	struct decoder decoder;
	struct sink unread; /* read from the input, from unread_start on not yet in a chunk */
	size_t unread_start;
	struct spool spool; /* these two are for a binary format */
	struct sequence sequence;
	bool has_filled;

	/* These belong to the one thread that is merging. */
	struct build build;
	struct sink unparsed; /* what the last chunk's parser left */
	uint64_t parse_state;
};

static int too_long(struct error *error)
{
	return error_set(error, "has a line or record of more than %zu MiB, which is the limit",
			 MAX_RECORD_BYTES >> 20);
}

static bool is_drained(const struct reader *reader)
{
	return reader->decoder.ended && reader->unread_start == reader->unread.bytes.count;
}

/* Appends about @length bytes of the input to @buffer. */
static int take(struct reader *reader, struct sink *buffer, size_t length, struct error *error)
{
	struct text unread = sink_contents(&reader->unread);
	size_t count = min_size(length, unread.length - reader->unread_start);

	sink_text(buffer, (struct text){ unread.at + reader->unread_start, count });
	reader->unread_start += count;
	if (count == length || reader->decoder.ended)
		return 0;
	return decoder_read(&reader->decoder, buffer, length - count, error);
}

static void put_back(struct reader *reader, struct text bytes)
{
	if (reader->unread_start < reader->unread.bytes.count) {
		reader->unread_start -= bytes.length;
	} else {
		reader->unread_start = reader->unread.bytes.count = 0;
		sink_text(&reader->unread, bytes);
	}
}

static void report_progress(const struct reader *reader)
{
	if (reader->options->progress)
		reader->options->progress(
			reader->build.path,
			max_i64(input_position(reader->decoder.input),
				reader->spool.is_temporary ? 0 : reader->spool.read_bytes));
}

/* Returns 1 for the last chunk, else 0; or -1. */
static int fill_with_text(struct reader *reader, struct sink *buffer, struct error *error)
{
	size_t length = 0;

	while (!length) {
		size_t wanted = max_size(reader->options->chunk_bytes, buffer->bytes.count);

		if (buffer->bytes.count >= MAX_RECORD_BYTES)
			return too_long(error);
		if (take(reader, buffer, wanted, error))
			return -1;
		if (is_drained(reader))
			return 1;
		length = reader->format->cut(sink_contents(buffer));
	}
	put_back(reader,
		 (struct text){ sink_contents(buffer).at + length, buffer->bytes.count - length });
	buffer->bytes.count = length;
	return 0;
}

static int fill(void *data, size_t number, struct error *error)
{
	struct reader *reader = data;
	struct slot *slot = &reader->slots[number];
	int status;

	slot->buffer.bytes.count = 0;
	status = reader->format->binary ? sequence_fill(&reader->sequence, &slot->buffer,
							reader->options->chunk_bytes, error)
					: fill_with_text(reader, &slot->buffer, error);
	slot->chunk.first = !reader->has_filled;
	slot->chunk.last = status > 0;
	reader->has_filled = true;
	report_progress(reader);
	return status;
}

static void parse(const struct reader *reader, struct slot *slot, uint64_t state)
{
	struct chunk *chunk = &slot->chunk;

	memset(sink_reserve(&slot->buffer, CHUNK_PADDING), '\n', CHUNK_PADDING);
	chunk->bytes = slot->buffer.bytes.at;
	chunk->length = slot->buffer.bytes.count;
	chunk->state = state;
	chunk->options = &reader->options->parse;
	chunk->events.count = chunk->runs.count = chunk->lines_passed = 0;
	chunk->memos = NULL;
	arena_free(&chunk->arena);
	slot->used = reader->format->parse(chunk);
}

static void parse_on_guess(void *data, size_t number)
{
	const struct reader *reader = data;

	parse(reader, &reader->slots[number], 0);
}

/* The chunk was parsed on a wrong guess about how the one before would end. */
static void parse_again(struct reader *reader, struct slot *slot)
{
	struct sink joined = reader->unparsed;

	sink_text(&joined, sink_contents(&slot->buffer));
	reader->unparsed = slot->buffer;
	slot->buffer = joined;
	parse(reader, slot, reader->parse_state);
}

static int merge(void *data, size_t number, struct error *error)
{
	struct reader *reader = data;
	struct slot *slot = &reader->slots[number];
	const struct chunk *chunk = &slot->chunk;
	const uint64_t *events;

	if (reader->parse_state || reader->unparsed.bytes.count)
		parse_again(reader, slot);
	if (chunk->length - slot->used > MAX_RECORD_BYTES)
		return too_long(error);
	reader->parse_state = chunk->state;
	reader->unparsed.bytes.count = 0;
	sink_text(&reader->unparsed,
		  text_between(chunk->bytes + slot->used, chunk->bytes + chunk->length));

	events = chunk->events.at;
	reader->build.error = error;
	vec_for_each(run, &chunk->runs) {
		if (build_add(&reader->build, run->builder, events, run->count))
			return -1;
		events += run->count * run->builder->event_size / sizeof(*events);
	}
	reader->build.lines_before += chunk->lines_passed;
	return 0;
}

static int run_threads(struct reader *reader)
{
	/* An input that ended within its head is done before a thread would have started. */
	size_t threads = reader->decoder.ended ? 1 : reader->options->threads;
	size_t slot_count = threads * SLOTS_PER_THREAD;
	const struct stages stages = { fill, parse_on_guess, merge };
	int status;

	reader->build.threads = threads;
	reader->slots = xcalloc(slot_count, sizeof(*reader->slots));
	for (size_t i = 0; i < slot_count; i++)
		reader->slots[i].buffer = sink_to(SINK_MEMORY);

	status = pipeline_run(&stages, reader, threads, reader->error);

	for (size_t i = 0; i < slot_count; i++) {
		sink_free(&reader->slots[i].buffer);
		vec_free(&reader->slots[i].chunk.events);
		vec_free(&reader->slots[i].chunk.runs);
		arena_free(&reader->slots[i].chunk.arena);
	}
	free(reader->slots);
	return status;
}

static enum read_result cannot_unpack(struct reader *reader)
{
	const struct damage *damage = input_damage(reader->decoder.input);

	error_set(reader->error, "cannot be unpacked: it is %s (%s)",
		  damage->kind == DAMAGE_CUT ? "cut" : "corrupt", damage->message);
	return READ_DAMAGED;
}

static enum read_result divert(struct reader *reader, struct text head)
{
	sink_text(reader->options->diverted, head);
	while (!reader->decoder.ended)
		if (decoder_read(&reader->decoder, reader->options->diverted, DEFAULT_CHUNK_BYTES,
				 reader->error))
			return READ_FAILED;
	if (input_damage(reader->decoder.input))
		return cannot_unpack(reader);
	diagnose_no_trace(head, "", reader->error);
	return READ_NO_TRACE;
}

void reader_state_damage(struct store *store, const char *path, const struct damage *damage)
{
	if (damage->kind == DAMAGE_CUT)
		finding_state(store, FINDING_CUT_INPUT, 1, NONE,
			      "%s could not be unpacked to its end (%s).", path, damage->message);
	else
		finding_state(store, FINDING_CORRUPT_INPUT, 1, NONE, "%s is corrupt (%s).", path,
			      damage->message);
}

/* Says why a binary capture that was opened gave no event. */
static enum read_result explain_no_events(struct reader *reader)
{
	const struct sequence *sequence = &reader->sequence;
	const char *name = sequence->reader->file_name;

	if (sequence->is_cut) {
		error_set(reader->error, "is a %s that is cut before its first event", name);
		return READ_DAMAGED;
	}
	if (sequence->is_damaged || sequence->has_damage)
		return error_set(reader->error, "is a %s so damaged that no event can be read",
				 name);
	error_set(reader->error,
		  "is a %s in which no event was recorded; "
		  "check that the GPU was in use while it was made",
		  name);
	return READ_NO_TRACE;
}

static enum read_result read_binary(struct reader *reader, struct text head)
{
	const struct binary_reader *binary = reader->format->binary;
	struct sequence *sequence = &reader->sequence;
	enum read_result result = READ_FAILED;

	if (!spool_open(&reader->spool, reader->decoder.input, head,
			binary->is_sequential && binary->is_sequential(head), reader->error)) {
		if (sequence_open(sequence, binary, &reader->spool.source, reader->options->threads,
				  reader->error))
			result = sequence->is_cut ? READ_DAMAGED : READ_FAILED;
		else if (!run_threads(reader))
			result = sequence->has_events ? READ_TRACE : explain_no_events(reader);
		if (result != READ_FAILED && spool_finish(&reader->spool, reader->error))
			result = READ_FAILED;
		sequence_close(sequence);
	}
	spool_close(&reader->spool);
	return result;
}

static enum read_result read_stream(struct reader *reader, struct sink *head)
{
	struct build *build = &reader->build;
	size_t source_count = build->store->sources.count;
	const struct damage *damage;
	enum read_result result;

	if (decoder_read(&reader->decoder, head, HEAD_BYTES, reader->error))
		return READ_FAILED;
	report_progress(reader);
	sink_text(&reader->unread, sink_contents(head));
	*sink_reserve(head, 1) = '\0';
	if (reader->options->diverts && reader->options->diverts(sink_contents(head)))
		return divert(reader, sink_contents(head));
	reader->format = format_recognise(sink_contents(head));
	if (reader->format->refusal)
		return error_set(reader->error, "%s", reader->format->refusal);
	result = reader->format->binary ? read_binary(reader, sink_contents(head))
					: run_threads(reader);
	build->error = reader->error;
	if (result == READ_FAILED || build_finish(build))
		return READ_FAILED;
	if (result != READ_TRACE)
		return result;

	damage = input_damage(reader->decoder.input);
	if (build->store->sources.count == source_count) {
		if (damage)
			return cannot_unpack(reader);
		if (reader->options->is_companion)
			*reader->options->is_companion = diagnose_is_companion(sink_contents(head));
		if (!reader->format->binary)
			diagnose_no_trace(sink_contents(head), build->refusal.message,
					  reader->error);
		else if (*build->refusal.message)
			*reader->error = build->refusal;
		else
			return error_set(reader->error, "has no GPU requests among the events that "
							"can be read; the rest is damaged");
		return READ_NO_TRACE;
	}
	if (damage)
		reader_state_damage(build->store, build->path, damage);
	return READ_TRACE;
}

enum read_result reader_read(struct store *store, struct input *input, const char *path,
			     const struct read_options *options, struct error *error)
{
	struct reader reader = {
		.options = options,
		.unread = sink_to(SINK_MEMORY),
		.build = { .store = store,
			   .path = path,
			   .raw = options->raw,
			   .ticks = options->ticks,
			   .offset_ns = options->offset_ns },
		.unparsed = sink_to(SINK_MEMORY),
		.error = error,
	};
	struct sink head = sink_to(SINK_MEMORY);
	enum read_result result;

	if (decoder_open(&reader.decoder, input, error))
		return READ_FAILED;
	result = read_stream(&reader, &head);
	decoder_close(&reader.decoder);
	build_release(&reader.build);
	sink_free(&reader.unread);
	sink_free(&reader.unparsed);
	sink_free(&head);
	return result;
}
