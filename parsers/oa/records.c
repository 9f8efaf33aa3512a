/*
 * The container that i915-perf-recorder and xe-perf-recorder write: records back to back.
 *
 * Reports stay where they are. Only the start of the file gives their layout, so a chunk alone
 * cannot decode them.
 */
#include "parsers/parser.h"
#include "timelines/oa/events.h"

/* A header is a 32-bit type and then these two, of 16 bits. */
#define PADDING_AT 4
#define SIZE_AT 6

#define I915 (1 << OA_DRIVER_I915)
#define XE (1 << OA_DRIVER_XE)

static const struct record_type {
	uint32_t number;
	enum oa_record record;
	uint8_t drivers;
} types[] = {
	{ 1, OA_RECORD_REPORT, I915 | XE },
	{ 2, OA_RECORD_REPORT_LOST, I915 | XE },
	{ 3, OA_RECORD_BUFFER_LOST, I915 | XE },
	{ 0x10000, OA_RECORD_VERSION, I915 },
	{ 0x10001, OA_RECORD_DEVICE, I915 },
	{ 0x10002, OA_RECORD_TOPOLOGY, I915 },
	{ 0x10003, OA_RECORD_CORRELATION, I915 },
	{ 4, OA_RECORD_VERSION, XE },
	{ 5, OA_RECORD_DEVICE, XE },
	{ 6, OA_RECORD_TOPOLOGY, XE },
	{ 7, OA_RECORD_CORRELATION, XE },
};

static struct record_type type_of(const char *header)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].number == load_le32(header))
			return types[i];
	return (struct record_type){ .record = OA_RECORD_UNKNOWN };
}

static size_t size_of(const char *header)
{
	return load_le16(header + SIZE_AT);
}

/* A recording begins with a version record, of 16 bytes. */
static bool recognise(struct text head)
{
	return head.length >= OA_HEADER_BYTES && type_of(head.at).record == OA_RECORD_VERSION &&
	       !load_le16(head.at + PADDING_AT) && size_of(head.at) == 16;
}

/* Cuts only before a sound header, so that padding is in the same chunk as what it follows. */
static size_t cut(struct text bytes)
{
	size_t last = 0;

	for (size_t at = 0; at + OA_HEADER_BYTES <= bytes.length; at += size_of(bytes.at + at)) {
		if (size_of(bytes.at + at) < OA_HEADER_BYTES)
			return bytes.length;
		last = at;
	}
	return last;
}

static bool is_padding(struct text rest)
{
	static const char zeros[OA_HEADER_BYTES];

	return rest.length && !memcmp(rest.at, zeros, min_size(rest.length, sizeof(zeros)));
}

/* Takes the records with one header off the front of @rest; all of @rest if none is whole. */
static struct oa_event take_records(struct text *rest)
{
	struct text header = { rest->at, OA_HEADER_BYTES };
	struct record_type type = type_of(header.at);
	struct oa_event event = { text_end(header), 0, size_of(header.at), type.record,
				  type.drivers };

	if (event.stride < OA_HEADER_BYTES || event.stride > rest->length) {
		enum oa_record damage =
			event.stride < OA_HEADER_BYTES ? OA_RECORD_BROKEN : OA_RECORD_CUT;

		event = (struct oa_event){ .record =
						   is_padding(*rest) ? OA_RECORD_PADDING : damage };
		rest->length = 0;
		return event;
	}
	for (; rest->length >= event.stride && text_starts_with(*rest, header); event.count++)
		*rest = text_between(rest->at + event.stride, text_end(*rest));
	event.padded = is_padding(*rest);
	return event;
}

static size_t parse(struct chunk *chunk)
{
	for (struct text rest = { chunk->bytes, chunk->length }; rest.length;)
		*(struct oa_event *)chunk_emit(chunk, &oa_builder) = take_records(&rest);
	return chunk->length;
}

const struct format oa_format = { .recognise = recognise, .cut = cut, .parse = parse };
