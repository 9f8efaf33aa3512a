/* Unpacks gzip with ISA-L, which verifies each member's checksum. libarchive does not. */
#pragma once

#include "src/byte_stream.h"

#define GZIP_MAGIC "\x1f\x8b\x08"

struct gunzip;

struct gunzip *gunzip_new(struct byte_stream *source);
void gunzip_free(struct gunzip *gunzip);

/*
 * The next block, as a stream's next() gives it. Damage is noted in @out, and reading goes on with
 * the next member.
 */
struct text gunzip_next(struct gunzip *gunzip, struct byte_stream *out);
