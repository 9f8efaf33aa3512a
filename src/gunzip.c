#include "src/gunzip.h"

#include <isa-l/igzip_lib.h>

enum place {
	BETWEEN_MEMBERS,
	IN_HEADER,
	IN_DATA,
};

struct gunzip {
	struct byte_stream *source;
	enum place place;
	struct isal_gzip_header header;
	struct inflate_state state;
	uint8_t block[STREAM_BLOCK_BYTES];
};

struct gunzip *gunzip_new(struct byte_stream *source)
{
	struct gunzip *gunzip = xmalloc(sizeof(*gunzip));

	gunzip->source = source;
	gunzip->place = BETWEEN_MEMBERS;
	return gunzip;
}

void gunzip_free(struct gunzip *gunzip)
{
	free(gunzip);
}

/* Whether there is another member. Tapes and some archivers pad a file with NULs. */
static bool start_member(struct gunzip *gunzip, struct byte_stream *out)
{
	const struct text magic = TEXT(GZIP_MAGIC);

	for (;;) {
		struct text bytes;
		const char *sign;

		byte_stream_take_nuls(gunzip->source, INT64_MAX);
		bytes = byte_stream_peek(gunzip->source, magic.length);
		if (!bytes.length)
			return false;
		if (text_starts_with(bytes, magic))
			break;
		if (text_starts_with(magic, bytes))
			byte_stream_fail(out, DAMAGE_CUT, "gzip's data ends early");
		byte_stream_fail(out, DAMAGE_CORRUPT, "part of it is not gzip data");
		sign = memchr(bytes.at + 1, magic.at[0], bytes.length - 1);
		byte_stream_take(gunzip->source, sign ? (size_t)(sign - bytes.at) : bytes.length);
	}
	isal_gzip_header_init(&gunzip->header);
	isal_inflate_init(&gunzip->state);
	gunzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
	gunzip->place = IN_HEADER;
	return true;
}

/*
 * Offers @bytes to the library, and returns how many bytes that put in the block. The header is
 * read apart, as isal_inflate() forgets its flags if it lies across two blocks.
 */
static size_t inflate_some(struct gunzip *gunzip, struct text bytes, struct byte_stream *out)
{
	struct inflate_state *state = &gunzip->state;
	uint32_t offered = min_size(bytes.length, UINT32_MAX);
	int status;

	state->next_in = (uint8_t *)bytes.at;
	state->avail_in = offered;
	state->next_out = gunzip->block;
	state->avail_out = sizeof(gunzip->block);
	status = gunzip->place == IN_HEADER ? isal_read_gzip_header(state, &gunzip->header)
					    : isal_inflate(state);
	byte_stream_take(gunzip->source, offered - min_size(state->avail_in, offered));
	if (status < 0)
		byte_stream_fail(out, DAMAGE_CORRUPT,
				 status == ISAL_INCORRECT_CHECKSUM
					 ? "gzip's checksum does not match"
					 : "gzip's data is invalid");
	if (status < 0 || state->block_state == ISAL_BLOCK_FINISH)
		gunzip->place = BETWEEN_MEMBERS;
	else if (status == ISAL_DECOMP_OK)
		gunzip->place = IN_DATA;
	/* After any other error, the library's counts are not to be trusted. */
	return status >= 0 || status == ISAL_INCORRECT_CHECKSUM
		       ? sizeof(gunzip->block) - state->avail_out
		       : 0;
}

struct text gunzip_next(struct gunzip *gunzip, struct byte_stream *out)
{
	size_t length = 0;

	while (!length && (gunzip->place != BETWEEN_MEMBERS || start_member(gunzip, out))) {
		struct text bytes = byte_stream_peek(gunzip->source, 1);

		length = inflate_some(gunzip, bytes, out);
		if (!length && !bytes.length && gunzip->place != BETWEEN_MEMBERS) {
			byte_stream_fail(out, DAMAGE_CUT, "gzip's data ends early");
			break;
		}
	}
	return (struct text){ (const char *)gunzip->block, length };
}
