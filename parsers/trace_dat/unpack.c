#include "parsers/trace_dat/unpack.h"

#include <isa-l/igzip_lib.h>

static bool run_zstd(struct unpacker *unpacker, struct text packed, size_t size)
{
	if (!unpacker->zstd)
		unpacker->zstd = alloc_check(ZSTD_createDCtx());
	return ZSTD_decompressDCtx(unpacker->zstd, unpacker->bytes.at, size, packed.at,
				   packed.length) == size;
}

static bool run_zlib(struct unpacker *unpacker, struct text packed, size_t size)
{
	struct inflate_state *state;

	if (!unpacker->zlib)
		unpacker->zlib = xmalloc(sizeof(*unpacker->zlib));
	state = unpacker->zlib;
	isal_inflate_init(state);
	state->crc_flag = ISAL_ZLIB;
	state->next_in = (uint8_t *)packed.at;
	state->avail_in = packed.length;
	state->next_out = (uint8_t *)unpacker->bytes.at;
	state->avail_out = size;
	return isal_inflate(state) == ISAL_DECOMP_OK && state->block_state == ISAL_BLOCK_FINISH &&
	       !state->avail_out;
}

struct text unpacker_run(struct unpacker *unpacker, enum compression compression,
			 struct text packed, size_t size)
{
	vec_reserve(&unpacker->bytes, size);
	if (!(compression == COMPRESSION_ZLIB ? run_zlib : run_zstd)(unpacker, packed, size))
		return TEXT("");
	return (struct text){ unpacker->bytes.at, size };
}

void unpacker_free(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker->zlib);
	vec_free(&unpacker->bytes);
}
