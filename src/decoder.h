/* An input as parsers want it: without its byte order mark, and in UTF-8 if that says UTF-16. */
#pragma once

#include <iconv.h>

#include "base/sink.h"
#include "src/input.h"

struct decoder {
	struct input *input;
	bool utf16;
	iconv_t converter;
	char pending[16 << 10]; /* read from the input but not yet passed on */
	size_t pending_length;
	bool ended;
};

int decoder_open(struct decoder *decoder, struct input *input, struct error *error);
void decoder_close(struct decoder *decoder);

/* Appends about @length bytes to the memory sink @out, or fewer and sets decoder->ended. */
int decoder_read(struct decoder *decoder, struct sink *out, size_t length, struct error *error);
