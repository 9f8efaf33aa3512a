#include "base/sink.h"

#include <errno.h>
#include <unistd.h>

#define BUFFER_BYTES ((size_t)256 << 10)

int sink_flush(struct sink *sink)
{
	if (sink->fd == SINK_MEMORY)
		return 0;
	if (sink->filter && sink->bytes.count)
		sink->filter(sink);
	for (size_t done = 0; done < sink->bytes.count && !sink->failure;) {
		ssize_t written = write(sink->fd, sink->bytes.at + done, sink->bytes.count - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			sink->failure = errno;
	}
	sink->bytes.count = 0;
	return sink->failure;
}

void sink_free(struct sink *sink)
{
	vec_free(&sink->bytes);
}

void sink_make_room(struct sink *sink, size_t length)
{
	sink_flush(sink);
	vec_reserve(&sink->bytes, max_size(length + 1, sink->fd == SINK_MEMORY ? 0 : BUFFER_BYTES));
}

/* The eight decimal digits of @value, as values 0 to 9 with the first digit in the lowest byte. */
static uint64_t eight_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007f;
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0xf000f000f000f;

	return tens | (twos - tens * 10) << 8;
}

/* Writes up to 8 bytes past the end that it returns. */
static char *put_unsigned(char *out, uint64_t value)
{
	uint64_t digits = eight_digits(value % 100000000);
	int zeros = 0;

	if (value >= 100000000)
		out = put_unsigned(out, value / 100000000);
	else
		zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;
	digits = htole64((digits | 0x3030303030303030) >> zeros * 8);
	memcpy(out, &digits, sizeof(digits));
	return out + 8 - zeros;
}

void sink_unsigned(struct sink *sink, uint64_t value)
{
	sink_commit(sink, put_unsigned(sink_reserve(sink, 32), value));
}

void sink_signed(struct sink *sink, int64_t value)
{
	if (value < 0)
		sink_char(sink, '-');
	sink_unsigned(sink, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void sink_hex(struct sink *sink, uint64_t value)
{
	size_t count = 16 - (size_t)__builtin_clzll(value | 1) / 4;
	char *out = sink_reserve(sink, count);

	for (size_t i = count; i--; value >>= 4)
		out[i] = "0123456789abcdef"[value & 15];
	sink_commit(sink, out + count);
}

void sink_printf(struct sink *sink, const char *format, ...)
{
	va_list arguments;
	char *string;

	va_start(arguments, format);
	string = xvasprintf(format, arguments);
	va_end(arguments);
	sink_string(sink, string);
	free(string);
}
