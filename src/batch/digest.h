/* What a batch keeps of an input's bytes, to know them again: taken while the input is read. */
#pragma once

#include "base/util.h"
#include "src/input.h"

#define DIGEST_HEAD_BYTES 4096

/* The first @bytes of a stream, after unpacking. */
struct checksum {
	int64_t bytes;
	uint64_t crc; /* CRC-64/XZ */
};

struct digest {
	struct checksum whole;
	struct checksum earlier; /* of the last run at this place; its bytes are negative if none */
	bool begins_with_earlier;
	char head[DIGEST_HEAD_BYTES + 1];
};

/* Has @digest follow the reading of @input, which must not have begun. */
void digest_start(struct digest *digest, struct input *input, struct checksum earlier);
