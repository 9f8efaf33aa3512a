#include "base/text.h"

#include <stdio.h>

#include "base/alloc.h"

/* C0 and C1 controls drive terminals; the others break lines or reorder the text around them. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* The length of the printable character that @bytes starts with, or 0. */
static size_t printable_length(const unsigned char *bytes, size_t available)
{
	static const uint32_t smallest_code[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0x80)
		return !is_control(bytes[0]);
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > available)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest_code[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	return is_control(code) ? 0 : length;
}

bool text_is_printable(struct text text)
{
	for (size_t i = 0, length; i < text.length; i += length) {
		const unsigned char *bytes = (const unsigned char *)text.at + i;

		/* Nearly all is ASCII, which is not worth a call. */
		length = *bytes >= ' ' && *bytes <= '~' ? 1
							: printable_length(bytes, text.length - i);
		if (!length)
			return false;
	}
	return true;
}

char *text_printable(struct text text)
{
	const unsigned char *bytes = (const unsigned char *)text.at;
	char *copy = xmalloc(text.length * 4 + 1), *out = copy;

	for (size_t i = 0; i < text.length;) {
		size_t length = printable_length(bytes + i, text.length - i);

		if (length)
			out = mempcpy(out, bytes + i, length);
		else
			out += sprintf(out, "\\x%02x", bytes[i]);
		i += max_size(length, 1);
	}
	*out = '\0';
	return copy;
}
