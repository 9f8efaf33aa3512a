#include "src/batch/digest.h"

#include <isa-l/crc64.h>
#include <string.h>

static void extend(struct checksum *checksum, const unsigned char *bytes, size_t length)
{
	checksum->crc = crc64_ecma_refl(checksum->crc, bytes, length);
	checksum->bytes += (int64_t)length;
}

static void take_piece(const void *piece, size_t length, void *data)
{
	struct digest *digest = data;
	struct checksum *whole = &digest->whole;
	size_t front = (size_t)clamp_i64(digest->earlier.bytes - whole->bytes, 0, (int64_t)length);

	if (whole->bytes < DIGEST_HEAD_BYTES)
		memcpy(digest->head + whole->bytes, piece,
		       min_size(length, DIGEST_HEAD_BYTES - (size_t)whole->bytes));
	extend(whole, piece, front);
	if (whole->bytes == digest->earlier.bytes)
		digest->begins_with_earlier = whole->crc == digest->earlier.crc;
	extend(whole, (const unsigned char *)piece + front, length - front);
}

void digest_start(struct digest *digest, struct input *input, struct checksum earlier)
{
	*digest = (struct digest){ .earlier = earlier, .begins_with_earlier = !earlier.bytes };
	input_watch(input, take_piece, digest);
}
