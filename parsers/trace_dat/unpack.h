/* The compressed blocks of a trace.dat of version 7. */
#pragma once

#include <zstd.h>

#include "base/sink.h"

/* A block begins with its packed and its unpacked size, in 32 bits each. */
#define BLOCK_HEADER_BYTES 8

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZSTD,
	COMPRESSION_ZLIB,
};

/* For one thread at a time. A zeroed one is ready. */
struct unpacker {
	ZSTD_DCtx *zstd;
	struct inflate_state *zlib;
	VEC(char) bytes;
};

/* What @packed holds, until the next call. It is empty unless that is exactly @size bytes. */
struct text unpacker_run(struct unpacker *unpacker, enum compression compression,
			 struct text packed, size_t size);
void unpacker_free(struct unpacker *unpacker);
