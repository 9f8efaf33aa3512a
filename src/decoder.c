#include "src/decoder.h"

#include <errno.h>

int decoder_open(struct decoder *decoder, struct input *input, struct error *error)
{
	ssize_t length = input_read(input, decoder->pending, 3, error);
	struct text start = { decoder->pending, (size_t)length };

	decoder->input = input;
	decoder->utf16 = decoder->ended = false;
	if (length < 0)
		return -1;
	decoder->pending_length = text_equal(start, TEXT("\xef\xbb\xbf")) ? 0 : start.length;
	if (text_starts_with(start, TEXT("\xff\xfe")) ||
	    text_starts_with(start, TEXT("\xfe\xff"))) {
		decoder->converter = iconv_open("UTF-8//IGNORE", "UTF-16");
		if ((intptr_t)decoder->converter == -1)
			return error_set(error, "cannot convert UTF-16: %s", strerror(errno));
		decoder->utf16 = true;
	}
	return 0;
}

void decoder_close(struct decoder *decoder)
{
	if (decoder->utf16)
		iconv_close(decoder->converter);
}

static int convert_block(struct decoder *decoder, struct sink *out, struct error *error)
{
	size_t wanted = sizeof(decoder->pending) - decoder->pending_length;
	ssize_t length = input_read(decoder->input, decoder->pending + decoder->pending_length,
				    wanted, error);
	size_t room = 2 * sizeof(decoder->pending);
	char *from = decoder->pending, *to = sink_reserve(out, room);

	if (length < 0)
		return -1;
	decoder->pending_length += (size_t)length;
	/* What it leaves is half a character, which the next block completes. */
	iconv(decoder->converter, &from, &decoder->pending_length, &to, &room);
	memmove(decoder->pending, from, decoder->pending_length);
	sink_commit(out, to);
	decoder->ended = (size_t)length < wanted || !wanted;
	return 0;
}

int decoder_read(struct decoder *decoder, struct sink *out, size_t length, struct error *error)
{
	size_t goal = out->bytes.count + length;
	ssize_t count;
	char *to;

	if (decoder->utf16) {
		while (out->bytes.count < goal && !decoder->ended)
			if (convert_block(decoder, out, error))
				return -1;
		return 0;
	}
	sink_text(out, (struct text){ decoder->pending, decoder->pending_length });
	decoder->pending_length = 0;
	to = sink_reserve(out, length);
	count = input_read(decoder->input, to, length, error);
	if (count < 0)
		return -1;
	sink_commit(out, to + count);
	decoder->ended = (size_t)count < length;
	return 0;
}
