/* The records of an OA recording, as its parser hands them to its builder. */
#pragma once

#include "timelines/builder.h"

#define OA_HEADER_BYTES 8

enum oa_driver {
	OA_DRIVER_I915,
	OA_DRIVER_XE,
	OA_DRIVER_COUNT,
};

enum oa_record {
	OA_RECORD_UNKNOWN,
	OA_RECORD_REPORT,
	OA_RECORD_REPORT_LOST,
	OA_RECORD_BUFFER_LOST,
	OA_RECORD_VERSION,
	OA_RECORD_DEVICE,
	OA_RECORD_TOPOLOGY,
	OA_RECORD_CORRELATION,
	OA_RECORD_CUT,	   /* it runs past the end of the input */
	OA_RECORD_PADDING, /* its header is all zero */
	OA_RECORD_BROKEN,  /* its size is less than its header */
};

/* Neighbouring records of the same type and size. */
struct oa_event {
	const char *payload; /* of the first */
	uint32_t count;	     /* 0 for the last three kinds, which end the input */
	uint16_t stride;     /* from one payload to the next */
	uint8_t record;	     /* enum oa_record */
	uint8_t drivers : 7; /* a bit for each enum oa_driver that numbers the type this way */
	bool padded : 1;     /* zeros follow the last, and may have begun inside it */
};

extern const struct builder oa_builder;

static inline uint32_t load_le32(const void *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

static inline uint16_t load_le16(const void *bytes)
{
	uint16_t word;

	memcpy(&word, bytes, sizeof(word));
	return le16toh(word);
}
